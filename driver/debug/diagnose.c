#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/debug/debug.h"
#include "driver/output/output.h"
#include "driver/run/fault.h"
#include "driver/trace/write.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { LISTED_OPS = 16, TRACES_RUN_TWICE = 6, MOST_WATCHED_HEAP = 512 << 20 };

/* ---- The shorter trace ---- */

static bool can_be_saved(const struct trace *trace) {
    for (uint32_t i = 0; i < trace->op_count; i++)
        if (op_size(trace->ops[i]) > UINT32_MAX && op_size(trace->ops[i]) > trace->largest_request)
            return false;
    return true;
}

static const char *trace_text(const struct trace *trace) {
    struct trace_writer writer = writer_open(SHRUNK);
    for (uint32_t i = 0; i < trace->op_count; i++) {
        writer.uses_null |= op_passes_null(trace->ops[i]);
        writer_add(&writer, trace_request(trace, i));
    }
    struct text text;
    writer_close(&writer, text_open(&text));
    return text_close(&text);
}

/* Takes the first name that is free, or that holds this very trace. Returns it, or NULL. */
static const char *save_trace(const char *wanted, const struct trace *trace) {
    const char *text = trace_text(trace);
    int stem = (int)(strlen(wanted) - (ends_with(wanted, ".rep") ? strlen(".rep") : 0));
    for (unsigned number = 1;; number++) {
        const char *path = number == 1 ? wanted : format("%.*s-%u.rep", stem, wanted, number);
        FILE *file = fopen(path, "wx");
        if (file) {
            fputs(text, file);
            close_file(file, path);
            return path;
        }
        if (errno != EEXIST)
            return NULL;
        const char *held = read_file(path, NULL);
        if (held && same(held, text))
            return path;
    }
}

static void print_gdb_command(FILE *out, const struct failure *failure) {
    struct launch plan = failure->plan;
    plan.task.stop_before = failure->run.progress.op;
    plan.task.passes = failure->run.progress.pass + 1;
    uint64_t key = hash_bytes(hash_bytes(0, &plan.task, sizeof plan.task), plan.trace->ops,
                              plan.trace->op_count * sizeof(op_t));
    const char *stem = format("%s/%08" PRIx64, folder_of(plan.program), key >> 32);
    const char *ops = format("%s.ops", stem), *job = format("%s.job", stem);
    save_launch(&plan, ops, job);
    fprintf(out,
            "  to stop there: gdb -q -ex 'break before_failing_request' -ex run -ex 'break %s' -ex "
            "continue --args %s %s %s\n",
            function_for(&failure->run, plan.trace, failure->run.progress.op),
            quote_shell(plan.program), quote_shell(ops), quote_shell(job));
}

static void print_reproduction(FILE *out, const struct failure *original, const char *save_as) {
    bool is_plain = can_be_saved(original->plan.trace);
    struct failure failure = is_plain ? shrink(original) : *original;
    const struct trace *trace = failure.plan.trace;
    uint32_t count = is_plain ? trace->op_count : (uint32_t)failure.run.progress.op + 1;
    const char *saved = is_plain && save_as ? save_trace(save_as, trace) : NULL;
    fprintf(out, "  the same failure in %s%s", counted(count, "op"),
            failure.run.progress.pass ? ", run twice" : "");
    if (saved)
        fprintf(out, ": %s\n", printable(saved));
    else
        fputs(is_plain && save_as
                  ? format(" (cannot write %s: %s):\n", printable(save_as), strerror(errno))
                  : ":\n",
              out);
    for (uint32_t i = 0; i < count && i < trace->op_count && count <= LISTED_OPS; i++)
        fprintf(out, "    %s\n",
                is_plain ? request_text(trace_request(trace, i))
                         : describe_call(&failure.run, trace, i));
    if (save_as)
        print_gdb_command(out, &failure);
}

/* ---- The rules ---- */

static struct finding broken_rule(FILE *out, enum fault_kind kind, struct place place,
                                  const char *message) {
    fprintf(out, "%s:%s %s\n", printable(place.file), place.line ? format("%u:", place.line) : "",
            printable(message));
    if (place.line)
        print_source(out, &place);
    return (struct finding){kind, message, .source_file = place.file, .source_line = place.line};
}

static struct finding check_rules(FILE *out, const struct trial *trial) {
    const struct symbols *symbols = &trial->allocator.build.symbols;
    const char *source = trial->allocator.recipe.source, *call = outside_memory_call(symbols);
    if (trial->allocator.facts.is_standalone)
        return (struct finding){FAULT_NONE};
    if (call)
        return broken_rule(out, FAULT_LIBC_CALL, first_mention(source, call),
                           format("calls libc's %s: all memory must come from mem_sbrk", call));
    if (symbols->global_bytes <= globals_limit_of(trial))
        return (struct finding){FAULT_NONE};
    struct global largest = largest_global(symbols);
    const char *name = format("%.*s", (int)strcspn(largest.name, "."), largest.name);
    return broken_rule(out, FAULT_GLOBALS, first_mention(source, name),
                       format("the globals take %s bytes, and the limit is %s; the largest is "
                              "`%s`, with %s. Keep tables in the heap",
                              with_commas(symbols->global_bytes),
                              with_commas(globals_limit_of(trial)), name,
                              with_commas(largest.size)));
}

/* ---- The whole ---- */

/* State that outlives mm_init shows on nearly any trace, so only some are run twice. */
static size_t hunt_in_traces(const struct debugger *debugger, size_t first, size_t end,
                             struct failure *failure) {
    for (size_t i = first; i < end; i++) {
        const struct trace *trace = &debugger->trial->suite.traces[i];
        const struct result *scored = &debugger->trial->results[i];
        if (trace->peak_at_16 > MOST_WATCHED_HEAP) {
            if (!debugger->trial->settings->is_confined)
                note("%s was not watched: that takes four times its heap of %s", trace->name,
                     human_bytes(trace->peak_at_16));
            continue;
        }
        show_progress("watching %s on trace %zu of %zu, %s", debugger->trial->allocator.name,
                      i - first + 1, end - first, trace->name);
        if (hunt_in_trace(debugger, trace,
                          i - first < TRACES_RUN_TWICE || (scored->done && !scored->valid),
                          failure))
            return i;
    }
    return SIZE_MAX;
}

/* The instrumented build is not optimized, which can hide a fault that a scoring run met. */
static void fall_back_on_scoring(FILE *out, struct diagnosis *diagnosis,
                                 const struct debugger *debugger, size_t first, size_t end) {
    for (size_t i = first; i < end && !diagnosis->finding.kind; i++) {
        const struct finding *fault = &debugger->trial->results[i].fault;
        if (!fault->kind || fault->kind == FAULT_HANG) /* the quick trial may have been impatient */
            continue;
        diagnosis->finding = *fault;
        diagnosis->trace_index = i;
        fprintf(out,
                "%s\n  This happens only in the optimized build. Look for undefined behaviour: a "
                "variable that is\n"
                "  read before it is set, a function that ends without a return, or a signed "
                "overflow.\n",
                failure_text(&debugger->trial->suite.traces[i], fault));
    }
}

static void print_last_output(FILE *out, const char *output) {
    char *rest = output ? format("%s", output) : NULL;
    if (rest)
        fputs("  the last that it printed:\n", out);
    for (char *line; (line = next_line(&rest));)
        fprintf(out, "    | %s\n", line);
}

struct diagnosis diagnose(const struct trial *trial, size_t first, size_t end,
                          const char *save_as) {
    struct debugger debugger = debugger_open(trial);
    struct failure failure;
    struct text text;
    FILE *out = text_open(&text);
    struct diagnosis diagnosis = {.trace_index = hunt_in_traces(&debugger, first, end, &failure)};
    bool in_trace = diagnosis.trace_index != SIZE_MAX;
    if (!in_trace)
        fall_back_on_scoring(out, &diagnosis, &debugger, first, end);
    if (in_trace || (!diagnosis.finding.kind && hunt_in_contracts(&debugger, &failure))) {
        diagnosis.finding = print_account(out, &debugger, &failure);
        if (!trial->settings->is_confined)
            print_last_output(out, failure.run.output);
        show_progress("looking for a shorter trace");
        if (diagnosis.finding.kind != FAULT_TIMEOUT)
            print_reproduction(out, &failure, save_as);
    }
    if (!diagnosis.finding.kind)
        diagnosis.finding = check_rules(out, trial);
    diagnosis.report = text_close(&text);
    clear_progress();
    return diagnosis;
}
