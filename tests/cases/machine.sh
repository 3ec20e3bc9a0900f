#!/bin/sh
# An allocator is never blamed for the machine.
. "$ROOT/tests/lib.sh"

# signal_runner SIGNAL ARGUMENT...: sends it to the runner in the middle of a call.
signal_runner() {
    signal=$1
    shift
    rm -f pid go
    mdriver "$@" >out 2>err &
    while [ ! -f pid ] && kill -0 $! 2>/dev/null; do sleep 0.05; done
    kill "-$signal" "$(cat pid)"
    if [ "$signal" = STOP ]; then
        sleep 4
        kill -CONT "$(cat pid)"
    fi
    touch go
    wait $!
    status=$?
}
with_fault TELLS_PID waits.c
signal_runner STOP -s 2 --bits 64 --time 1 waits.c short-split
expect "a pause is neither a hang nor a time-out" 0 '^Perf index'
signal_runner KILL --bits 64 --time 1 waits.c short-split
expect "a runner that is killed from outside is no crash" 2 'ended from outside' '!ERROR'
with_fault SLEEPS_FOR_EVER sleeps.c
run -s 1 --bits 64 sleeps.c short-split
expect "code that sleeps for ever is still stopped" 1 'time limit ran out'

{ cat "$ALLOCATORS/simple.h" && sed '/simple.h/d; s/return simple_malloc(size);/{ usleep(2000); return simple_malloc(size); }/' "$ROOT/tests/interfaces/classic.c"; } >naps.c
run --csv --time 1 naps.c short-split
# shellcheck disable=SC2016
check "time off the core is not counted" awk -F, 'NR == 2 { ok = $9 > 0 && $9 < 0.005 } END { exit !ok }' out

if [ -n "${MDRIVER_WRAPPER:-}" ]; then
    skip "grading: an emulator cannot confine a submission"
    exit 0
fi
mkdir class
with_fault NONE class/good.c
grade_with() {
    with_variable "$1" grade class --course classic --time 1 short-split -o graded
    cat graded/grades.csv >>out
}
# A compiler that fails on the flag that is named in the file `fails-on`.
# shellcheck disable=SC2016
printf '#!/bin/sh\ncase " $* " in *" $(cat "%s/fails-on") "*) echo "cc1: gone" >&2; exit 1 ;; esac\nexec %s "$@"\n' "$PWD" "$COMPILER" >fickle
chmod +x fickle
printf '%s\n' -E >fails-on
grade_with "CC=$PWD/fickle"
expect "a broken compiler gives no mark, and the cause" 2 '^good,,ungraded,' 'good: the compiler .* cannot build a correct allocator.*cc1: gone'
with_variable "CC=$PWD/fickle" --gradescope results.json class/good.c short-split
cat results.json >>out
expect "nor on Gradescope" 2 'did not finish' '!"score"'
echo -m32 >fails-on
with_fault SHORT_POINTERS class/narrow.c
grade_with "CC=$PWD/fickle"
expect "the next run tries again, and a missing 32-bit libc gives no mark" 2 '^good,[1-9][0-9.]*,ok' '^narrow,,ungraded' 'gcc-multilib'
if have_32_bits; then
    echo nothing >fails-on
    grade_with "CC=$PWD/fickle"
    expect "until there is one" 0 '\(1 new or changed\)' '^narrow,[1-9][0-9.]*,ok,.*,32$'
fi

if [ -z "${SANITIZE:-}" ]; then
    rm class/narrow.c
    printf 'a 0 34000000\n' >large.rep
    (
        # shellcheck disable=SC3045
        ulimit -v 300000
        run grade class --course cmu2012 --time 1 large.rep -o limited
        cat limited/grades.csv >>out
        expect "a ulimit that cuts the heap short gives no mark" 2 '^good,,ungraded' 'more heap than .* ulimit'
    )
    run grade class --course cmu2012 --time 1 large.rep -o limited
    expect "and without it there is one" 0 '1 passed'
fi
