#!/bin/sh
# hybrid's policy, seen through the space that it takes. Speed is the benchmark's business.
. "$ROOT/tests/lib.sh"

# within POINTS NAME TRACE...: whether the mean utilization comes that close to the bound.
within() {
    points=$1 name=$2
    shift 2
    run --csv --time 1 --align 16 hybrid "$@"
    # shellcheck disable=SC2016
    check "hybrid $name" awk -F, -v most="$points" '
        NR > 1 { gap += $8 - $7; failed += $3 != "true" }
        END { exit NR < 2 || failed || 100 * gap / (NR - 1) > most }' out
}

# shellcheck disable=SC2046 # the names have no blanks
within 4 "is within 4 points of the bound on the recorded programs" $(awk '/recorded:/ { print $1 }' "$ROOT/traces/INDEX")

awk 'BEGIN { print "a 0 1000000"; for (id = 1; id <= 50000; id++) print "a", id, 32 }' >late.rep
within 3 "gives slabs to a size that turns up when the heap is already large" late.rep

awk 'BEGIN {
    for (id = 0; id < 100; id++) print "a", id, 600
    for (i = 0; i < 5000; i++) { print "a", id, 16 * (1 + i % 8); print "f", id++ } }' >busy.rep
within 6 "gives no slabs to sizes that are busy but have one live object" busy.rep

# The survivors are made while the lists hold spares from all over the heap.
awk 'BEGIN {
    for (id = 0; id < 4000; id++) print "a", id, 200
    print "a", id++, 100000; print "a", id++, 1000; print "f 4000"
    for (i = 0; i < 4000; i++) print "f", i * 7919 % 4000
    print "a", id++, 100
    for (i = 0; i < 20; i++) print "a", id++, 200
    print "a", id, 850000 }' >wide.rep
within 12 "sweeps before it splits a wide hole" wide.rep

# The first sweep must keep every slab, and then a few frees empty them all.
awk 'BEGIN {
    for (id = 0; id < 64000; id++) print "a", id, 32
    for (i = 0; i < 64000; i++) if (i % 32) print "f", i
    print "a", id, 100000; print "f", id++
    for (i = 0; i < 64000; i += 32) print "f", i
    for (i = 0; i < 500; i++) print "a", id++, 4000 }' >emptied.rep
within 40 "finds slabs that a few frees have emptied" emptied.rep

mdriver generate power-law --ops 1000000 --seed 3 -o churn.rep
within 5 "does not creep upward under steady churn" churn.rep

# measure TRACE: sets $heap, and $accesses for each 100 ops.
measure() {
    run --json --speed-by accesses --align 16 hybrid "$1"
    # shellcheck disable=SC2046
    set -- $(sed -n 's/[",]//g; /peak_payload/p' out | awk '
        { for (i = 1; i < NF; i++) value[$i] = $(i + 1) }
        END { print value["heap_size:"] + 0, int(100 * value["accesses:"] / value["ops:"]) }')
    heap=$1 accesses=$2
}

# Each pattern frees all that it takes, so it can be played again and again.
for pattern in near-miss survivors creeping; do
    mdriver generate $pattern --ops 5000 --seed 3 -o once.rep
    grep '^[afr] ' once.rep >round
    cat round round round round >few.rep
    cat few.rep few.rep few.rep few.rep few.rep >many.rep
    measure few.rep
    few_heap=$heap
    measure many.rep
    check "$pattern: 20 rounds need little more heap than 4" [ $((heap > 0 && heap < few_heap * 5 / 4)) -eq 1 ]
    measure once.rep
    once_accesses=$accesses
    mdriver generate $pattern --ops 200000 --seed 3 -o large.rep
    measure large.rep
    check "$pattern: an op costs no more in a heap 40 times as large" [ $((accesses > 0 && accesses < once_accesses * 3 / 2)) -eq 1 ]
done
