#!/bin/sh
# The 31 mistakes that students make, seeded into two allocators with different formats.
. "$ROOT/tests/lib.sh"

# The function that holds the line marked "mistake N", or the line's number if it is in none.
culprit() {
    awk -v mark="mistake $2[^0-9]" '
        /^[a-z].*\) \{$/ { name = $0; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name) }
        /^\}/ { name = "" }
        $0 ~ mark && NR > 4 { print name ? "[^a-z_]" name "\\(" : ":" NR ":"; exit }' "$1"
}

for file in "$ALLOCATORS/seeded.c" "$ALLOCATORS/seeded-bits.c"; do
    base=$(basename "$file")
    run debug --bits 64 "$file" short-split short-realloc realloc-vectors power-law
    expect "$base is correct without a mistake" 0 '^every trace passes' '!^(hazard|remark)'
    named=0 missed=""
    for number in 1 2 4 5 6 7 8 9 10 11 12 13 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31; do
        run debug --strict --bits 64 --cflags "-DMISTAKE=$number" "$file" short-split short-coalesce short-realloc \
            realloc-vectors realloc-shrink power-law
        expect "$base: mistake $number is reported" 1 '!does not compile' "$base:[0-9]+: "
        # An emulator or a sanitizer is too slow for the shrinker to use its budget.
        [ -n "${MDRIVER_WRAPPER:-}${SANITIZE:-}" ] ||
            expect "$base: mistake $number takes at most 10 ops" 1 '!the same failure in (1[1-9]|[2-9][0-9]|[0-9,]{3,}) ops'
        if grep -v 'to stop there' out | grep -qE "$(culprit "$file" "$number")"; then
            named=$((named + 1))
        else
            missed="$missed $number"
        fi
    done
    echo "# $base: the report names the faulty function for $named of 29; not for:${missed:- none}"
    check "$base: at least 24 reports name the faulty function" [ $named -ge 24 ]
    run explain --bits 64 --cflags -DMISTAKE=3 "$file" coalesce
    expect "$base: explain finds mistake 3" 0 'the heap grew at line [0-9]+ .* although a gap of .* was free.*' 'merged'
    run explain --bits 64 --cflags -DMISTAKE=14 "$file" stack
    expect "$base: explain finds mistake 14" 0 'although a gap of' 'No freed block was ever reused'
done
