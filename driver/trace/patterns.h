/* The synthetic workloads. A seed chooses the sizes as well as the order, so an allocator that is
 * tuned to one version of a trace gains nothing on the next. */
#ifndef DRIVER_TRACE_PATTERNS_H
#define DRIVER_TRACE_PATTERNS_H

#include "driver/trace/trace.h"

enum { BUNDLED_SEED = 1 };

struct generator;

struct pattern {
    const char *name;
    void (*play)(struct generator *generator);
    uint32_t usual_ops;
    const char *description;
};

extern const struct pattern PATTERNS[]; /* ends with a NULL name */

const struct pattern *find_pattern(const char *name);

/* Emits exactly `ops` requests, which free all that they allocate, or all but one block. */
void generate(const struct pattern *pattern, uint32_t ops, uint64_t seed, request_fn *emit,
              void *context);

#endif
