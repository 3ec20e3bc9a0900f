#!/bin/sh
# explain, overhead and report.
. "$ROOT/tests/lib.sh"

run explain implicit realloc-grow short-split small-nodes
expect "explain gives evidence" 0 'realloc moved [0-9,]+ times and copied [0-9.]+ MiB' 'a request of [0-9]+ bytes occupies [0-9]+' \
    '[0-9.]+ heap accesses per op' 'first_fit\(\) at mm-implicit.c' '!inferred'
check "the costliest trace comes first" [ "$(grep -m1 -o '^[a-z-]*\.rep' out)" = realloc-grow.rep ]
mdriver new starter >/dev/null
run explain short-split
expect "without a heap walk the parts are labelled as inferred" 0 'inferred from the gaps' 'payload +1,040 '
run explain explicit short-split
# The lists and the prologue take 20 bytes, two blocks have 8 of tags each, and the epilogue is the end.
expect "with one, they are measured" 0 'heap of 1,080 bytes' 'payload +1,040 ' 'other overhead +36 ' 'holes +0 ' 'unused end +4 '

# The extra copy reads 17 bytes and writes them, which is a cache line each.
printf 'a 0 20\nr 0 20\n' >copy.rep
with_fault NONE once.c
with_fault COPIES_TWICE twice.c
run --json --speed-by accesses --bits 64 --time 1 once.c twice.c copy.rep
# shellcheck disable=SC2046
set -- $(sed -n 's/.*"accesses": \([0-9]*\).*/\1/p' out)
check "a copy counts as the cache lines that it touches" [ $(($2 - $1)) -eq 2 ]

# One line makes nearly all accesses, and it is reached from mm_malloc and from mm_realloc.
run explain implicit realloc-vectors
# shellcheck disable=SC2016
check "the shares of the hottest lines add up" awk '/^ *[0-9.]+% .* at mm-implicit/ { sum += $1 } END { exit sum < 90 || sum > 100.5 }' out

run overhead pool
expect "pool's small objects have no header" 0 '^ +17 to 24 +24 +0 to 7 +no header' '^ +129 to 132 +136 '
if [ "$COMPILER" != musl-gcc ]; then
    run overhead --csv libc
    expect "glibc's steps" 0 '^libc,1,24,32$' '^libc,25,40,48$' '^libc,41,56,64$'
fi

mkdir no-gnuplot
# shellcheck disable=SC2086
[ -n "${MDRIVER_WRAPPER:-}" ] || capture env PATH="$PWD/no-gnuplot" "$ROOT/mdriver" report explicit short-split -o bare
[ -n "${MDRIVER_WRAPPER:-}" ] || expect "without gnuplot it says what to install" 2 'install gnuplot'
[ -n "${MDRIVER_WRAPPER:-}" ] || check "and the data is still written" [ -s bare/data/utilization.tsv ]
mkdir site
echo '<p>mine</p>' >site/index.html
run report explicit short-split -o site
expect "someone else's page is not overwritten" 2 'will not overwrite site/index.html'

if ! have gnuplot; then
    skip "the pictures: gnuplot is not installed"
    exit 0
fi
# shellcheck disable=SC2016
# shellcheck disable=SC1003
NASTY='a_b`touch x`<i>"'"'"'@t%s\'
cp "$ROOT/traces/short-realloc.rep" "$NASTY.rep"
cp mm.c "$NASTY.c"
run report explicit "$NASTY.c" libc "$NASTY.rep" phases -o r
expect "report runs without a warning" 0 '^Wrote r/index.html' '![Ww]arning'
all_pictures_exist() {
    sed -n 's/.*<img src="\([^"]*\)".*/\1/p' r/index.html >pictures
    [ "$(grep -c '' pictures)" -eq 15 ] || return 1
    while read -r picture; do
        [ -s "r/$picture" ] || return 1
    done <pictures
}
check "the page opens with advice, and with one trace unfolded" [ "$(grep -c 'What to change first in explicit\|<details id="t[0-9]*" open>' r/index.html)" = 2 ]
check "every picture on the page exists" all_pictures_exist
check "names run no command" [ ! -e r/x ]
check "names stay text in the page" [ "$(grep -c '<i>' r/index.html) $(grep -c -m1 '&lt;i&gt;&quot;&#39;' r/index.html)" = "0 1" ]
# shellcheck disable=SC2016
check "names stay text in the pictures" [ "$(grep -cF 'a_b`touch x`&lt;i>"'"'"'@t%s\.' r/utilization.svg)" -eq 2 ]

json_value() {
    grep '"name": "phases.rep"' r/data/results.json | sed -n "1s/.*\"$1\": \([0-9.e-]*\).*/\1/p"
}
# shellcheck disable=SC2016
check "the plotted utilization is the JSON's" awk -v u="$(json_value utilization)" '$1 == 2 { ok = ($3 - 100 * u) ^ 2 < 1e-9 } END { exit !ok }' r/data/utilization.tsv
# shellcheck disable=SC2016
check "the plotted waste adds up to the JSON's heap" awk -v h="$(json_value heap_size)" -v p="$(json_value peak_payload)" \
    '$1 == 1 { ok = $3 == p && $3 + $4 + $5 + $6 + $7 == h } END { exit !ok }' r/data/02-phases-waste.tsv
# shellcheck disable=SC2016
check "the timeline reaches the JSON's peak and heap" awk -v h="$(json_value heap_size)" -v p="$(json_value peak_payload)" \
    '$1 == 1 { if ($3 > most) most = $3; last = $4 } END { exit most != p || last != h }' r/data/02-phases-timeline.tsv

printf 'a 0 8\na 1 8\nf 0\nf 1\nc 2 8\nf 2\n' >brief.rep
run report segregated brief.rep -o brief
check "a lifetime is counted from the malloc or calloc" [ "$(grep -v '^#' brief/data/*-requests.tsv | sed 3q | cut -f3 | tr '\n' ' ')" = "1 2 0 " ]

echo '# restyled' >>r/scripts/style.gp
run report explicit short-split --png -o r
check "--png draws PNG" [ -s r/utilization.png ]
check "a restyled script is kept" grep -q restyled r/scripts/style.gp
