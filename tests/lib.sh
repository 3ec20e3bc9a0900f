# shellcheck shell=sh
# What every case uses. A case runs in an empty folder and prints "ok - ", "not ok - " and "skip - ".
set -u
SHARED=$ROOT/../shared
ALLOCATORS=$ROOT/tests/allocators
COMPILER=${CC:-cc}
export SHARED ALLOCATORS COMPILER

# MDRIVER_WRAPPER, if set, is an emulator.
launch() {
    # shellcheck disable=SC2086
    ${MDRIVER_WRAPPER:-} "$@"
}

mdriver() {
    launch "$ROOT/mdriver" "$@"
}

# capture COMMAND...: leaves its stdout in `out`, its stderr in `err`, and its status in $status.
capture() {
    "$@" >out 2>err
    status=$?
}

run() {
    capture mdriver "$@"
}

# with_variable NAME=VALUE ARGUMENT...: runs mdriver with that in its environment.
with_variable() {
    assignment=$1
    shift
    # shellcheck disable=SC2086
    capture env "$assignment" ${MDRIVER_WRAPPER:-} "$ROOT/mdriver" "$@"
}

# check NAME COMMAND...
check() {
    check_name=$1
    shift
    if "$@"; then
        echo "ok - $check_name"
    else
        echo "not ok - $check_name"
        [ ! -f out ] || tail -n 25 out err | cut -c1-240 | sed 's/^/    /'
    fi
}

# gave STATUS PATTERN...: whether the last run ended so, and printed each pattern, or not !pattern.
gave() {
    [ "$status" -eq "$1" ] || return 1
    shift
    for pattern; do
        case $pattern in
        !*) ! grep -qE -- "${pattern#!}" out err || return 1 ;;
        *) grep -qE -- "$pattern" out err || return 1 ;;
        esac
    done
}

# expect NAME STATUS PATTERN...
expect() {
    expect_name=$1
    shift
    check "$expect_name" gave "$@"
}

skip() {
    echo "skip - $*"
}

have() {
    command -v "$1" >/dev/null
}

have_32_bits() {
    echo '#include <errno.h>
int main(void) { return errno; }' >probe.c
    compile -m32 probe.c -o probe 2>/dev/null && ./probe 2>/dev/null
}

compile() {
    case " $* " in *" -c "*) $COMPILER -std=gnu11 -I"$ROOT" "$@" && return || return ;; esac
    $COMPILER -std=gnu11 -I"$ROOT" "$@" -Wl,--as-needed -lm -lrt -ldl -lpthread
}

# driver_unit NAME [ARGUMENT...]: runs tests/unit/NAME.c, linked with all of the driver but its commands.
driver_unit() {
    unit_name=$1
    shift
    # shellcheck disable=SC2046
    [ -f driver.a ] || (here=$PWD && cd "$ROOT" && ar qcs "$here/driver.a" $(printf '%s\n' driver/*/*.c courses/course.c courses/dialect.c \
        courses/interface.c platform/linux.c | sed '/commands/d; s|\(.*\)\.c|build/driver/\1.o|'))
    # shellcheck disable=SC2086
    compile ${SANITIZE:-} "$ROOT/tests/unit/$unit_name.c" "$@" driver.a -o "$unit_name" && launch "./$unit_name" ||
        echo "not ok - $unit_name did not run to its end"
}

# column N: that column of the CSV in `out`, without the heading, on one line.
column() {
    sed 1d out | cut -d, -f"$1" | tr '\n' ' ' | sed 's/ $//'
}

references() {
    sed 's/ .*//; /^libc$/d' "$ROOT/build/allocators.txt"
}

# with_fault NAME FILE: writes the small test allocator, with that fault or habit switched on.
with_fault() {
    { echo "#define $1" && cat "$ALLOCATORS/simple.h" && sed '/simple.h/d' "$ALLOCATORS/faulty.c"; } >"$2"
}
