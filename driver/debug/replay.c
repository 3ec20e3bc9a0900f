#include "driver/base/files.h"
#include "driver/base/quote.h"
#include "driver/debug/debug.h"
#include "driver/output/output.h"
#include "driver/run/fault.h"
#include "driver/trace/write.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { LISTED_OPS = 12 };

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

static void print_gdb_command(FILE *out, const struct failure *failure, uint64_t op) {
    struct launch plan = failure->plan;
    plan.task.stop_before = op;
    plan.task.passes = failure->run.progress.pass + 1;
    uint64_t key = hash_bytes(hash_bytes(0, &plan.task, sizeof plan.task), plan.trace->ops,
                              plan.trace->op_count * sizeof(op_t));
    const char *stem = format("%s/%08" PRIx64, folder_of(plan.program), key >> 32);
    const char *ops = format("%s.ops", stem), *job = format("%s.job", stem);
    save_launch(&plan, ops, job);
    fprintf(out,
            "  to stop there: gdb -q -ex 'break before_failing_request' -ex run -ex 'break %s' -ex "
            "continue --args %s %s %s\n",
            function_for(&failure->run, plan.trace, op), quote_shell(plan.program),
            quote_shell(ops), quote_shell(job));
}

void print_replay(FILE *out, const struct trial *trial, const struct failure *failure,
                  uint64_t marked, const char *save_as) {
    const struct trace *trace = failure->plan.trace;
    const char *saved = save_as ? save_trace(save_as, trace) : NULL;
    const char *trouble =
        save_as && !saved ? format(" (cannot write %s: %s)", printable(save_as), strerror(errno))
                          : "";
    fprintf(out, "  the same failure in %s%s%s:%s%s\n", counted(trace->op_count, "op"),
            failure->run.progress.pass ? ", run twice" : "", trouble, saved ? " " : "",
            saved ? printable(saved) : "");
    for (uint32_t i = 0; i < trace->op_count && trace->op_count <= LISTED_OPS; i++) {
        const char *text = request_text(trace_request(trace, i));
        fprintf(out, i == marked ? "    %-14s <- the cause\n" : "    %s\n", text);
    }
    if (save_as)
        print_gdb_command(out, failure, marked);
    if (saved)
        fprintf(out, "  to see each step: %s\n", command_on_trial("show", trial, saved));
}
