#!/bin/sh
# In a course's own folder, the verdict is that course's.
. "$ROOT/tests/lib.sh"

# handout NAME HABIT [FILE TEXT]...: goes into a new folder with an mm.c and these files.
handout() {
    mkdir -p "$SCRATCH/handouts/$1/traces" && cd "$SCRATCH/handouts/$1" || exit 1
    with_fault "$2" mm.c
    printf '100\n2\n4\n1\na 0 20\na 1 36\nf 0\nf 1\n' >traces/two.rep
    cp "$ROOT/traces/short-split.rep" traces/split.rep
    shift 2
    while [ $# -gt 0 ]; do
        printf '%b\n' "$2" >"$1"
        shift 2
    done
}
LIST='#define TRACEDIR "/afs/nowhere/"\n#define DEFAULT_TRACEFILES \\\n "two.rep", /* "old.rep", */ \\\n "split.rep"'
RULES='#define ALIGNMENT (2 * sizeof(int))\n#define MAX_HEAP (30 * (1 << 20))\n#define UTIL_WEIGHT .25\n#define AVG_LIBC_THRUPUT 7E3'

handout whole NONE config.h "$LIST\n$RULES" Makefile 'CFLAGS = -Wall -O1 -DLEVEL=2 # -m32\nmdriver: mm.o\n\ttouch ran'
cp traces/two.rep traces/unlisted.rep
run -V --time 1
expect "a bare run takes the rules, the traces and the flags" 0 '^mm.c: classic rules \(by its config.h\), 64-bit, 8-byte alignment, heap limit 30 MiB' \
    '^From config.h: 2 traces, alignment, heap limit, thresholds. From Makefile: 64 bits, -O1, -DLEVEL=2.$' \
    '^ 0 .*two.rep$' '^ 1 .*split.rep$' '!unlisted' 'Formula: 25 \* ramp' 'from 0 to 7\)' '!note:'
check "and the Makefile is not run" [ ! -e ran ]
run --align 16 --heap-limit 1M --util-weight 1 -V --time 1
expect "the command line wins" 0 '16-byte alignment, heap limit 1 MiB' '^From config.h: 2 traces, thresholds' 'Formula: 100 '
run --course cmu2012 --time 1
expect "and so does a course that is named" 0 'cmu2012 rules, .* 100 MiB' '^From config.h: 2 traces\.'
for command in debug explain; do
    run $command
    expect "$command has the same settings" 0 'heap limit 30 MiB' '^From config.h: 2 traces'
done
mv traces elsewhere
rm elsewhere/two.rep
run -t elsewhere --csv --time 1
expect "-t runs the course's list, and says what is missing" 0 'lacks 1 of the course.s 2 traces.*: two.rep' ',split.rep,true' '!unlisted'
run -c short-split
expect "a trace that is named is run alone" 0 '!note:'
run --time 1
expect "without its traces it says so" 0 'none of the course.s traces .* two.rep split.rep' 'power-law|default tracefiles'
if [ -z "${MDRIVER_WRAPPER:-}" ]; then
    mkdir -p class/student
    cp mm.c config.h class/student
    echo 'CFLAGS = -DCRASHES' >class/student/Makefile
    run grade class --course classic --time 1 short-split -o graded
    cat graded/feedback/student.txt >out
    expect "in grade, a submission's config.h and Makefile count for nothing" 0 'heap limit 20 MiB' 'Formula: 60 ' '!From '
fi

handout flags NONE Makefile 'CFLAGS = -O3 -DCRASHES'
run -c short-split
expect "the Makefile's -D flags reach the file" 1 'crashed'
run --cflags -UCRASHES -c short-split
expect "and --cflags come after them" 0
if have_32_bits; then
    handout width NONE Makefile 'CC = gcc\nCFLAGS = -Wall -O2 -m32'
    run --time 1 short-split
    expect "the width is the Makefile's" 0 '32-bit' 'From Makefile: 32 bits'
    handout wide SHORT_POINTERS Makefile 'CFLAGS = -O2'
    run --time 1 short-split
    expect "even where the other would pass" 1 '64-bit'
fi

# Payloads that lie OFFSET bytes past a multiple of 16.
offset_by() {
    sed "s/return simple_init(grow);/grow($1); &/" mm.c >moved.c && mv moved.c mm.c
}
handout four NONE config.h '#define ALIGNMENT 4'
offset_by 4
run --time 1 traces/two.rep
expect "config.h may ask for less alignment" 0 '4-byte alignment' "the index is the textbook's"
handout eight NONE config.h '#define ALIGNMENT 8'
offset_by 8
echo '#define ALIGNMENT 16' >>mm.c
run -c traces/two.rep
expect "its alignment counts, and not the file's" 0
echo '#define ALIGNMENT 16' >config.h
sed '$d' mm.c >plain.c
run -c traces/two.rep plain.c
expect "also where it asks for more" 1 'not aligned to 16'

handout psu NONE config.h '#define ALIGNMENT 16\n#define MAX_HEAP_SIZE (1ull << 30)\n#define MIN_SPACE 0.0\n#define REQ_SPACE 0.9'
run -V --time 1 traces/two.rep
expect "Penn State is known by its config.h, with its floors" 0 'psu rules \(by its config.h\)' 'no points below 90%' 'Final: 0 / 100'
handout broken NONE config.h '#define ALIGNMENT EIGHT'
run
expect "a config.h that cannot be worked out is named" 2 "rules from config.h.*EIGHT"

handout team NONE mm.h '#include <stddef.h>\ntypedef struct { char *teamname, *name1, id1[16], *name2, *id2; } team_t;'
echo 'team_t team = {"someone", "1", "hello there"};' >>mm.c
run --time 1 traces/two.rep
expect "a team_t of another shape" 0 '^Team Name:someone'
handout range NONE
echo 'range_t **ranges;' >>mm.c
run traces/two.rep
expect "a file that needs its own mm.h is told so" 1 "put the course's mm.h beside it"
handout checker NONE
echo 'static void mm_check(void) { helper_that_was_deleted(); }' >>mm.c
run --time 1 traces/two.rep
expect "a checker that nothing calls need not link" 0 '^Perf index' 'that nothing calls.*helper_that_was_deleted'
run debug traces/two.rep
expect "nor for debug" 0
handout stale NEEDS_OLD_HEAP
run --bits 64 --time 1 traces/two.rep
expect "a global that survives on the old heap is a hazard" 0 '^Perf index' 'mm_init leaves some global as it was'
handout limit NEVER_REUSES
awk 'BEGIN { for (id = 0; id < 30; id++) print "a", id, 1000000 "\nf", id }' >churn.rep
run --time 1 churn.rep
expect "the course's heap limit is pointed out without --course" 0 'would fail in the classic course.*limit is 20 MiB'
handout lenient GARBLES config.h "$LIST\n$RULES"
run --time 1
expect "damage that the course's driver misses is a hazard" 0 '^Perf index' "bug that the course's driver misses.*garbled"
handout lost FORGETS_COPY config.h "$RULES"
printf 'a 1 100\nr 1 300\n' >one.rep
run -c one.rep
expect "and damage that it sees is a failure" 1 'did not preserve'

handout slow NONE
cp "$ALLOCATORS/simple.h" .
sed 's/return next <= end;/for (volatile int i = 0; i < 1000000; i++) continue; return true;/' "$ROOT/tests/interfaces/cs107.c" >slow.c
run --time 1 slow.c small-nodes
expect "a slow validate_heap is thinned" 0 'slow checker'
sed 's/return simple_malloc(size);/for (int i = 0; i < 3000; i++) printf("%zu\\n", size); return size == 77777 ? 0 : simple_malloc(size);/' \
    "$ROOT/tests/interfaces/classic.c" >prints.c
run --time 1 prints.c random
expect "heavy printing is dropped" 0 'timed without its printing'
{ sed 1,4d "$ROOT/traces/random.rep" && echo 'a 9999 77777'; } >fails.rep
run --bits 64 prints.c fails.rep
expect "but not what comes just before a failure" 1 '\| 77777$'

if [ -z "${MDRIVER_WRAPPER:-}${SANITIZE:-}" ]; then
    awk 'BEGIN { print "0\n600\n1200\n99"; for (id = 0; id < 600; id++) printf "a %d %d000000000%d\n", id, 5 + id * id, id % 7
        for (id = 0; id < 600; id++) print "f", id }' >giant.rep
    cat >wide.c <<'END'
#include "memlib.h"
#include "mm.h"
bool mm_init(void) { return true; }
void *mm_malloc(size_t size) { SIZE rounded = (size + 15) / 16 * 16; return mem_sbrk(rounded); }
void mm_free(void *payload) { (void)payload; }
END
    run --cflags -DSIZE=size_t wide.c giant.rep
    expect "a 64-bit-clean file passes a giant trace" 0 'scaled down' 'behaves correctly'
    run --cflags -DSIZE=unsigned wide.c giant.rep
    expect "and one that keeps a size in an unsigned fails" 1 'lies outside heap'
fi

handout new NONE
for course in $(mdriver --list | sed '1,/^Courses/d'); do
    mdriver new explicit "$course.c" --course "$course" >/dev/null
    run --course "$course" --heap-limit 20M -D -c short-realloc "$course.c"
    expect "new writes a file for $course" 0 '!warning' '!has no mm_checkheap'
done
handout beside NONE config.h '#define ALIGNMENT 16' memlib.h '#include <stdint.h>\n#include <stddef.h>\nvoid *mm_sbrk(intptr_t), *mm_heap_lo(void), *mm_heap_hi(void);\nsize_t mm_heapsize(void);' \
    mm.h '#include <stdbool.h>\n#include <stddef.h>\nbool mm_init(void);\nvoid *mm_malloc(size_t);\nvoid mm_free(void *);\nvoid mm_checkheap(int);'
mdriver new segregated mine.c >/dev/null
check "beside a handout, new follows its headers" "$COMPILER" -Wall -Wextra -Werror -c mine.c
run -c short-realloc mine.c
expect "and its alignment" 0
