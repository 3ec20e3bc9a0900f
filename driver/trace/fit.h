/* Traces for an assignment whose heap or whose requests are small. */
#ifndef DRIVER_TRACE_FIT_H
#define DRIVER_TRACE_FIT_H

#include "driver/trace/suite.h"

/* Each is 0 where there is no limit. Every size is a multiple of `size_step`. */
struct room {
    uint64_t heap_size, largest_request, size_step;
};

/* A copy in which each trace that does not fit has smaller and fewer blocks, on the same lines. */
struct suite fitted(struct suite suite, struct room room);

#endif
