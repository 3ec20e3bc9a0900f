#include "driver/run/debugger.h"

#include "driver/base/message.h"

#include <string.h>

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

const char *global_at(struct debugger *debugger, uint64_t address) {
    if (!debugger->symbols.global_count)
        debugger->symbols = parse_symbols(run_nm(debugger->locator.program));
    for (size_t i = 0; i < debugger->symbols.global_count; i++) {
        const struct global *global = &debugger->symbols.globals[i];
        if (address - global->address < global->size)
            return printable(format("%.*s", (int)strcspn(global->name, "."), global->name));
    }
    return "";
}
