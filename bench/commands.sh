#!/bin/sh
# How long each command takes, on a tiny input, the bundled suite, and larger ones.
set -eu

# timed LABEL COMMAND...
timed() {
    label=$1
    shift
    "$ROOT/build/measure" "$@" | awk -v label="$label" '{ printf "%-58s %7.2f s %5d MB%s\n", label, $1, $2, $3 ? "  (exit " $3 ")" : "" }'
}

# edited FILE: as after an edit, so that no build is in the cache.
edited() {
    echo "/* $label */" >>"$1"
    echo "$1"
}
label=start

"$MDRIVER" new segregated fast.c >/dev/null
timed "generate a million ops" "$MDRIVER" generate power-law --ops 1000000 --seed 11 -o 1m.rep
timed "generate ten million ops" "$MDRIVER" generate small-nodes --ops 10000000 --seed 11 -o 10m.rep
mkdir tenfold
# shellcheck disable=SC2013 # the names have no blanks
for pattern in $(awk '!/^#|short-|recorded:/ { sub(/.rep$/, "", $1); print $1 }' "$ROOT/traces/INDEX"); do
    "$MDRIVER" generate "$pattern" --ops 320000 --seed 12 -o "tenfold/$pattern.rep"
done

if [ -d classic ]; then
    timed "score segregated on the cmu2016 16" "$MDRIVER" segregated --align 16 cmu2016
    timed "from an edit to the score on the classic 11" "$MDRIVER" "$(edited fast.c)" classic
fi
"$MDRIVER" generate small-nodes --ops 1000000 --seed 11 -o 1m-small.rep
timed "score segregated on a million ops: small-nodes" "$MDRIVER" segregated 1m-small.rep
timed "score segregated on a million ops: power-law" "$MDRIVER" segregated 1m.rep
timed "score segregated on ten million ops: small-nodes" "$MDRIVER" segregated 10m.rep
timed "score --all on the bundled suite" "$MDRIVER" --all
for command in "" debug explain "report -o plots"; do
    name=${command%% *}
    # shellcheck disable=SC2086
    {
        timed "${name:-score} a file after an edit: 10 ops" "$MDRIVER" $command "$(edited fast.c)" short-split
        timed "${name:-score} a file after an edit: the bundled suite" "$MDRIVER" $command "$(edited fast.c)"
        timed "${name:-score} a file after an edit: ten times that" "$MDRIVER" $command "$(edited fast.c)" tenfold
    }
done
"$MDRIVER" new implicit slow.c >/dev/null
timed "debug a slow implicit list: the bundled suite" "$MDRIVER" debug slow.c
sed 's/^void \*mm_malloc(size_t size) {/& printf("malloc %zu\\n", size);/; 1i #include <stdio.h>' fast.c >prints.c
timed "debug a file that prints on every call: the bundled suite" "$MDRIVER" debug prints.c
timed "report on a million ops" "$MDRIVER" report hybrid 1m.rep -o million
echo "  its heap map takes $(($(cat million/*map*.png million/data/*.bin | wc -c) / 1024)) KiB, picture and data"
for pattern in small-nodes power-law random; do
    "$MDRIVER" generate $pattern --ops 100000 --seed 13 -o "100k-$pattern.rep"
    timed "show a file as a page: 100,000 ops of $pattern" "$MDRIVER" show "$(edited fast.c)" "100k-$pattern.rep" -o heap.html
    echo "  the page takes $(($(wc -c <heap.html) / 1000)) kB"
    sh "$ROOT/tests/browser/open.sh" heap.html "$ROOT/bench/show.js" --window-size=1200,800 2>/dev/null | grep '^  it loads' || echo "  timing its steps needs chromium"
done
timed "overhead --all" "$MDRIVER" overhead --all

for number in $(seq 31); do
    "$ROOT/build/measure" "$MDRIVER" debug --strict --cflags "-DMISTAKE=$number" "$ROOT/tests/allocators/seeded-bits.c"
done | awk '$3 == 1 { print $1 }' | sort -n | awk '{ all[NR] = $1 }
    END { printf "debug reports on %d seeded mistakes: median %.2f s, slowest %.2f s\n", NR, all[int((NR + 1) / 2)], all[NR] }'

$CC -O1 -pthread "$ROOT/tests/programs/known.c" -o known
"$MDRIVER" run hybrid -- true 2>/dev/null
{
    "$ROOT/build/measure" ./known many 10000000
    "$ROOT/build/measure" "$MDRIVER" record -o recorded.rep -- ./known many 10000000
    "$ROOT/build/measure" "$MDRIVER" run hybrid -- ./known many 10000000
} | awk 'NR == 1 { plain = $1 } NR > 1 { printf "%s ten million requests: %.0f ns more for each, %d MB\n", NR == 2 ? "record" : "run", ($1 - plain) * 100, $2 }'
rm -r 10m.rep recorded.rep tenfold

for suite in "" classic "--align 16 cmu2016"; do
    [ -z "$suite" ] || [ -d classic ] || continue
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        # shellcheck disable=SC2086
        "$MDRIVER" --json segregated $suite 2>/dev/null | sed -n 's/.*"ops_per_second.*"vs_libc": \([0-9.]*\).*/\1/p'
    done | sort -n | awk -v suite="${suite:-the bundled suite}" '{ all[NR] = $1 } END {
        middle = (all[5] + all[6]) / 2
        printf "the ratio to libc in ten runs on %s: %.3f, from %+.1f%% to %+.1f%%\n", suite, middle, 100 * (all[1] / middle - 1), 100 * (all[NR] / middle - 1) }'
done
