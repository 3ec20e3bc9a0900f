/* Where the time went, counted in accesses to the heap. Unlike seconds, that is the same on every
 * machine. A copy counts once for each 64 bytes that it reads or writes. */
#ifndef DRIVER_ANALYSIS_PROFILE_H
#define DRIVER_ANALYSIS_PROFILE_H

#include "driver/run/debugger.h"

/* The access itself is usually in a one-line helper, so its callers are told apart too. */
enum { PROFILE_DEPTH = 3 };

struct hot_line {
    struct places places;
    uint64_t samples;
};

struct profile {
    struct hot_line *lines;
    size_t count, capacity;
    uint64_t samples;
};

/* Adds one trace to the profile, and returns its number of accesses. */
uint64_t profile_trace(struct profile *profile, struct debugger *debugger,
                       const struct trace *trace);

/* The hottest first. */
void profile_sort(struct profile *profile);

#endif
