#!/bin/sh
# What counts towards a mark, on any machine.
. "$ROOT/tests/lib.sh"

# heap_of HABIT: the heap size of the small allocator on short-split, where it is 2,656 without one.
heap_of() {
    with_fault "$1" f.c
    run --csv --bits 64 --time 1 f.c short-split
    column 6
}
near() {
    [ $(($1 >= $2 && $1 < $2 + 8192)) -eq 1 ]
}
check "the heap's size is its high-water mark" [ "$(heap_of EMPTIES_HEAP)" = 1048576 ]
check "ordinary globals are free" [ "$(heap_of BIG_GLOBALS)" = 2656 ]
for habit in HUGE_GLOBALS TABLE_FROM_LIBC TABLE_FROM_MMAP; do
    check "$habit: a table of 1 MiB counts, less 16 KiB" near "$(heap_of $habit)" $((2656 + 1048576 - 16384))
done
run --bits 64 --time 1 f.c short-split
expect "and a note says so" 0 'keeps 1.0 MiB outside the heap'

with_fault UNUSED_GLOBALS f.c
run --course cmu2016 --time 1 f.c short-split
expect "a static array that nothing uses costs nothing" 0 '!bytes of globals'
with_fault SOME_GLOBALS f.c
sed 's/^static char \*first,/char *first,/; s/^static \(void \*(\*simple_grow\)/\1/' f.c >globals.c
run -A --course cmu2016 --util-weight 1 --util-range 0:0.1 --time 1 globals.c short-split
expect "cmu2016's deduction is not rounded, and the scoreboard has the index" 0 'costs 2.125 points' \
    '"Autograded Score": 97.9\}, "scoreboard": \[100.0, -2, '
run -V --course cmu2016 --reference-speed 1000 --checkpoint-speed 3000 --time 1 short-split
expect "staff can set the reference speed" 0 'min=500, max=900, benchmark=1000$'
run -C --course cmu2016 --reference-speed 1000 --checkpoint-speed 3000 --time 1 short-split
expect "and the checkpoint's" 0 'min=300, max=2400, benchmark=3000$'

printf '1\n1\n1\n0\na 0 100000\n' >one.rep
printf '0\n1\n1\n0\na 0 1\n' >none.rep
run --csv --course classic --time 1 one.rep none.rep
check "classic scores every trace, whatever its weight" [ "$(column 12)" = "true true" ]
run --csv --course cmu2012 --time 1 one.rep none.rep
check "and cmu2012 does not" [ "$(column 12)" = "true false" ]
run --course cmu2016 --time 1
expect "a course's thresholds on the bundled suite get a note" 0 'cmu2016 thresholds were set for that course'
run --course cmu2016 --time 1 one.rep
expect "and on other traces they do not" 0 '!thresholds' '^Speed is scored as .* the ratio to libc'

awk 'BEGIN { print "a 0 1073741824\nf 0" }' >huge.rep
if [ -z "${MDRIVER_WRAPPER:-}${SANITIZE:-}" ]; then
    with_fault NEEDS_ZEROED_HEAP zeroed.c
    sed 's/SIMPLE_LISTS = 26/SIMPLE_LISTS = 27/' zeroed.c >huge.c
    compile "$ROOT/bench/measure.c" -o measure
    mdriver -c short-split huge.c >/dev/null
    capture ./measure "$ROOT/mdriver" --bits 64 huge.c huge.rep
    # shellcheck disable=SC2016
    check "an untouched block of 1 GiB takes little memory" awk '{ exit $2 > 200 || $3 }' out
fi

with_fault ATOMICS atomics.c
run debug --bits 64 atomics.c short-split
expect "debug takes a file with atomics, with the main compiler" 0 '^every trace passes'

if [ -n "${MDRIVER_WRAPPER:-}" ]; then
    skip "grading: an emulator cannot confine a submission"
    exit 0
fi
mkdir class include
grade() {
    run grade class --course classic --bits 64 --time 1 short-split -o class "$@"
    cat class/grades.csv >>out
}
with_fault DIAGNOSTICS class/talks.c
{ echo '#include "mended.h"' && cat class/talks.c; } >class/includes.c
echo 'int helper(void);' | tee class/carol.h >class/carol.c
echo '#error out of memory: No space left on device' >include/mended.h
grade --cflags -Iinclude
expect "perror and its like are not forbidden" 0 '^talks,[1-9][0-9.]*,ok'
expect "a message in the source is not the compiler's" 0 '^includes,0.0,compile'
expect "a file without mm_init gets a row" 0 '^carol,0.0,compile'
grade --cflags -Iinclude
expect "the output folder is not a student" 0 '^Graded 3 submissions \(0 new' '!left out'
: >include/mended.h
grade --cflags -Iinclude
expect "a header that was mended in an -I folder regrades" 0 '^includes,[1-9][0-9.]*,ok'
with_variable "CC=$COMPILER -DOTHER" grade class --course classic --bits 64 --time 1 short-split -o class --cflags -Iinclude
expect "and so do new flags in CC" 0 '\(3 new or changed\)'
