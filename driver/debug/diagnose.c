#include "driver/base/message.h"
#include "driver/debug/debug.h"
#include "driver/output/output.h"
#include "driver/run/fault.h"

#include <string.h>

enum { WATCHED_ACCESSES = 30000000, LONG_TRACE = 1000, SHOWN_CALLERS = 2, SHOWN_FINDINGS = 8 };

struct report {
    FILE *out;
    struct debugger debugger;
    struct findings findings;
    const char *save_as;
    bool is_verbose;
};

void add_finding(struct findings *findings, struct finding finding, enum severity severity) {
    for (const struct finding *old = findings->items; old < findings->items + findings->count;
         old++)
        if (finding.source_line && old->source_line == finding.source_line &&
            same(old->source_file, finding.source_file))
            return;
    finding.severity = severity;
    findings->items =
        make_room(findings->items, &findings->capacity, findings->count, sizeof finding);
    findings->items[findings->count++] = finding;
}

const char *with_place(const struct finding *finding) {
    return printable(finding->source_line ? format("%s:%u: %s", finding->source_file,
                                                   finding->source_line, finding->message)
                                          : finding->message);
}

/* ---- Making the failure happen again ---- */

static struct launch as_scored(const struct trial *trial, struct launch plan) {
    bool calls_checker = trial->rules.course.calls_checker && is_students(&trial->allocator);
    plan.task.passes = trial->allocator.facts.is_standalone ? 1 : 2;
    plan.task.checker_period = plan.task.thins_checker = calls_checker;
    return plan;
}

/* Watching a slow search on a long trace takes minutes, so that is first shrunk without watching.
 */
static bool fails_when_watched(const struct debugger *debugger, const struct trace *trace,
                               struct failure *failure) {
    const struct trial *trial = debugger->trial;
    *failure = (struct failure){as_scored(trial, watched_launch(debugger, trace))};
    failure->plan.task.access_budget = WATCHED_ACCESSES;
    if (attempt(failure))
        return true;
    struct failure unwatched = {as_scored(trial, trial_launch(trial, trace))};
    unwatched.plan.task.clearing =
        attempt(&unwatched) ? CLEAR_CHECKED : CLEAR_NEVER; /* it failed when timed */
    if (!run_fault(&unwatched.run) && !attempt(&unwatched))
        return false;
    *failure =
        (struct failure){as_scored(trial, watched_launch(debugger, shrink(&unwatched).plan.trace))};
    failure->plan.task.clearing = unwatched.plan.task.clearing;
    return attempt(failure);
}

static bool passes_unoptimized(const struct trial *trial, const struct trace *trace) {
    struct failure failure = {as_scored(trial, trial_launch(trial, trace))};
    if (!attempt(&failure))
        return false; /* it fails only when it is timed, so this shows nothing */
    failure.plan.program = build_with_flags(trial, "-O0").program;
    return failure.plan.program && !attempt(&failure);
}

/* ---- A file that fails ---- */

static void print_cause(const struct report *report, const struct failure *failure,
                        const struct cause *cause) {
    FILE *out = report->out;
    const struct places *places = &cause->places;
    fprintf(out, "%s\n", coloured(out, COLOUR_STRONG, with_place(&cause->finding)));
    for (size_t i = 0; i < places->count && (report->is_verbose || i <= SHOWN_CALLERS); i++) {
        if (i > 0)
            fprintf(out, "  %s() was called from %s\n", places->at[i - 1].function,
                    place_text(&places->at[i]));
        if (i == 0 || report->is_verbose)
            print_source(out, &places->at[i]);
    }
    if (cause->breach.before)
        fprintf(out, "  the blocks before %s: %s\n  and after it: %s\n",
                describe_call(&failure->run, failure->plan.trace, cause->op), cause->breach.before,
                cause->breach.after);
    if (!cause->blocks_are_readable && cause->is_failure_itself)
        fputs("  its block format could not be learnt, so the bug may lie in an earlier call\n",
              out);
}

static void print_last_output(FILE *out, const char *output) {
    char *rest = output ? format("%s", output) : NULL;
    if (rest)
        fputs("  the last that it printed:\n", out);
    for (char *line; (line = next_line(&rest));)
        fprintf(out, "    | %s\n", line);
}

static void explain_watched(struct report *report, const struct failure *original,
                            const char *symptom) {
    struct debugger *debugger = &report->debugger;
    show_progress("looking for a shorter trace");
    /* A trace that uses up the time or the heap is long by its nature. */
    bool is_exhausting =
        run_fault(&original->run) == FAULT_TIMEOUT ||
        (runs_out_of_heap(&original->run) && original->run.progress.op > LONG_TRACE);
    struct failure failure = is_exhausting ? *original : shrink(original);
    struct cause cause = find_cause(debugger, &failure);
    print_cause(report, &failure, &cause);
    fprintf(report->out, "  scoring fails %s\n", symptom);
    if (cause.hint) {
        fprintf(report->out, "  %s\n", cause.hint);
        cause.finding.message = format("%s; %s", cause.finding.message, cause.hint);
    }
    if (cause.is_failure_itself || report->is_verbose)
        print_evidence(report->out, debugger, &failure, report->is_verbose);
    if (!debugger->trial->settings->is_confined &&
        (report->is_verbose || run_fault(&failure.run) == FAULT_EXIT))
        print_last_output(report->out, failure.run.output);
    print_replay(report->out, debugger->trial, &failure, cause.op, report->save_as);
    add_finding(&report->findings, cause.finding, SEVERITY_FAULT);
}

/* The instrumented build is not optimized, and has other things on its stack. */
static void explain_unwatched(struct report *report, size_t index, const char *symptom) {
    const struct trial *trial = report->debugger.trial;
    const struct trace *trace = &trial->suite.traces[index];
    bool is_watchable =
        trace->peak_at_16 <= MOST_WATCHED_HEAP && trial->results[index].fault.kind != FAULT_TIMEOUT;
    struct finding finding =
        is_watchable
            ? undefined_behaviour(&report->debugger, watched_launch(&report->debugger, trace))
            : (struct finding){0};
    if (finding.message) {
        fprintf(report->out, "%s\n", coloured(report->out, COLOUR_STRONG, with_place(&finding)));
        print_source(report->out,
                     &(struct place){finding.function, finding.source_file, finding.source_line});
    } else {
        finding = trial->results[index].fault;
    }
    fprintf(report->out, "%sscoring fails %s\n", finding.source_line ? "  " : "", symptom);
    if (!is_watchable)
        fputs("  That trace is too large or too slow to watch, so no line can be named.\n",
              report->out);
    else if (passes_unoptimized(trial, trace))
        fputs("  This happens only in the optimized build. Look for undefined behaviour: a "
              "variable that is\n"
              "  read before it is set, a function that ends without a return, or a signed "
              "overflow.\n",
              report->out);
    else
        fputs("  This does not happen while every access is watched, so it depends on where things "
              "lie in memory.\n",
              report->out);
    add_finding(&report->findings, finding, SEVERITY_FAULT);
}

static void explain_failure(struct report *report, size_t index) {
    const struct trial *trial = report->debugger.trial;
    const struct trace *trace = &trial->suite.traces[index];
    const struct finding *scored = &trial->results[index].fault;
    struct failure failure;
    show_progress("watching %s on %s", trial->allocator.name, trace->name);
    if (trace->peak_at_16 > MOST_WATCHED_HEAP || scored->kind == FAULT_TIMEOUT ||
        !fails_when_watched(&report->debugger, trace, &failure)) {
        explain_unwatched(report, index, failure_text(trace, scored));
    } else {
        explain_watched(report, &failure, failure_text(trace, scored));
        /* What follows from the fault is no finding of its own. */
        uint64_t op = failure.run.progress.op;
        while (failure.run.outcome.slip_count &&
               failure.run.outcome.slips[failure.run.outcome.slip_count - 1].op == op)
            failure.run.outcome.slip_count--;
        add_slips(&report->debugger, &failure, &report->findings);
    }
    report->findings.items->trace_line = scored->trace_line;
    report->findings.items->request = scored->request;
}

/* ---- The whole ---- */

static void print_verdict(FILE *out, const struct trial *trial) {
    uint64_t ops = 0;
    for (size_t i = 0; i < trial->suite.count; i++)
        ops += trial->suite.traces[i].op_count;
    fprintf(out, "%s: %s, %s\n", coloured(out, COLOUR_GOOD, "every trace passes"),
            counted(trial->suite.count, "trace"), counted(ops, "op"));
}

static void print_lesser_findings(const struct report *report) {
    size_t shown = 0;
    for (const struct finding *finding = report->findings.items;
         finding < report->findings.items + report->findings.count; finding++) {
        if (finding->severity == SEVERITY_FAULT ||
            (++shown > SHOWN_FINDINGS && !report->is_verbose))
            continue;
        fprintf(report->out, "%s%s: %s\n", shown == 1 ? "\n" : "", severity_name(finding->severity),
                with_place(finding));
        if (finding->source_line && (finding->severity == SEVERITY_HAZARD || report->is_verbose))
            print_source(report->out, &(struct place){finding->function, finding->source_file,
                                                      finding->source_line});
    }
    if (shown > SHOWN_FINDINGS && !report->is_verbose)
        fprintf(report->out, "-V lists %zu more.\n", shown - SHOWN_FINDINGS);
    if (shown)
        fputs("A hazard is a real defect that the course's driver accepts. A remark lies beyond "
              "the course.\n",
              report->out);
}

struct diagnosis diagnose(const struct trial *trial, const char *save_as, bool is_verbose) {
    struct text text;
    struct report report = {text_open(&text), debugger_open(trial), .save_as = save_as,
                            .is_verbose = is_verbose};
    size_t failed = first_failure(trial);
    if (failed == SIZE_MAX)
        print_verdict(report.out, trial);
    if (!trial->settings->is_confined)
        print_heading(report.out, trial);
    if (failed == SIZE_MAX) {
        if (!find_hazards(&report.debugger, &report.findings))
            find_remarks(&report.debugger, &report.findings);
    } else {
        fputs(trial->settings->is_confined ? "" : "\n", report.out);
        explain_failure(&report, failed);
    }
    print_lesser_findings(&report);
    clear_progress();
    return (struct diagnosis){report.findings, text_close(&text)};
}
