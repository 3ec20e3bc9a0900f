/* What is wrong in a file although its course accepts it. */
#include "driver/base/message.h"
#include "driver/debug/debug.h"
#include "driver/output/output.h"
#include "driver/run/fault.h"

#include <string.h>

/* A slow search makes thousands of accesses a request, so each trace is watched only so far. The
 * student's checker reads the whole heap, so a long trace gets only a few calls of it. */
enum { SUITE_ACCESSES = 40000000, CHECKS_PER_TRACE = 24, SHORT_TRACE = 300, TRACES_RUN_TWICE = 6 };
enum { MOST_TRIES = 3 }; /* of whether a read of unwritten heap decides anything */

void add_slips(struct debugger *debugger, const struct failure *failure,
               struct findings *findings) {
    const struct run *run = &failure->run;
    for (uint64_t i = 0; i < run->outcome.slip_count; i++)
        locator_expect(&debugger->locator, &run->outcome.slips[i].fault.stack);
    for (const struct slip *slip = run->outcome.slips;
         slip < run->outcome.slips + run->outcome.slip_count; slip++) {
        uint32_t pc = slip->fault.stack.pc[0];
        if (slip->fault.kind == FAULT_UNWRITTEN) {
            uint32_t tries = map_get(&debugger->tried_reads, pc);
            if (tries == MOST_TRIES)
                continue;
            bool decides = decides_something(failure, slip);
            map_put(&debugger->tried_reads, pc, decides ? MOST_TRIES : tries + 1);
            if (!decides)
                continue;
        }
        struct places places = blamed_places(debugger, &slip->fault.stack, THROUGH_ACCESSORS);
        struct finding finding =
            placed(describe_slip(run, failure->plan.trace, slip), &places, true);
        if (slip->fault.kind == FAULT_UNWRITTEN)
            finding.message = format("%s, and it works only because that is 0", finding.message);
        add_finding(findings, finding, SEVERITY_HAZARD);
    }
}

/* ---- The file's own checker ---- */

/* The checker was content one period ago and is not now. Which op in between upset it? */
static void bisect(struct failure *failure) {
    uint64_t bad = failure->run.progress.op, period = failure->plan.task.checker_period;
    for (uint64_t first = bad - bad % period; first < bad && bad != NO_OP;) {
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

/* The same trace has just run without the checker, so the slips that are new are its own. */
static void add_slips_of_checker(struct debugger *debugger, const struct failure *failure,
                                 struct findings *findings) {
    size_t first_new = findings->count;
    add_slips(debugger, failure, findings);
    for (size_t i = first_new; i < findings->count; i++)
        findings->items[i].message =
            format("%s; the checker itself is at fault", findings->items[i].message);
}

static bool checker_objects(struct debugger *debugger, struct launch plan,
                            struct findings *findings) {
    const struct trace *trace = plan.trace;
    plan.task.passes = 1;
    plan.task.checker_period =
        trace->op_count <= SHORT_TRACE ? 1 : trace->op_count / CHECKS_PER_TRACE;
    struct failure failure = {plan};
    bool fails = attempt(&failure) && failure.run.progress.phase == PHASE_CHECKER;
    if (fails)
        bisect(&failure);
    else if (!run_fault(&failure.run))
        add_slips_of_checker(debugger, &failure, findings);
    if (!fails)
        return false;
    struct finding finding = describe_fault(&failure.run, trace);
    struct places places = locate(&debugger->locator, &failure.run.outcome.fault.stack);
    finding.message =
        format("%s, in %s%s. The trace passes, so %s; debug went on without it", finding.message,
               trace->name, finding.trace_line ? format(" line %u", finding.trace_line) : "",
               finding.kind == FAULT_CRASH || finding.kind == FAULT_HANG
                   ? "the checker itself is at fault"
                   : "either the checker is out of date or it has seen what no trace shows");
    add_finding(findings, placed(finding, &places, false), SEVERITY_HAZARD);
    return true;
}

/* ---- The rules ---- */

static void add_broken_rule(struct findings *findings, enum fault_kind kind, struct place place,
                            const char *message) {
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].kind == kind)
            return;
    add_finding(
        findings,
        (struct finding){kind, message, .source_file = place.file, .source_line = place.line},
        SEVERITY_HAZARD);
}

static void check_rules(const struct trial *trial, struct findings *findings) {
    const struct symbols *symbols = &trial->allocator.build.symbols;
    const char *source = trial->allocator.recipe.source, *call = outside_memory_call(symbols);
    if (trial->allocator.build.dead_checker)
        add_broken_rule(findings, FAULT_BUILD, (struct place){0},
                        format("a checker or a helper that nothing calls would not link: %s",
                               trial->allocator.build.dead_checker));
    if (call)
        add_broken_rule(findings, FAULT_LIBC_CALL, first_mention(source, call),
                        format("calls libc's %s: all memory must come from mem_sbrk", call));
    if (symbols->global_bytes <= globals_limit_of(trial))
        return;
    struct global largest = largest_global(symbols);
    const char *name = format("%.*s", (int)strcspn(largest.name, "."), largest.name);
    add_broken_rule(findings, FAULT_GLOBALS, first_mention(source, name),
                    format("the globals take %s bytes, and the limit is %s; the largest is `%s`, "
                           "with %s. Keep tables in the heap",
                           with_commas(symbols->global_bytes), with_commas(globals_limit_of(trial)),
                           name, with_commas(largest.size)));
}

/* ---- The whole ---- */

/* It fails our closer checks, on a cleared heap, or without optimization, and passes in its course.
 */
static void add_tolerated_failure(struct debugger *debugger, const struct failure *failure,
                                  struct findings *findings) {
    struct failure shorter = shrink(failure);
    struct cause cause = find_cause(debugger, &shorter);
    if (cause.hint)
        cause.finding.message = format("%s; %s", cause.finding.message, cause.hint);
    cause.finding.message = format("%s. This fails %s in the debugger's stricter run",
                                   cause.finding.message, failure->plan.trace->name);
    /* It is the gravest of the hazards, so it comes first. */
    struct findings others = *findings;
    *findings = (struct findings){0};
    add_finding(findings, cause.finding, SEVERITY_HAZARD);
    for (size_t i = 0; i < others.count; i++)
        add_finding(findings, others.items[i], SEVERITY_HAZARD);
}

bool find_hazards(struct debugger *debugger, struct findings *findings) {
    const struct trial *trial = debugger->trial;
    bool tries_checker = trial->allocator.facts.has_checker, has_failed = false;
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct trace *trace = &trial->suite.traces[i];
        if (trace->peak_at_16 > MOST_WATCHED_HEAP)
            continue;
        show_progress("watching %s on trace %zu of %zu, %s", trial->allocator.name, i + 1,
                      trial->suite.count, trace->name);
        struct failure failure = {watched_launch(debugger, trace)};
        failure.plan.task.passes =
            i < TRACES_RUN_TWICE && !trial->allocator.facts.is_standalone ? 2 : 1;
        failure.plan.task.access_budget = trial->results[i].tolerated.kind && !has_failed
                                              ? 0
                                              : SUITE_ACCESSES / trial->suite.count;
        if (attempt(&failure) && !has_failed) {
            add_tolerated_failure(debugger, &failure, findings);
            has_failed = true;
        }
        add_slips(debugger, &failure, findings);
        if (tries_checker && !run_fault(&failure.run))
            tries_checker = !checker_objects(debugger, failure.plan, findings);
    }
    if (!trial->allocator.facts.is_standalone)
        check_rules(trial, findings);
    return has_failed;
}
