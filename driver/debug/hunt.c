#include "driver/base/message.h"
#include "driver/debug/debug.h"

/* The student's checker reads the whole heap, so a long trace gets about this many calls of it. */
enum { CHECKS_PER_TRACE = 24, SHORT_TRACE = 300 };

/* Accesses to the heap count as progress here, so only a loop that makes none has to be waited for.
 */
static const double WATCHED_PATIENCE = 1;

struct debugger debugger_open(const struct lab *lab, const struct allocator *allocator) {
    if (!allocator->recipe.source)
        fatal("%s has no source to look into; name a reference or a file", allocator->name);
    struct build build = watched_build(allocator);
    if (!build.program) {
        fputs(build.log, stderr);
        fatal("cannot build %s with instrumentation", allocator->name);
    }
    return (struct debugger){lab, allocator, {.program = build.program}};
}

struct launch watched_launch(const struct debugger *debugger, const struct trace *trace) {
    struct launch plan = lab_launch(debugger->lab, debugger->allocator, trace);
    plan.program = debugger->locator.program;
    plan.task.watch = WATCH_FAULTS;
    plan.patience += WATCHED_PATIENCE;
    return plan;
}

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
