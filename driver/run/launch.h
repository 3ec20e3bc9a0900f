/* Starts a runner on a trace and watches it to its end, however that comes. */
#ifndef DRIVER_RUN_LAUNCH_H
#define DRIVER_RUN_LAUNCH_H

#include "courses/interface.h"
#include "driver/base/text.h"
#include "driver/trace/trace.h"
#include "runner/protocol.h"

#include <stdio.h>

struct launch {
    const char *program;
    const struct trace *trace;
    struct task task;
    double patience; /* seconds without progress that make a hang, as process.h counts them */
    double deadline; /* by children_seconds, or 0 */
    uint64_t due_heap_limit; /* the rules' own, where ulimit has cut the task's short; or 0 */
    const struct interface *interface;
    struct strings variables;
    FILE *log; /* for all that the allocator prints, or NULL */
};

/* The allocator can write anywhere in its process, so what comes back has been made safe to use as
 * indexes and strings. */
struct run {
    const struct interface *interface;
    struct task task;
    struct progress progress;
    struct outcome outcome;
    const char *output; /* the end of what was printed, or NULL */

    struct job *job; /* mapped until run_close, for its appendix */
    size_t job_size;
};

/* One checked pass over the trace, and nothing more. */
struct task plain_task(const struct trace *trace, unsigned alignment, uint64_t heap_limit);

/* Stops the program if the runner fails because of the machine. */
struct run launch(const struct launch *launch);
void run_close(struct run *run);

static inline const void *run_appendix(const struct run *run) {
    return job_appendix(run->job, &run->task);
}

static inline enum fault_kind run_fault(const struct run *run) {
    return (enum fault_kind)run->outcome.fault.kind;
}

/* A draft for all that allocators print. */
FILE *open_log(const char *path);

/* Writes the two files on which a runner can be started by hand. */
void save_launch(const struct launch *launch, const char *ops_path, const char *job_path);

#endif
