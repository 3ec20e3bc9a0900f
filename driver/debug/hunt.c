#include "driver/debug/debug.h"

/* The student's checker reads the whole heap, so a long trace gets about this many calls of it. */
enum { CHECKS_PER_TRACE = 24, SHORT_TRACE = 300 };

bool attempt(struct failure *failure) {
    failure->run = launch(&failure->plan);
    run_close(&failure->run);
    return run_fault(&failure->run) != FAULT_NONE;
}

/* The checker was content one period ago and is not now. Which op in between upset it? */
static void bisect(struct failure *failure) {
    uint64_t bad = failure->run.progress.op, period = failure->plan.task.checker_period;
    uint64_t first = bad - bad % period;
    while (first < bad) {
        struct failure probe = *failure;
        uint64_t middle = first + (bad - first) / 2;
        probe.plan.task.op_count = middle + 1;
        probe.plan.task.checker_from = middle;
        if (attempt(&probe)) {
            *failure = probe;
            bad = middle;
        } else {
            first = middle + 1;
        }
    }
}

bool hunt_in_trace(const struct debugger *debugger, const struct trace *trace, bool twice,
                   struct failure *failure) {
    *failure = (struct failure){.plan = watched_launch(debugger, trace)};
    struct task *task = &failure->plan.task;
    task->passes = twice ? 2 : 1;
    task->checker_period = trace->op_count <= SHORT_TRACE ? 1 : trace->op_count / CHECKS_PER_TRACE;
    if (!attempt(failure))
        return false;
    const struct progress *progress = &failure->run.progress;
    if (progress->phase == PHASE_CHECKER && progress->op != NO_OP && progress->pass == 0)
        bisect(failure);
    return true;
}
