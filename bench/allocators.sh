#!/bin/sh
# Utilization, and speed over glibc's, of every reference and of the peers that are installed.
set -eu

peers=""
for name in mimalloc jemalloc tcmalloc_minimal; do
    path=$($CC -print-file-name="lib$name.so")
    if [ -f "$path" ]; then peers="$peers $path"; else echo "$name is not installed"; fi
done

# Like libc, they keep their pages.
export MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1 TCMALLOC_RELEASE_RATE=0
export MIMALLOC_PAGE_RESET=0 MIMALLOC_ALLOW_DECOMMIT=0 MIMALLOC_PURGE_DELAY=-1

mkdir recorded tuning held-out
# shellcheck disable=SC2013 # the names have no blanks
for name in $(awk '/recorded:/ { print $1 }' "$ROOT/traces/INDEX"); do
    ln -s "$ROOT/traces/$name" recorded
done
for set in tuning held-out; do
    sh "$ROOT/scripts/record-programs.sh" $set $set 2>/dev/null
done

for_each_suite() {
    if [ -d classic ]; then
        "$@" classic classic
        "$@" "classic*0.75" classic --scale 0.75
        "$@" "classic*1.5" classic --scale 1.5
        "$@" cmu2016 cmu2016 --align 16
    fi
    for folder in recorded tuning held-out extra/*; do
        [ ! -d "$folder" ] || "$@" "$(basename "$folder")" "$folder" --align 16
    done
}

title() {
    printf ' %15s' "$1"
}

# cell ALLOCATOR TITLE ARGUMENT...
cell() {
    name=$1
    shift 2
    "$MDRIVER" --csv --time 100 "$name" "$@" 2>/dev/null | awk -F, '
        NR > 1 { n++; failed += $3 != "true"; space += $7; speed += log($10) }
        END { printf " %15s", failed || !n ? "failed" : sprintf("%s %.*fx", space ? sprintf("%.2f%%", 100 * space / n) : "", speed / n < -2.3 ? 4 : 2, exp(speed / n)) }'
}

bound() {
    shift
    "$MDRIVER" --csv -d 0 --time 1 segregated "$@" 2>/dev/null | awk -F, 'NR > 1 { sum += $8 } END { printf " %14.2f%%", 100 * sum / (NR - 1) }'
}

echo "Utilization and speed over glibc's (classic at 8 bytes, the rest at 16)"
printf '%-14s' "" && for_each_suite title && echo
printf '%-14s' bound && for_each_suite bound && echo
for name in ${ALLOCATORS:-$(sed 's/ .*//' "$ROOT/build/allocators.txt")} $peers; do
    printf '%-14.14s' "${name##*/}" && for_each_suite cell "$name" && echo
done
