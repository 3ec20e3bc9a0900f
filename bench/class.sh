#!/bin/sh
# Grades 200 submissions twice from nothing, and compares the two.
set -eu
suite=classic
[ -d classic ] || suite=""

mkdir class
for name in segregated pool tree; do
    "$MDRIVER" new $name "$name.c" >/dev/null
done
cp "$ROOT/tests/allocators/seeded.c" plain.c
for number in $(seq 50); do
    for name in segregated pool tree plain; do
        { cat "$name.c" && echo "/* $number */"; } >"class/$name-$number.c"
    done
done

for round in 1 2; do
    # shellcheck disable=SC2086
    XDG_CACHE_HOME=$PWD/class-cache-$round "$ROOT/build/measure" "$MDRIVER" grade class $suite -o graded-$round |
        awk -v suite="${suite:-the bundled suite}" '{ printf "grade 200 submissions on %s: %.0f s\n", suite, $1 }'
done
paste -d, graded-1/grades.csv graded-2/grades.csv | awk -F, 'NR > 1 {
    passed += $3 == "ok"; gap = $2 - $(NF / 2 + 2); if (gap * gap > most * most) most = gap }
    END { printf "%d passed; the two runs differ by at most %.1f points\n", passed, most < 0 ? -most : most }'
