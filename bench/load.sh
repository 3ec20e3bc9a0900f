#!/bin/sh
# Whether a mark depends on the machine's load: copies of one file, scored and graded, on an idle
# core and on one that seven busy loops share. The range of speed is one that the file does not top.
set -eu
suite=classic
[ -d classic ] || suite=""
rules="--course cmu2012 --speed-range 0:100000"
core=$(taskset -pc $$ | sed 's/.*[ ,-]//')

mkdir copies
"$MDRIVER" new "${LOAD_ALLOCATOR:-segregated}" copy.c >/dev/null
for number in 1 2 3 4 5 6; do
    cp copy.c "copies/$number.c"
done

# marks LABEL: a line with the label and each copy's mark, scored and then graded.
# shellcheck disable=SC2086
marks() {
    printf '%s scored' "$1"
    for file in copies/*.c; do
        taskset -c "$core" "$MDRIVER" --json $rules "$file" $suite 2>/dev/null | sed -n 's/.*"score": \([0-9.]*\).*/ \1/p' | tr -d '\n'
    done
    taskset -c "$core" "$MDRIVER" grade copies $rules $suite -o "graded-$1" >/dev/null
    printf '\n%s graded %s\n' "$1" "$(sed 1d "graded-$1/grades.csv" | cut -d, -f2 | tr '\n' ' ')"
}

marks idle >load.txt
loops=""
# shellcheck disable=SC2064,SC2086
trap 'kill $loops' EXIT
for _ in 1 2 3 4 5 6 7; do
    taskset -c "$core" timeout 900 sh -c 'while :; do :; done' &
    loops="$loops $!"
done
marks busy >>load.txt
awk '{ printf "%s, %s:", $1, $2
       for (i = 3; i <= NF; i++) { printf " %.1f", $i; if (!n++ || $i < low) low = $i; if ($i > high) high = $i }
       print "" }
    END { printf "all %d marks lie within %.1f points\n", n, high - low }' load.txt
