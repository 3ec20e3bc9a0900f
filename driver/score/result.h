/* How one allocator did on one trace. */
#ifndef DRIVER_RUN_RESULT_H
#define DRIVER_RUN_RESULT_H

#include "runner/protocol.h"

#include <math.h>
#include <stdbool.h>

/* A fault fails the file under its course's rules. A hazard is a real defect that the course
 * tolerates, and a remark lies beyond the course. */
enum severity { SEVERITY_FAULT, SEVERITY_HAZARD, SEVERITY_REMARK };

/* A fault in words. What is not known is 0 or NULL. */
struct finding {
    enum fault_kind kind;
    const char *message;
    const char *request; /* "a 4 16" */
    uint32_t trace_line;
    uint64_t progress; /* how many ops went well, over all passes */
    const char *source_file;
    unsigned source_line;
    const char *function;
    enum severity severity;
};

struct findings {
    struct finding *items;
    size_t count, capacity;
};

/* This much memory outside the heap is free, which is ample for the heads of any lists. */
enum { SIDE_ALLOWANCE = 16 << 10 };

/* A figure that does not exist, like libc's utilization, is NAN. */
struct result {
    bool done, valid;
    struct finding fault;

    uint64_t heap_size;  /* its high-water mark, with the next added */
    uint64_t side_bytes; /* what it kept outside the heap, beyond the allowance */
    uint64_t footprint;  /* the most bytes of pages that were in use */
    double utilization, bound;
    double running_utilization; /* the geometric mean, over the ops, of payload over memory held */
    double seconds, libc_seconds; /* of the best replay */
    double spread;                /* the larger of the two sides', as in runner/rounds.h */
    uint64_t accesses, restarts;

    struct finding tolerated; /* a fault that our checks find and the course's do not */
    uint64_t checker_period;  /* if its checker was too slow to be called after every request */
    bool printing_is_untimed; /* there was too much of it */
    uint32_t past_break_line; /* where it first wrote past the break, or 0 */
    const char *output;       /* the end of what it printed, or NULL */
};

static inline struct result failed_result(struct finding fault) {
    return (struct result){.done = true,
                           .fault = fault,
                           .utilization = NAN,
                           .bound = NAN,
                           .seconds = NAN,
                           .libc_seconds = NAN,
                           .spread = NAN};
}

static inline double result_vs_libc(const struct result *result) {
    return result->libc_seconds / result->seconds;
}

#endif
