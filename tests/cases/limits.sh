#!/bin/sh
# Bad surroundings and input past the limits each get one clear line.
. "$ROOT/tests/lib.sh"

one_line() {
    gave 2 "$1" && [ "$(grep -c '' err)" -eq 1 ]
}

# capped KIB COMMAND...: with little address space and time. Sanitizers and emulators need more.
capped() {
    (
        # shellcheck disable=SC3045
        [ -n "${SANITIZE:-}${MDRIVER_WRAPPER:-}" ] || { ulimit -v "$1" && ulimit -t 60; }
        shift
        "$@"
    )
}

capture capped 100000 mdriver /dev/zero
check "endless bytes that are not text" one_line 'line 1 is not text'
endless_line() {
    tr '\0' 7 </dev/zero 2>/dev/null | mdriver /dev/stdin
}
capture capped 100000 endless_line
check "an endless line" one_line 'line 1 is longer than 64 KiB'
echo 'a 0 68719476736' >huge.rep
capture capped 100000 mdriver huge.rep
check "a request past the limit" one_line 'under 64 GiB a request'
run generate random --ops 100000001 -o t.rep
check "more ops than the limit, asked for" one_line 'from 1 to 100000000'
if [ -z "${SANITIZE:-}${MDRIVER_WRAPPER:-}" ]; then
    endless_trace() {
        yes 'f -1' 2>/dev/null | mdriver /dev/stdin
    }
    capture capped 2500000 endless_trace
    check "more ops than the limit, in a file" one_line 'more than 100,000,000 requests'
    capture capped 200000 endless_trace
    check "more ops than there is memory for" one_line 'out of memory'
    capture capped 400000 mdriver --time 1 hybrid
    expect "scoring works in 400 MB of address space" 0 '^Perf index'
    capture capped 800000 mdriver debug segregated short-split
    expect "and debugging in 800 MB" 0 '^every trace passes'
fi

run generate random -o /dev/full
check "a full disk" one_line 'No space left on device'
run report explicit short-split -o /proc/nowhere
check "an unwritable folder" one_line 'cannot write in /proc/nowhere'
{
    sleep 0.2
    mdriver --list 2>err
    echo $? >status
} | true
status=$(cat status)
check "a closed pipe" one_line 'cannot write the output: Broken pipe'
mdriver new starter >/dev/null
# shellcheck disable=SC2086
capture env CC=no-such-compiler ${MDRIVER_WRAPPER:-} "$ROOT/mdriver" short-split
check "a missing compiler" one_line "cannot run the C compiler 'no-such-compiler'"
# shellcheck disable=SC2086
capture env -u HOME -u XDG_CACHE_HOME TMPDIR="$PWD" ${MDRIVER_WRAPPER:-} "$ROOT/mdriver" --time 1 short-split
expect "no home folder" 0 '^Perf index'

