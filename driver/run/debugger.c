#include "driver/run/debugger.h"

#include "driver/base/message.h"

/* Accesses count as progress here, so only a loop that makes none has to be waited for. */
static const double WATCHED_PATIENCE = 1;

struct debugger debugger_open(const struct trial *trial) {
    const struct allocator *allocator = &trial->allocator;
    if (!allocator->recipe.source)
        fatal("%s has no source to look into; name a reference or a file", allocator->name);
    struct build build = watched_build(allocator);
    if (!build.program) {
        fputs(build.log, stderr);
        fatal("cannot build %s with instrumentation", allocator->name);
    }
    return (struct debugger){trial, {.program = build.program}};
}

struct launch watched_launch(const struct debugger *debugger, const struct trace *trace) {
    struct launch plan = trial_launch(debugger->trial, trace);
    plan.program = debugger->locator.program;
    plan.task.watch = WATCH_FAULTS;
    plan.patience += WATCHED_PATIENCE;
    return plan;
}
