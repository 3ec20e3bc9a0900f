#!/bin/sh
# mdriver debug.
. "$ROOT/tests/lib.sh"

for name in $(references | grep -v implicit-); do
    case $name in
    implicit | explicit) run debug "$name" short-realloc realloc-vectors stack ;;
    *) run debug "$name" ;;
    esac
    expect "no false alarm on $name" 0 '^every trace passes' '!^(hazard|remark)'
done
if have clang && [ -z "${MDRIVER_WRAPPER:-}" ] && [ "$COMPILER" != musl-gcc ]; then
    capture env CC=clang "$ROOT/mdriver" debug hybrid
    expect "no false alarm with clang" 0 '^every trace passes' '!^(hazard|remark)'
    capture env CC=clang "$ROOT/mdriver" debug --bits 64 --cflags -DMISTAKE=21 "$ALLOCATORS/seeded.c"
    expect "clang's instrumentation finds the line too" 1 'mm_free\(\) wrote 4 bytes into a block that is in use'
else
    skip "debugging with clang"
fi

seeded() {
    number=$1
    shift
    run debug --bits 64 --cflags "-DMISTAKE=$number" "$ALLOCATORS/seeded.c" "$@"
}
echo "a user's file" >mm-failure.rep
seeded 21 --json
line=$(grep -n 'mistake 21' "$ALLOCATORS/seeded.c" | cut -d: -f1)
expect "--json has the source line" 1 "\"source_file\": \".*seeded.c\", \"source_line\": $line\\}" '"kind": "payload-write"'
check "a user's file is not overwritten" grep -q "a user's file" mm-failure.rep
seeded 21 mm-failure-2.rep
expect "the shrunk trace fails in the same way" 1 "seeded.c:$line: mm_free\(\) wrote" "$line \| .*MARK" 'in the payload of block [0-9] .*allocated at line'
if have gdb && [ -z "${MDRIVER_WRAPPER:-}" ]; then
    capture sh -c "$(sed -n 's/.*to stop there: gdb/gdb -batch/p' out)"
    expect "the gdb command stops in the failing call" 0 'Breakpoint 2, mm_free'
else
    skip "the gdb command"
fi
seeded 6
expect "a stale global is named" 1 'only on a second run' 'does not reset the global .global_heads'
seeded 7
expect "a cut pointer is recognized" 1 'pointer cut to 32 bits'
run debug --cflags -DMISTAKE=29 "$ALLOCATORS/seeded-bits.c"
expect "a hang shows its loop and its cycle" 1 'hangs' 'c->(units|forward)' 'repeats a cycle of' 'a pointer to heap\+'
seeded 0 --dump 7 short-split
expect "--dump shows payloads, and who wrote the words between" 0 '1024 +== payload of block 0' 'set_block\(\) at seeded.c:[0-9]+ < place.*trace line 7' 'the break$'

with_fault LATE_CHECKER late.c
run -D --bits 64 --csv late.c power-law
line=$(sed -n 's/.*power-law.rep line \([0-9]*\) .*/\1/p' out)
run debug --bits 64 late.c power-law
expect "a sparse checker is bisected to the op" 0 'found the heap inconsistent' "power-law.rep line $line\\."
with_fault HANGS spin.c
run debug --bits 64 spin.c short-split
expect "a loop that never touches the heap is found" 1 'hangs' 'spin'
with_fault READS_OUTSIDE strays.c
run debug --bits 64 strays.c short-split
expect "a habit that scoring accepts is a hazard" 0 '^hazard: .* read 1 byte past the break' '^every trace passes'
if have_32_bits; then
    run debug --bits 32 --cflags -DMISTAKE=21 "$ALLOCATORS/seeded.c"
    expect "it works at 32 bits" 1 '32-bit' 'mm_free\(\) wrote 4 bytes'
fi
