/* What a request of each size really costs: the distance from one such payload to the next, when a
 * thousand are allocated on an empty heap. */
#ifndef DRIVER_ANALYSIS_COST_H
#define DRIVER_ANALYSIS_COST_H

#include "driver/run/trial.h"

enum { STEPPED_SIZES = 256, MAX_COST_STEPS = STEPPED_SIZES + 8 };

/* Every size from 1 to STEPPED_SIZES is in a step, and then a few larger ones. */
struct costs {
    struct cost_step {
        uint32_t first, last;
        uint64_t cost;
    } steps[MAX_COST_STEPS];
    size_t count; /* 0 if the allocator failed */
};

struct costs measure_costs(const struct trial *trial);

#endif
