#!/bin/sh
# Each check of a scoring run can fail, and says where.
. "$ROOT/tests/lib.sh"

# fails FAULT PATTERN...: at line 10 of the first trace, while the second trace still runs.
fails() {
    with_fault "$1" f.c
    fault=$1
    shift
    run -v --bits 64 --time 1 f.c short-split short-coalesce
    expect "$fault" 1 "$@" 'yes .*short-coalesce' '^Terminated with 1 errors' 'mdriver debug .*f.c .*short-split.rep$'
}
AT_10='during short-split.rep line 10: a 3 300'
fails CRASHES '^ERROR \[trace 0, line 10\]: mm_malloc\(300\) crashed: Segmentation fault' "$AT_10"
fails HANGS 'mm_malloc\(300\) hangs' "$AT_10"
fails EXITS 'mm_malloc\(300\) called exit\(0\)' "$AT_10"
fails RETURNS_NULL 'mm_malloc failed' "$AT_10"
fails MISALIGNS 'not aligned to 8 bytes' "$AT_10"
fails LEAVES_HEAP 'lies outside heap' "$AT_10"
fails STARTS_INSIDE 'overlaps another payload.*block 2 \(200 bytes' "$AT_10"
fails ENCLOSES 'overlaps another payload' "$AT_10"
fails SWAPS_WORDS 'block 2 .* garbled bytes, starting at byte 8'
fails GARBLES 'line 12\]: block 2 .* 1 garbled byte, starting at byte 150'

printf 'a 0 200\na 1 300\n' >left.rep
run --bits 64 f.c left.rep
expect "damage is found at the end of a trace too" 1 'garbled byte.*at the end of the trace'
run -d 0 --bits 64 --time 1 f.c left.rep
expect "-d 0 skips that check" 0
with_fault FORGETS_COPY f.c
run --bits 64 --json f.c short-realloc
expect "realloc must keep the data" 1 '"kind": "not-preserved"' '"trace_line": 7' '"score": 0'
with_fault INIT_FAILS f.c
run --bits 64 f.c short-split
expect "a failed mm_init" 1 'mm_init failed'
with_fault KEEPS_STATE f.c
run --bits 64 f.c short-split
expect "state that survives mm_init" 1 'only on a second run'
with_fault NEVER_REUSES f.c
run --bits 64 --course classic f.c coalesce
expect "running out of memory gives the sizes" 1 'Ran out of memory.*of 20 MiB.*never has more than'

printf 'a 0 8\nr 0 0\n' >zero.rep
run --course cmu2012 f.c zero.rep
expect "CMU's realloc must give NULL for size 0" 1 'mm_realloc with size 0 returned non-NULL'

with_fault SLOW f.c
run --bits 64 --time 1 f.c short-split
expect "a slow call is no hang" 0 '^Perf index'
with_fault PRINTS_SCORE f.c
run --bits 64 --time 1 --log printed f.c short-split
check "--log keeps what an allocator prints" [ "$(grep -c perfidx printed)" -eq 20000 ]
run --bits 64 --time 1 f.c short-split
check "printing cannot flood the report" [ "$(cat out err | wc -l)" -lt 20 ]
check "or garble it" [ -z "$(grep -e perfidx -e "$(printf '\033')" out; grep "$(printf '\033')" err)" ]

with_fault CRASHES f.c
run -g --bits 64 f.c short-split
expect "-g exits 0 after a crash, with its lines" 0 '^correct:0$' '^perfidx:0$'
run -A --course cmu2016 f.c short-split
check "-A ends with a result after a crash" [ "$status $(tail -n 1 out)" = '0 {"scores": {"Autograded Score": 0.0}, "scoreboard": [0.0, 0, 0, 0.0]}' ]

for checker in BOOL_CHECKER STATIC_CHECKER COUNTING_CHECKER VOID_CHECKER; do
    with_fault $checker f.c
    run -D --bits 64 f.c short-split
    expect "-D calls a $checker" 1 'line 9\]: the heap checker, called after mm_malloc\(200\)'
done
run --bits 64 --time 1 f.c short-split
expect "without -D it is not called" 0

with_fault HANGS f.c
run -s 1 --bits 64 f.c short-split
expect "-s limits the time in all" 1 'The driver timed out after 1 secs'

runners_left() {
    grep -l "$PWD/own-cach[e]" /proc/[0-9]*/cmdline 2>/dev/null
}
interrupted_after() {
    # shellcheck disable=SC2086
    XDG_CACHE_HOME=$PWD/own-cache timeout -s INT "$1" ${MDRIVER_WRAPPER:-} "$ROOT/mdriver" --bits 64 f.c short-split >out 2>err
    status=$?
    sleep 0.2
    [ $status -eq 124 ] && [ -z "$(runners_left)" ] && [ -z "$(find own-cache -name 'scratch-*' 2>/dev/null)" ]
}
check "Ctrl-C while compiling leaves nothing behind" interrupted_after 0.08
check "Ctrl-C while running leaves nothing behind" interrupted_after 1.5

with_fault DIRTY_CALLOC dirty.c
printf 'c 0 37\n' >zeroed.rep
run --bits 64 dirty.c zeroed.rep
expect "calloc is checked to its last byte" 1 'byte 36 is not 0'

if have_32_bits; then
    with_fault RUNS_OFF_HEAP runaway.c
    run debug --bits 32 --heap-limit 1M runaway.c short-split
    expect "a write that runs off the heap is a crash, and no fault of the machine" 1 'crashed' '!xxxx'
fi
