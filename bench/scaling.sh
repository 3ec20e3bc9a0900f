#!/bin/sh
# Whether the cost of an op grows with the length of the trace. Accesses to the heap leave caches out.
set -eu

# cell ALLOCATOR: nanoseconds and accesses per op, and utilization, on scaling.rep.
cell() {
    "$MDRIVER" --json --speed-by accesses --align 16 "$1" scaling.rep | sed -n 's/[",]//g; /peak_payload/p' | awk '
        { for (i = 1; i < NF; i++) value[$i] = $(i + 1) }
        END { printf " %5.1f %5.1f %3.0f%% |", 1e9 * value["seconds:"] / value["ops:"], value["accesses:"] / value["ops:"], 100 * value["utilization:"] }'
}

echo "hybrid: ns per op, accesses per op, utilization"
printf '%-12s %17s %18s %18s %18s\n' ops 10000 100000 1000000 10000000
for pattern in small-nodes power-law phases near-miss survivors creeping; do
    printf '%-12s' "$pattern"
    for ops in 10000 100000 1000000 10000000; do
        "$MDRIVER" generate "$pattern" --ops $ops --seed 21 -o scaling.rep
        cell hybrid
    done
    echo
done

echo
echo "tree: the same, with this many free blocks at once"
printf '%-12s %17s %18s %18s %18s\n%-12s' "free blocks" 1000 10000 100000 1000000 ""
for count in 1000 10000 100000 1000000; do
    awk -v n=$count 'BEGIN {
        for (i = 0; i < n; i++) { print "a", 2 * i, 8 + i * 7919 % 200; print "a", 2 * i + 1, 8 }
        for (i = 0; i < n; i++) print "f", 2 * (i * 7919 % n)
        for (i = 0; i < n; i++) print "a", 2 * i, 8 + i * 7919 % 200 }' >scaling.rep
    cell tree
done
echo
rm scaling.rep
