#include "driver/run/evaluate.h"

#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/build/cache.h"
#include "driver/run/fault.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_TIME_MS = 16, CLASS_TIME_MS = 12 };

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

static struct result empty_result(const struct allocator *allocator, const struct trace *trace) {
    return (struct result){.done = true,
                           .utilization = NAN,
                           .bound = trace_bound(trace, allocator->alignment),
                           .seconds = NAN,
                           .libc_seconds = NAN,
                           .spread = NAN};
}

static struct result result_of(const struct run *run, const struct allocator *allocator,
                               const struct trace *trace) {
    const struct outcome *outcome = &run->outcome;
    struct result result = empty_result(allocator, trace);
    result.output = run->output;
    if (outcome->past_break_op)
        result.past_break_line = trace->origins[outcome->past_break_op - 1].line;
    if (run_fault(run)) {
        result.fault = describe_fault(run, trace);
        return result;
    }
    result.valid = true;
    result.restarts = outcome->restarts;
    if (!allocator->facts.is_foreign || is_students(allocator)) {
        result.side_bytes = side_bytes_of(run, allocator);
        result.heap_size =
            result.side_bytes +
            (outcome->heap_size > trace->peak_payload ? outcome->heap_size : trace->peak_payload);
        result.utilization =
            result.heap_size ? (double)trace->peak_payload / (double)result.heap_size : 0;
    }
    take_times(&result, outcome);
    return result;
}

static struct launch scoring_launch(const struct lab *lab, const struct allocator *allocator,
                                    const struct trace *trace) {
    const struct options *options = lab->options;
    struct launch plan = lab_launch(lab, allocator, trace);
    struct task *task = &plan.task;
    bool course_calls_checker =
        lab->rules.course.calls_checker && !options->quiet && is_students(allocator);
    task->checker_period =
        options->call_checker || options->debug_level.value == 2 || course_calls_checker;
    task->skip_payloads = options->debug_level.given && options->debug_level.value == 0;
    if (lab->is_timed)
        task->time_budget_ns = 1000000 * (options->time.given ? options->time.value
                                          : lab->is_checked   ? CLASS_TIME_MS
                                                              : USUAL_TIME_MS);
    task->passes = is_students(allocator) && !lab->is_checked
                       ? 2
                       : 1; /* state that outlives mm_init shows in the second */
    task->clears_heap = allocator->needs_care;
    return plan;
}

/* Timed replays reuse the heap as it is, which keeps the caches as warm as libc's. If that goes
 * wrong, the allocator may need a zeroed heap, which courses allow. So it gets another try with
 * one. */
static struct run run_scoring(const struct lab *lab, struct allocator *allocator,
                              const struct trace *trace) {
    for (;;) {
        struct launch plan = scoring_launch(lab, allocator, trace);
        struct run run = launch(&plan);
        allocator->has_hung |= run_fault(&run) == FAULT_HANG;
        if (!run_fault(&run) || run.progress.phase < PHASE_TIMING || allocator->needs_care ||
            run_fault(&run) == FAULT_TIMEOUT)
            return run;
        allocator->needs_care = true;
        run_close(&run);
    }
}

static struct run run_with_restarts(const struct lab *lab, const struct allocator *allocator,
                                    const struct trace *trace) {
    struct launch plan = lab_launch(lab, allocator, trace);
    const char *path = format("%s/heap", scratch_open(cache_folder()));
    if (strlen(path) >= sizeof plan.task.heap_file)
        fatal("the path %s is too long for a heap file", path);
    memcpy(plan.task.heap_file, path, strlen(path));
    plan.task.restart_period = lab->options->restart_every.value;
    struct run run = launch(&plan);
    scratch_close();
    return run;
}

static struct result run_trace(const struct lab *lab, struct allocator *allocator,
                               const struct trace *trace) {
    struct result result = empty_result(allocator, trace);
    result.fault = allocator->unusable;
    if (!result.fault.kind && allocator->deadline > 0 && children_seconds() > allocator->deadline)
        result.fault = (struct finding){.kind = FAULT_TIMEOUT,
                                        .message = "the time limit ran out before this trace"};
    if (result.fault.kind)
        return result;
    struct run run = run_scoring(lab, allocator, trace);
    result = result_of(&run, allocator, trace);
    run_close(&run);
    if (result.valid && lab->options->restart_every.given) {
        run = run_with_restarts(lab, allocator, trace);
        result.restarts = run.outcome.restarts;
        if (run_fault(&run))
            result = result_of(&run, allocator, trace);
        run_close(&run);
    }
    return result;
}

/* ---- One allocator ---- */

/* Returns how far it got: the index of the first trace that fails, or the number of traces. */
static size_t run_traces(const struct lab *lab, struct allocator *allocator,
                         bool stops_at_failure) {
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        if (!allocator->results[i].done) {
            show_progress("%s: trace %zu of %zu, %s", allocator->name, i + 1, lab->suite.count,
                          trace->name);
            allocator->results[i] = run_trace(lab, allocator, trace);
        }
        if (stops_at_failure && !allocator->results[i].valid)
            return i;
    }
    return lab->suite.count;
}

static bool may_assume_32_bits(const struct lab *lab, const struct allocator *allocator) {
    return is_students(allocator) && !lab->options->bits.given && allocator->recipe.bits == 64 &&
           !allocator->width_is_settled && !allocator->build.met_limit &&
           same(course_of(allocator), "classic") && fits_in_32_bits(&lab->suite);
}

static bool gets_further(const struct allocator *a, size_t a_reach, const struct allocator *b,
                         size_t b_reach) {
    if (a->unusable.kind || b->unusable.kind)
        return !a->unusable.kind;
    if (a_reach != b_reach)
        return a_reach > b_reach;
    return a->results[a_reach].fault.progress > b->results[b_reach].fault.progress;
}

/* Nothing in a source tells its width, and a wrong one may show only late. So it is tried. */
void settle_width(const struct lab *lab, struct allocator *allocator) {
    if (lab->timeout > 0 && allocator->deadline == 0)
        allocator->deadline = children_seconds() + lab->timeout;
    if (!may_assume_32_bits(lab, allocator))
        return;
    allocator->width_is_settled = true;
    size_t reach = run_traces(lab, allocator, true);
    if (reach == lab->suite.count || allocator->results[reach].fault.kind == FAULT_TIMEOUT)
        return;
    struct allocator narrow = *allocator;
    narrow.recipe.bits = 32;
    narrow.needs_care = false;
    narrow.results = allocate(lab->suite.count, sizeof *narrow.results);
    allocator_load(&narrow);
    if (narrow.build.lacks_libc && !allocator->unusable.kind) {
        if (lab->is_confined)
            fatal("%s fails at 64 bits and may assume 4-byte pointers, but " NO_32_BITS
                  ", or give --bits 64",
                  allocator->word);
        allocator->width_note = "the file may assume 4-byte pointers, and " NO_32_BITS;
    }
    if (!lab->options->alignment.given && !lab->options->course)
        narrow.alignment = own_alignment(&narrow);
    size_t narrow_reach = run_traces(lab, &narrow, true);
    if (gets_further(&narrow, narrow_reach, allocator, reach)) {
        *allocator = narrow;
        allocator->width_note = narrow_reach == lab->suite.count
                                    ? "it fails at 64 bits and passes at 32"
                                    : "it fails at both widths, and gets further at 32 bits";
    }
}

static void count_accesses(const struct lab *lab, struct allocator *allocator) {
    const char *program = watched_build(allocator).program;
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        if (!program) {
            allocator->results[i] = empty_result(allocator, trace);
            allocator->results[i].fault = (struct finding){
                FAULT_BUILD, "it cannot be built without optimization, to count its accesses"};
        }
        if (!allocator->results[i].valid)
            continue;
        struct launch plan = lab_launch(lab, allocator, trace);
        plan.program = program;
        plan.task.watch = WATCH_PROFILE;
        struct run run = launch(&plan);
        if (run_fault(&run))
            allocator->results[i] = result_of(&run, allocator, trace);
        allocator->results[i].accesses = run.outcome.accesses;
        run_close(&run);
    }
}

void evaluate(const struct lab *lab, struct allocator *allocator) {
    settle_width(lab, allocator);
    run_traces(lab, allocator, false);
    if (lab->rules.speed_by == BY_ACCESSES && !allocator->unusable.kind && allocator->recipe.source)
        count_accesses(lab, allocator);
    allocator->score = compute_score(&lab->rules, &lab->suite, allocator->results,
                                     allocator->build.symbols.global_bytes);
}

void evaluate_all(const struct lab *lab) {
    for (size_t i = 0; i < lab->count; i++)
        evaluate(lab, &lab->allocators[i]);
    clear_progress();
}
