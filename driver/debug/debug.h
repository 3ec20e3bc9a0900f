/* The debugger: finds an allocator's first fault and explains it.
 *
 *   hunt.c       runs the traces and the contracts on an instrumented build
 *   contracts.c  the calls that no scored trace makes
 *   shrink.c     a few ops that fail in the same way
 *   account.c    the fault and its evidence, in words
 *   diagnose.c   puts these together, and checks the rules
 *   dump.c       the heap at one line of a trace */
#ifndef DRIVER_DEBUG_DEBUG_H
#define DRIVER_DEBUG_DEBUG_H

#include "driver/run/debugger.h"

/* A run that went wrong, and how to make it do so again. */
struct failure {
    struct launch plan;
    struct run run;       /* closed */
    const char *contract; /* what was being tested, if not a trace */
};

struct requests {
    struct request *items;
    size_t count;
};

struct diagnosis {
    struct finding finding; /* of kind FAULT_NONE if all is well */
    size_t trace_index;     /* in the suite, or SIZE_MAX */
    const char *report;
};

/* Looks at the traces from `first` up to `end`, then at the contracts and the rules. The shrunk
 * trace is saved under `save_as`, or the next free name like it, unless that is NULL. */
struct diagnosis diagnose(const struct trial *trial, size_t first, size_t end, const char *save_as);

/* Runs `failure->plan`, and returns whether it fails. */
bool attempt(struct failure *failure);

bool hunt_in_trace(const struct debugger *debugger, const struct trace *trace, bool twice,
                   struct failure *failure);
bool hunt_in_contracts(const struct debugger *debugger, struct failure *failure);

/* The same failure on as short a trace as could be found, with its own `plan.trace`. */
struct failure shrink(const struct failure *failure);

/* Numbers the lines as a saved copy would have them. */
struct trace build_trace(const char *name, struct requests requests);

struct finding print_account(FILE *out, struct debugger *debugger, const struct failure *failure);

/* "mm_init" or "trace line 7, mm_malloc(16)" */
const char *op_text(const struct run *run, const struct trace *trace, uint64_t op);

int dump_heap_at(const struct trial *trial, uint32_t line);

#endif
