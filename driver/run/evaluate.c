#include "driver/run/evaluate.h"

#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/compile/cache.h"
#include "driver/run/fault.h"
#include "runner/quiet.h"

#include <math.h>
#include <string.h>

enum { TRACES_RUN_TWICE = 6 }; /* state that outlives mm_init shows on nearly any trace */

/* ---- One trace ---- */

/* The spread is half the range of the rounds' ratios, less the two extremes if there are enough. */
static void take_times(struct result *result, const struct outcome *outcome) {
    double own_spread = spread_of(&outcome->own);
    result->seconds = best_seconds(&outcome->own);
    result->libc_seconds = best_seconds(&outcome->libc);
    result->spread = isnan(own_spread) ? NAN : fmax(own_spread, spread_of(&outcome->libc));
}

/* A table in globals or from libc would otherwise be free space. */
static uint64_t side_bytes_of(const struct run *run, const struct allocator *allocator) {
    uint64_t bytes = run->outcome.side_bytes + allocator->build.symbols.global_bytes;
    return bytes > SIDE_ALLOWANCE ? bytes - SIDE_ALLOWANCE : 0;
}

static struct result empty_result(const struct trial *trial, const struct trace *trace,
                                  struct finding fault) {
    struct result result = failed_result(fault);
    result.bound = trace_bound(trace, trial->rules.alignment);
    return result;
}

static struct result result_of(const struct run *run, const struct trial *trial,
                               const struct trace *trace) {
    const struct outcome *outcome = &run->outcome;
    struct result result = empty_result(trial, trace, (struct finding){0});
    result.output = run->output;
    if (outcome->past_break_op)
        result.past_break_line = trace->origins[outcome->past_break_op - 1].line;
    if (run_fault(run)) {
        result.fault = describe_fault(run, trace);
        return result;
    }
    result.valid = true;
    result.restarts = outcome->restarts;
    result.footprint = outcome->footprint;
    result.running_utilization = exp(outcome->log_utilization / trace->op_count);
    result.checker_period = outcome->checker_period;
    result.printing_is_untimed = outcome->print_calls > MOST_TIMED_PRINTS;
    if (!trial->allocator.facts.is_foreign || is_students(&trial->allocator)) {
        result.side_bytes = side_bytes_of(run, &trial->allocator);
        result.heap_size =
            result.side_bytes +
            (outcome->heap_size > trace->peak_payload ? outcome->heap_size : trace->peak_payload);
        double least = (double)trial->rules.course.least_bytes;
        result.utilization = result.heap_size ? fmax(least, (double)trace->peak_payload) /
                                                    fmax(least, (double)result.heap_size)
                                              : 0;
    }
    take_times(&result, outcome);
    return result;
}

static struct launch scoring_launch(const struct trial *trial, const struct trace *trace,
                                    bool as_course) {
    const struct settings *settings = trial->settings;
    struct launch plan = trial_launch(trial, trace);
    struct task *task = &plan.task;
    bool is_file = is_students(&trial->allocator);
    task->checker_period = settings->checker_use == CHECKER_AS_COURSE
                               ? trial->rules.course.calls_checker && is_file
                               : settings->checker_use == CHECKER_ALWAYS;
    task->skip_payloads = settings->skips_payloads;
    task->thins_checker = settings->checker_use == CHECKER_AS_COURSE;
    task->time_budget_ns = trace->is_giant ? 0 : 1000000 * settings->time_ms;
    /* State that outlives mm_init shows in the second pass. */
    task->passes =
        is_file && !settings->is_checked && !trace->is_giant && !plan.interface->is_standalone ? 2
                                                                                               : 1;
    if (settings->is_hurried && trace - trial->suite.traces >= TRACES_RUN_TWICE)
        task->passes = 1;
    task->measures_footprint = !trace->is_giant;
    task->clearing = trial->clearing;
    if (as_course)
        task->payload_checks = trial->rules.course.payload_checks;
    return plan;
}

/* Timed replays reuse the heap as it is, which keeps the caches as warm as libc's. If that goes
 * wrong, the allocator may need a zeroed heap, which courses allow. So it gets another try with
 * one. */
static bool fails_only_when_repeated(const struct run *run) {
    return run_fault(run) && run_fault(run) != FAULT_TIMEOUT &&
           (run->progress.pass > 0 || run->progress.phase >= PHASE_TIMING);
}

/* Usually a checked replay gets a zeroed heap, and a timed one the old bytes, which keeps the
 * caches as warm as libc's. But some courses always zero the heap and some never do, and a file may
 * have come to rely on either. So one that fails only when it is run again is tried in those ways
 * too. */
static struct run run_scoring(struct trial *trial, const struct trace *trace, bool as_course) {
    struct launch plan = scoring_launch(trial, trace, as_course);
    struct run first = launch(&plan);
    for (enum clearing way = CLEAR_ALWAYS; way < CLEARINGS && fails_only_when_repeated(&first);
         way++) {
        trial->has_hung |= run_fault(&first) == FAULT_HANG;
        plan = scoring_launch(trial, trace, as_course);
        plan.task.clearing = way;
        if (way == trial->clearing || (way == CLEAR_ALWAYS && trial->clearing == CLEAR_CHECKED &&
                                       first.progress.phase < PHASE_TIMING))
            continue; /* it would go just as it did */
        struct run run = launch(&plan);
        if (!run_fault(&run)) {
            trial->clearing = way;
            run_close(&first);
            return run;
        }
        if (run_fault(&first) == FAULT_UNSTEADY) { /* which is no verdict, but a reason to try on */
            run_close(&first);
            first = run;
        } else {
            run_close(&run);
        }
    }
    trial->has_hung |= run_fault(&first) == FAULT_HANG;
    return first;
}

static struct run run_with_restarts(const struct trial *trial, const struct trace *trace) {
    struct launch plan = trial_launch(trial, trace);
    const char *path = format("%s/heap", scratch_open(cache_folder()));
    if (strlen(path) >= sizeof plan.task.heap_file)
        fatal("the path %s is too long for a heap file", path);
    memcpy(plan.task.heap_file, path, strlen(path));
    plan.task.restart_period = trial->settings->restart_period;
    struct run run = launch(&plan);
    scratch_close();
    return run;
}

static struct result score_trace(struct trial *trial, const struct trace *trace, bool as_course) {
    struct run run = run_scoring(trial, trace, as_course);
    struct result result = result_of(&run, trial, trace);
    run_close(&run);
    return result;
}

/* In a course's own folder, the verdict is the one that its driver would give. */
static bool course_may_accept(const struct trial *trial, const struct trace *trace,
                              enum fault_kind kind) {
    const struct payload_checks *checks = &trial->rules.course.payload_checks;
    const struct handout *handout = trial->allocator.recipe.handout;
    return kind && kind != FAULT_TIMEOUT && (checks->head || checks->fills_with_id) &&
           !trace->is_giant && handout && (handout->config_path || handout->trace_folder);
}

static struct result run_trace(struct trial *trial, const struct trace *trace) {
    if (trial->allocator.unusable.kind)
        return empty_result(trial, trace, trial->allocator.unusable);
    if (trial->deadline > 0 && children_seconds() > trial->deadline)
        return empty_result(
            trial, trace,
            (struct finding){FAULT_TIMEOUT, "the time limit ran out before this trace"});
    struct result result = score_trace(trial, trace, false);
    if (course_may_accept(trial, trace, result.fault.kind)) {
        struct result courses = score_trace(trial, trace, true);
        courses.tolerated = result.fault;
        result = courses.valid ? courses : result;
    }
    if (result.valid && trial->settings->restart_period) {
        struct run run = run_with_restarts(trial, trace);
        result.restarts = run.outcome.restarts;
        if (run_fault(&run))
            result = result_of(&run, trial, trace);
        run_close(&run);
    }
    return result;
}

/* ---- One allocator ---- */

/* Returns how far it got: the index of the first trace that fails, or the number of traces. */
static size_t run_traces(struct trial *trial, bool stops_at_failure) {
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct trace *trace = &trial->suite.traces[i];
        if (!trial->results[i].done) {
            show_progress("%s: trace %zu of %zu, %s", trial->allocator.name, i + 1,
                          trial->suite.count, trace->name);
            trial->results[i] = run_trace(trial, trace);
        }
        if (stops_at_failure && !trial->results[i].valid)
            return i;
    }
    return trial->suite.count;
}

static bool may_assume_32_bits(const struct trial *trial) {
    const struct allocator *file = &trial->allocator;
    return is_students(file) && !trial->settings->bits && file->recipe.bits == 64 &&
           !trial->width_is_settled && !file->build.met_limit &&
           find_course(file->build.interface->course)->had_32_bits &&
           trial->rules.course.had_32_bits && fits_in_32_bits(&trial->suite);
}

static bool gets_further(const struct trial *a, size_t a_reach, const struct trial *b,
                         size_t b_reach) {
    if (a->allocator.unusable.kind || b->allocator.unusable.kind)
        return !a->allocator.unusable.kind;
    if (a_reach != b_reach)
        return a_reach > b_reach;
    return a->results[a_reach].fault.progress > b->results[b_reach].fault.progress;
}

/* Nothing in a source tells its width, and a wrong one may show only late. So it is tried. */
void settle_width(struct trial *trial) {
    if (trial->settings->timeout && trial->deadline == 0)
        trial->deadline = children_seconds() + (double)trial->settings->timeout;
    if (!may_assume_32_bits(trial))
        return;
    trial->width_is_settled = true;
    size_t reach = run_traces(trial, true);
    if (reach == trial->suite.count || trial->results[reach].fault.kind == FAULT_TIMEOUT)
        return;
    struct trial narrow = trial_at_width(trial, 32);
    if (narrow.allocator.build.lacks_libc && !trial->allocator.unusable.kind) {
        if (trial->settings->is_confined)
            fatal("%s fails at 64 bits and may assume 4-byte pointers, but " NO_32_BITS
                  ", or give --bits 64",
                  trial->allocator.word);
        trial->width_note = "the file may assume 4-byte pointers, and " NO_32_BITS;
    }
    size_t narrow_reach = run_traces(&narrow, true);
    if (gets_further(&narrow, narrow_reach, trial, reach)) {
        *trial = narrow;
        trial->width_note = narrow_reach == trial->suite.count
                                ? "it fails at 64 bits and passes at 32"
                                : "it fails at both widths, and gets further at 32 bits";
    }
}

void run_until_failure(struct trial *trial) {
    settle_width(trial);
    run_traces(trial, true);
}

static void count_accesses(struct trial *trial) {
    const char *program = watched_build(&trial->allocator).program;
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct trace *trace = &trial->suite.traces[i];
        if (!program)
            trial->results[i] = empty_result(
                trial, trace,
                (struct finding){FAULT_BUILD,
                                 "it cannot be built without optimization, to count its accesses"});
        if (!trial->results[i].valid)
            continue;
        struct launch plan = trial_launch(trial, trace);
        plan.program = program;
        plan.task.watch = WATCH_PROFILE;
        struct run run = launch(&plan);
        if (run_fault(&run))
            trial->results[i] = result_of(&run, trial, trace);
        trial->results[i].accesses = run.outcome.accesses;
        run_close(&run);
    }
}

void evaluate(struct trial *trial) {
    settle_width(trial);
    run_traces(trial, false);
    if (trial->rules.speed_by == BY_ACCESSES && !trial->allocator.unusable.kind &&
        trial->allocator.recipe.source)
        count_accesses(trial);
    trial->score = compute_score(&trial->rules, &trial->suite, trial->results,
                                 trial->allocator.build.symbols.global_bytes);
}
