#!/bin/sh
# The courses' own traces, which are not part of this project and may be absent.
. "$ROOT/tests/lib.sh"

if [ ! -f "$SHARED/traces/EXPECTED.tsv" ]; then
    skip "the courses' traces: ../shared is absent"
    exit 0
fi
TAB=$(printf '\t')

matches_expectation() {
    case $1 in
    exit*) gave 2 "$(echo "$1" | sed 's/^exit 2: //; s/ (only.*//')" ;;
    *) gave 0 ",true,$(echo "$1" | sed 's/ ops, peak /,/; s/[;,] .*//')," ;;
    esac
}
sed 1d "$SHARED/inputs/EXPECTED.tsv" | while IFS=$TAB read -r file result; do
    run --csv --time 1 "$SHARED/inputs/$file"
    check "inputs/$file" matches_expectation "$result"
done

for family in classic cmu2012 cmu2016 cs107 mit6172 psu473; do
    run --csv --time 1 hybrid "$SHARED/traces/$family"
    sed -n 's/.*\/\([^/]*\): its \([0-9]*\) ops have a peak payload of \([0-9]*\) .*/\1,\2,\3/p' err >found
    sed 1d out | cut -d, -f2,4,5 >>found
    grep "^$family/" "$SHARED/traces/EXPECTED.tsv" | cut -f1-3 | sed 's/.*\///' | tr '\t' , | sort >wanted
    check "every $family trace has its ops and peak" [ "$(sort found)" = "$(cat wanted)" ]
    check "hybrid is valid on every $family trace of under 4 GiB" [ -z "$(cut -d, -f2,3 out | grep ,false | grep -v largemem)" ]
done
run "$SHARED/traces/cmu2016/syn-giantmix.rep"
expect "a giant trace is refused with the reason" 2 "more heap than can be mapped"

sh "$ROOT/bench/course-suites.sh" "$SHARED/traces" .
for name in $(references | grep -v implicit-); do
    run --csv -c classic "$name"
    expect "$name is valid on the classic 11" 0 '!,false,'
    # These two take minutes on the longest traces; `make bench` runs them.
    [ "$name" = implicit ] || [ "$name" = explicit ] && continue
    run --csv --align 16 -c cmu2016 "$name"
    expect "$name is valid on the cmu2016 16" 0 '!,false,'
done

# reaches NAME PERCENT ARGUMENT...
reaches() {
    name=$1 least=$2
    shift 2
    run --csv --time 1 "$name" "$@"
    # shellcheck disable=SC2016
    check "$name reaches $least% on $*" awk -F, -v least="$least" 'NR > 1 { sum += $7 } END { exit 100 * sum / (NR - 1) < least }' out
}
reaches segregated 95 classic
reaches segregated 74 --align 16 cmu2016
reaches hybrid 98 classic
reaches hybrid 96.5 --scale 0.75 classic
reaches hybrid 96.5 --scale 1.5 classic
reaches hybrid 79.5 --align 16 cmu2016
