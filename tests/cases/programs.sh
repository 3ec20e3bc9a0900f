#!/bin/sh
# mdriver record and mdriver run.
. "$ROOT/tests/lib.sh"

if [ -n "${MDRIVER_WRAPPER:-}" ]; then
    skip "real programs: an emulator cannot start them for us"
    exit 0
fi
compile -O0 -fno-builtin -pthread "$ROOT/tests/programs/known.c" -o known
KNOWN="a 0 100,a 1 150,r 0 5000,a 2 128,a 3 70,a 4 9,f 0,f 1,f 2,f 3,f 4,"

has_body() {
    [ "$status $(sed 1,4d t.rep | tr '\n' ,)" = "$1 $2" ]
}
run record -o t.rep -- ./known
check "known requests record to exactly that trace, and the status passes through" has_body 7 "$KNOWN"
run record -o t.rep -- ./known crash
check "a crash keeps the trace" has_body 139 "$KNOWN"
run record -o t.rep -- ./known kill
check "a kill keeps the trace" has_body 137 "$KNOWN"
run record -o t.rep --ops 3 -- ./known
check "--ops stops after so many" has_body 7 "a 0 100,a 1 150,r 0 5000,"
run record -o t.rep -- ./known fork
check "a child's requests stay out" has_body 7 "$KNOWN"
expect "and it says which process was recorded" 7 'of known \(process 1 of 2\)' '^ +2 +known, 1 request'
run record -o t.rep -- ./known clone
check "so do those of a child that libc knows nothing of" has_body 7 "$KNOWN"
run record -o t.rep --process 2 -- ./known fork
check "--process N chooses a child" has_body 7 "a 0 4242,"
with_variable LD_PRELOAD="$($COMPILER -print-file-name=libm.so.6)" record -o t.rep -- ./known
[ "$COMPILER" = musl-gcc ] || [ -n "${SANITIZE:-}" ] || check "a library that is preloaded already does not disturb it" has_body 7 "$KNOWN"
run run hybrid -- ./known word-aligned
expect "posix_memalign takes the alignment of a pointer" 0
run record -o t.rep -- ./known threads
run --csv -c t.rep
expect "a threaded program gives a valid trace" 0 ',true,2[0-9]{5},'
run record -o t.rep -- ./known many 400000
expect "more requests than the ring holds" 7 'recorded 398,987 requests'

compile -O0 -fno-builtin -pthread "$ROOT/tests/programs/threads.c" -o threads
for mode in cancel fork; do
    capture timeout -k 1 60 "$ROOT/mdriver" record -o t.rep -- ./threads $mode
    expect "threads that $mode do not deadlock under record" 5
    capture timeout -k 1 60 "$ROOT/mdriver" run hybrid -- ./threads $mode
    expect "threads that $mode do not deadlock under run" 5
done

cp known saved
run record -o known -- ./known
expect "record does not replace the program" 2 'will not overwrite known, which this command reads'
check "and the program is as it was" cmp -s known saved
run record -o t.rep -- ./known t.rep
expect "nor an earlier recording that the program reads" 2 'which this command reads'
run generate random -o t.rep
expect "generate does not replace a recording" 2 'not a generated trace'

compile -static -pthread "$ROOT/tests/programs/known.c" -o static
run record -o none.rep -- ./static
expect "a static program gets a message" 2 'statically linked'
check "and no trace" [ ! -e none.rep ]
run record -o t.rep -- ./missing
expect "a missing program gets one line" 2 'cannot run ./missing'

cp "$ALLOCATORS/simple.h" "$ROOT/tests/interfaces/classic.c" "$ROOT/tests/interfaces/cs107.c" .
for name in segregated hybrid classic.c cs107.c; do
    run run "$name" -- ./known threads
    expect "threads, forks and aligned requests on $name" 7 "known on $name: .*peak payload [0-9]+ bytes, heap size [0-9]+ bytes, utilization"
done
run run explicit -- ./known
expect "run reports the peak payload" 7 'peak payload 5357 bytes'

if [ "$COMPILER" = musl-gcc ]; then
    skip "the system's programs: they use another libc"
    exit 0
fi
run record -o t.rep --process known -- sh -c 'echo passes through; ./known; exit 3'
check "--process NAME chooses a program that is started" has_body 3 "$KNOWN"
expect "and output passes through" 3 '^passes through$'
run record -o t.rep -- sh -c 'exec ./known'
check "exec is followed" has_body 7 "$KNOWN"

# same_output ALLOCATOR COMMAND...
same_output() {
    name=$1
    shift
    if ! have "$1"; then
        skip "$1 is not installed"
        return
    fi
    "$@" >plain
    run run "$name" -- "$@"
    check "$1 gives the same output on $name" [ "$status $(cksum <out) $(grep -c -m1 utilization err)" = "0 $(cksum <plain) 1" ]
}
for name in segregated hybrid; do
    same_output "$name" sort "$ROOT/traces/perl.rep"
    same_output "$name" sqlite3 :memory: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i<9000) SELECT i%7, group_concat(i) FROM n GROUP BY 1"
    same_output "$name" git -C "$ROOT" grep --no-index -n block_t heap
    same_output "$name" cc -O2 -S -I"$ROOT" "$ROOT/mm-tree.c" -o -
    same_output "$name" clang-format --style=GNU "$ROOT/mm-pool.c"
done
