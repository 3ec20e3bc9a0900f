#!/bin/sh
# A heap that outlives its process.
. "$ROOT/tests/lib.sh"

build() {
    # shellcheck disable=SC2086
    compile -O2 ${SANITIZE:-} "$@" "$ROOT/heapfile/heapfile.c" "$ROOT/memlib.c" "$ROOT/platform/linux.c"
}

build -o kills "$ROOT/tests/unit/kills.c" && launch ./kills || echo "not ok - kills did not run to its end"
build -o refusals "$ROOT/tests/unit/heapfile.c" "$ROOT/mm-binned.c" && launch ./refusals ||
    echo "not ok - the heap file tests did not run to their end"

build -o journal "$ROOT/examples/journal.c" "$ROOT/mm-binned.c"
launch ./journal notes.heap first second >/dev/null
capture launch ./journal notes.heap third
check "the example keeps its list across runs" [ "$(tr '\n' ' ' <out)" = "first second third " ]

gzip -dc "$ROOT/tests/data/format-1.heap.gz" >stored.heap
capture launch ./journal stored.heap
if [ -n "${SANITIZE:-}" ]; then
    skip "the stored heap file: a sanitizer has taken its address"
else
    expect "a heap file of format 1 still opens" 0 "^stored by$" "^format 1$"
fi

run binned --restart-every 1000 --time 1 realloc-vectors
expect "--restart-every resumes in a new process" 0 "killed and resumed 8 times"
run segregated --restart-every 10 short-split
expect "--restart-every needs mm_resume" 2 "segregated has no mm_resume"
