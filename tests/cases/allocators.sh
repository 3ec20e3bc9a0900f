#!/bin/sh
# The reference allocators, through the tests in C.
. "$ROOT/tests/lib.sh"

compile -O2 -c "$ROOT/memlib.c" "$ROOT/platform/linux.c" "$ROOT/heapfile/heapfile.c"
HOST="memlib.o linux.o heapfile.o"

# unit NAME "COMPILER ARGUMENTS" ARGUMENT...
unit() {
    unit_name=$1 flags=$2
    shift 2
    # shellcheck disable=SC2086
    compile -O1 ${SANITIZE:-} "$ROOT/tests/unit/$unit_name.c" $flags $HOST -o unit && launch ./unit "$@" ||
        echo "not ok - $unit_name $* did not run to its end"
}

cp "$ROOT"/mm-*.c .
for name in $(references); do
    for alignment in 8 16; do
        unit contract "-DALIGNMENT=$alignment mm-$name.c" "$name at $alignment: "
    done
done
unit contract "-DALIGNMENT=16 -O2 mm-hybrid.c" "hybrid, at length: " 600000

unit placement mm-implicit.c "first fit " 14 6
unit placement mm-implicit-best.c "best fit " 13 6
unit placement mm-implicit-worst.c "worst fit " 19 14
unit placement mm-implicit-next.c "next fit " 14 19
unit placement mm-explicit.c "explicit " 13 6
unit placement mm-tree.c "tree " 13 6
unit damage mm-explicit.c "explicit: "
unit damage mm-segregated.c "segregated: "
unit pool ""
unit tree ""
unit hybrid -DALIGNMENT=16
unit buddy ""

if have_32_bits; then
    compile -m32 -O2 -c "$ROOT/memlib.c" "$ROOT/platform/linux.c" "$ROOT/heapfile/heapfile.c"
    for name in $(references | grep -v implicit-); do
        unit contract "-m32 -DALIGNMENT=8 mm-$name.c" "$name at 32 bits: " 6000
    done
else
    skip "the allocators at 32 bits: there is no 32-bit libc"
fi
