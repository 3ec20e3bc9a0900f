#!/bin/sh
# Students' files run unchanged.
. "$ROOT/tests/lib.sh"

ODD="my \"odd\" lab's \$dir"
mkdir "$ODD"
crlf() {
    sed "s/\$/$(printf '\r')/" "$1" >"$2"
}
crlf "$ALLOCATORS/simple.h" "$ODD/simple.h"

# interface NAME PATTERN...
interface() {
    name=$1
    shift
    crlf "$ROOT/tests/interfaces/$name.c" "$ODD/it's \"mm\".c"
    run -D --time 1 "$ODD/it's \"mm\".c" short-realloc
    expect "the $name interface, from an odd path, with CRLF" 0 "$@" '!warning'
}
interface classic 'classic rules \(by its interface\), 64-bit, 8-byte' '^Team Name:testers' '^Member 1 :first member:first$'
cp out classic.out
interface cmu2012 'cmu2012 rules' '\(util\) & '
interface cmu2016 'cmu2016 rules.*16-byte' '^Average utilization'
interface psu 'psu rules.*16-byte' '^Score: Checkpoint 1'
interface vt 'vt rules.*16-byte' '^Member 2 :second member'
interface cs107 'cs107 rules' 'successfully serviced 12 requests. \(payload/segment = 1724/[0-9]+\)' '^Utilization averaged [0-9]+%'
interface mit 'mit rules' '^# GeometricMean'
run --course classic --time 1 "$ODD/it's \"mm\".c" short-realloc
expect "which has the figures of the same file under mm_ names" 0 "$(grep -o '^Utilization [0-9.]*%' classic.out)"
interface old-style 'classic rules'
check "nothing is written in the student's folder" [ "$(find "$ODD" -type f | wc -l)" -eq 2 ]

for habit in FREE_NEEDS_BLOCK READS_OUTSIDE NEEDS_ZEROED_HEAP NEEDS_ADDRESS USES_DRIVER SYMBOL_CLASHES BIG_GLOBALS WRITES_PAST_BREAK; do
    with_fault $habit habit.c
    crlf habit.c "$ODD/mm.c"
    run --time 1 "$ODD/mm.c" short-realloc power-law
    expect "a scoring run accepts $habit" 0 '64-bit' '^Perf index'
done
expect "a write past the break is pointed out" 0 'writes past the break.*mdriver debug'

with_fault SHORT_POINTERS short.c
run -v --time 1 short.c explicit short-split
if have_32_bits; then
    expect "a file with 4-byte pointers is scored at 32 bits" 0 '32-bit' 'fails at 64 bits and passes at 32'
    run --bits 64 short.c short-split
    expect "--bits fixes the width" 1 '64-bit'
else
    skip "32 bits: there is no 32-bit libc"
fi
printf '#!/bin/sh\ncase " $* " in *" -m32 "*) exit 1 ;; esac\nexec %s "$@"\n' "$COMPILER" >cc64
chmod +x cc64
# shellcheck disable=SC2086
capture env CC=./cc64 ${MDRIVER_WRAPPER:-} "$ROOT/mdriver" short.c short-split
expect "without a 32-bit libc it says what to install" 1 'may assume 4-byte pointers.*gcc-multilib'

mkdir own
cp "$ROOT/tests/interfaces/classic.c" own/mm.c
cp "$ALLOCATORS/simple.h" own
printf '#include "extra.h"\ntypedef struct { char *a, *b, *c, *d, *e; } team_t;\nint mm_init(void);\nvoid mm_checkheap(int);\n' >own/mm.h
printf 'void *mem_sbrk(int);\n#define mem_sbrk(n) mem_sbrk(padded(n))\n' >own/memlib.h
printf 'int padded(int n);\n#define PADDING 0\n' >own/extra.h
printf '#include "extra.h"\nint padded(int n) { return n + PADDING; }\n' >own/extra.c
in_own() {
    (cd own && mdriver "$@")
}
capture in_own --csv -D --time 1 short-split
expect "./mm.c is the default, with its own headers and companion" 0 '^mm.c,short-split.rep,true,10,1040,2656,'
printf 'int padded(int n);\n#define PADDING 16\n' >own/extra.h
capture in_own --csv --time 1 short-split
expect "an edit to a header is picked up" 0 ',1040,2752,'

cp "$ALLOCATORS/simple.h" "$ROOT/mm.h" "$ROOT/memlib.h" "$ROOT/tests/interfaces/psu.c" .
run --time 1 psu.c short-split
expect "our own mm.h beside a file does not get in its way" 0 'psu rules'
run --csv --time 1 psu.c implicit short-split
expect "references take the student's alignment" 0 '^implicit,.*,1040,1088,'

{ cat "$ROOT/tests/interfaces/classic.c" && echo 'int broken(void) { return missing; }'; } >broken.c
run -g broken.c short-split
expect "a compile error names the student's line" 0 "^broken.c:$(grep -c '' broken.c):[0-9]+: error" 'does not compile' '^perfidx:0'
{ cat "$ROOT/tests/interfaces/classic.c" && printf 'int f(void) { int unused; return FLAG; }\n'; } >warns.c
mdriver --cflags -DFLAG=1 -c short-split warns.c >first 2>&1 &
run --cflags -DFLAG=1 -c short-split warns.c
wait
check "two runs that overlap both work" grep -q '=> correct' first
run --cflags -DFLAG=1 -c short-split warns.c
expect "--cflags is used, and a warning shows from the cache too" 0 'warns.c:.*warning: unused variable'

if have clang && [ -z "${MDRIVER_WRAPPER:-}" ] && $COMPILER --version | grep -q 'Free Software'; then
    { cat "$ROOT/tests/interfaces/classic.c" && printf 'static const int n = 4;\nint table[n];\n'; } >clang-only.c
    run --time 1 clang-only.c short-split
    expect "clang is used if gcc rejects a file" 0 'built with clang'
else
    skip "the fall back on clang"
fi

for name in $(references); do
    mdriver new "$name" "new-$name.c" >/dev/null
    run --csv -c short-realloc -c realloc-vectors "$name" "new-$name.c"
    check "new $name gets the reference's utilization" [ "$status $(column 2,6 | tr ' ' '\n' | sort -u | wc -l) $(wc -c <err)" = "0 2 0" ]
done
mkdir stock
cp new-hybrid.c new-pool.c own/mm.h stock
printf '#include <stddef.h>\ntypedef struct { char *a, *b, *c, *d, *e; } team_t;\nextern team_t team;\nint mm_init(void);\nvoid *mm_malloc(size_t);\nvoid mm_free(void *);\n' >stock/mm.h
printf '#include <stddef.h>\nvoid *mem_sbrk(int);\nvoid *mem_heap_lo(void);\nvoid *mem_heap_hi(void);\nsize_t mem_heapsize(void);\n' >stock/memlib.h
check "a new file builds with only a classic handout's headers" "$COMPILER" -Wall -Werror -c stock/new-hybrid.c stock/new-pool.c
run new starter
run --time 1
expect "the starter passes the bundled suite with a low score" 0 '^Perf index = [1-3][0-9] \(util\)'
run new explicit
expect "new never overwrites" 2 'mm.c exists'
check "and the file is as it was" grep -q 'A starting point' mm.c

{ printf '#ifndef ALIGNMENT\n#define ALIGNMENT 8\n#endif\n_Static_assert(ALIGNMENT == 16, "");\n' && cat "$ALLOCATORS/simple.h" && sed '/simple.h/d' "$ALLOCATORS/faulty.c"; } >adapts.c
run --align 16 -c "$ROOT/traces/short-split.rep" adapts.c
expect "a file with #ifndef ALIGNMENT is given the course's" 0
