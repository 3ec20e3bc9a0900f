/* The runner's test for overlaps, against every pair of spans in a small heap. */
#include "runner/extents.h"
#include "runner/runner.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

void *reserve(uint64_t bytes) {
    return calloc(1, (size_t)bytes);
}

_Noreturn void give_up(const char *reason) {
    check(false, reason);
    exit(1);
}

/* A wide unit makes the search climb through the bitmap's levels. */
static bool agrees_with_arithmetic(size_t unit) {
    enum { UNITS = 12 };
    bool agrees = true;
    for (size_t start = 0; start < UNITS; start++) {
        for (size_t end = start + 1; end <= UNITS; end++) {
            extents_add(start * unit, (end - start) * unit - 3);
            for (size_t from = 0; from < UNITS; from++)
                for (size_t to = from + 1; to <= UNITS; to++)
                    agrees &= extents_overlap(from * unit, (to - from) * unit) ==
                              (from < end && start < to);
            extents_remove(start * unit, (end - start) * unit - 3);
        }
    }
    return agrees;
}

int main(void) {
    check(agrees_with_arithmetic(8), "extents: in the tree that a giant heap has");
    extents_open(1 << 24, 8);
    check(agrees_with_arithmetic(8), "extents: apart, touching, crossing, inside and around");
    check(agrees_with_arithmetic(1 << 20), "extents: the same, far apart");
    return 0;
}
