#!/bin/sh
# debug ranks what it finds: faults, hazards and remarks.
. "$ROOT/tests/lib.sh"

with_fault WRITES_PAST_BREAK strays.c
run debug --bits 64 strays.c short-split
check "a correct file begins with its verdict" [ "$status $(sed '1s/:.*//; q' out)" = "0 every trace passes" ]
check "a hazard is listed once for its line" [ "$(grep -c '^hazard: .*wrote 1 byte past the break' out)" = 1 ]
run debug --strict --json --bits 64 strays.c short-split
expect "--strict fails it, and --json has the finding" 1 '"severity": "hazard"' '"valid": true'
run debug --bits 64 --cflags -DMISTAKE=10 "$ALLOCATORS/seeded.c" short-split
expect "free(NULL) is a remark" 0 '^remark: .*seeded.c:[0-9]+: in a test that free\(NULL\)'
with_fault LAST_GROWTH_UNCHECKED last.c
run debug --bits 64 last.c short-split
expect "every call of mem_sbrk is made to fail, the last too" 0 '^remark: .*a failure of mem_sbrk'

CASES=$SHARED/cases/debug
if [ ! -d "$CASES" ]; then
    skip "the files in cases/debug: they are not here"
    exit 0
fi
cp "$CASES"/* .

# The start of a report that blames the line marked BUG.
bug() {
    echo "$1:$(grep -n '/\* BUG' "$1" | cut -d: -f1): "
}

# leaves_alone FILE PATTERN
leaves_alone() {
    run debug "$1" short-split short-realloc
    expect "$1 passes" 0 '^every trace passes' "$2"
}
leaves_alone control.c '!^(hazard|remark)'
leaves_alone unwritten-harmless.c '!^(hazard|remark)'
leaves_alone free-null.c '^remark: .*mm_free\(NULL\) crashed'
leaves_alone size-max.c '^remark: .*mm_malloc\(SIZE_MAX\)'
leaves_alone overread-harmless.c '^hazard: .*copied too much'
leaves_alone past-break-harmless.c '^hazard: .*wrote 4 bytes past the break'
leaves_alone stale-checker.c '^hazard: .*the checker itself is at fault'

# Whether scoring survives these two is up to the optimizer.
run debug --strict false-cut-pointer.c short-split
expect "a plain NULL is no cut pointer" 1 "$(bug false-cut-pointer.c)" 'that is NULL' '!cut to 32'
run debug --strict unset-local.c short-split
expect "an unset local is named" 1 'search\(\) may use the variable .found. before' '!cut to 32'

run debug not-the-optimizer.c not-the-optimizer.rep
expect "a read that decides the failure is the headline" 1 "^$(bug not-the-optimizer.c)" '!optimized build'
run debug optimized-only.c short-realloc
expect "a failure of the optimized build is explained" 1 'did not preserve' 'only in the optimized build'
run debug unwritten-hides-bug.c short-realloc
expect "a harmless read hides no bug" 1 '^unwritten-hides-bug.c:[0-9]+: mm_realloc did not preserve' '\| memcpy'
run debug wrong-width.c short-split
expect "a bug at both widths is named" 1 "^$(bug wrong-width.c)"
if have_32_bits; then
    run debug --bits 32 wild-write-32.c not-the-optimizer.rep
    expect "a wild write is seen at 32 bits" 1 "^$(bug wild-write-32.c)" 'rep line 6'
fi
