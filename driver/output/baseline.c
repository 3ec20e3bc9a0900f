/* --baseline: what changed since a saved run. Speed is compared as a ratio to libc, so a baseline
 * from a busier moment, or another machine, still means something. */
#include "driver/base/json.h"
#include "driver/base/message.h"
#include "driver/output/output.h"

#include <math.h>

/* One process sees none of the noise that comes from where its pages happen to lie. */
static const double LEAST_SPREAD = 0.04;

const struct json *read_baseline(const char *path) {
    const struct json *root = json_read(path);
    const struct json *allocators = json_member(root, "allocators");
    if (!allocators || !allocators->first || isnan(json_number_of(root, "version")))
        fatal("%s is not the output of mdriver --json", path);
    if (json_number_of(root, "version") > 1)
        fatal("%s is from a newer version of mdriver", path);
    return allocators;
}

static const struct json *named(const struct json *list, const char *name) {
    for (const struct json *item = list ? list->first : NULL; item; item = item->next)
        if (same(json_text_of(item, "name"), printable_lines(name)))
            return item;
    return NULL;
}

static const char *space_change(const struct json *old, double now) {
    double before = json_number_of(old, "utilization"), change = 100 * (now - before);
    return format("%6s -> %6s %7s", percent(before, 1), percent(now, 1),
                  fabs(change) >= 0.005 ? format("%+.2f", change) : "");
}

static const char *speed_change(const struct json *old, double now, double spread) {
    double before = json_number_of(old, "vs_libc"), change = now / before - 1;
    double noise = fmax(LEAST_SPREAD, spread) + fmax(LEAST_SPREAD, json_number_of(old, "spread"));
    return format("%7s -> %7s%s", ratio_text(before, NAN), ratio_text(now, NAN),
                  fabs(log(now / before)) > noise
                      ? format("  %+.0f%% %s", 100 * change, change > 0 ? "faster" : "slower")
                      : "");
}

/* Returns whether the two can be compared. */
static bool print_trace_change(FILE *out, const struct json *old, const struct trace *trace,
                               const struct result *result) {
    const char *obstacle = NULL;
    if (!old)
        obstacle = "not in the baseline";
    else if (json_number_of(old, "ops") != trace->op_count ||
             json_number_of(old, "peak_payload") != (double)trace->peak_payload)
        obstacle = "the baseline ran a different trace of this name";
    else if (json_number_of(old, "valid") == 0)
        obstacle = result->valid ? "failed before, and passes now" : "still fails";
    else if (!result->valid)
        obstacle = "passed before, and fails now";
    fprintf(out, "%s\n",
            obstacle ? obstacle
                     : format("%s  %s", space_change(old, result->utilization),
                              speed_change(old, result_vs_libc(result), result->spread)));
    return !obstacle;
}

static void print_allocator_changes(FILE *out, const struct trial *trial, const struct json *old) {
    const struct json *old_traces = json_member(old, "traces");
    int width = trace_name_width(&trial->suite);
    size_t compared = 0, old_count = 0;
    fprintf(out, "\n%s against the baseline's %s\n%-*s %-24s  %s\n",
            printable(trial->allocator.name), printable(json_text_of(old, "name")), width, "trace",
            " utilization", "  speed vs libc");
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct trace *trace = &trial->suite.traces[i];
        fprintf(out, "%-*s ", width, printable(trace->name));
        compared +=
            print_trace_change(out, named(old_traces, trace->name), trace, &trial->results[i]);
    }
    for (const struct json *item = old_traces ? old_traces->first : NULL; item; item = item->next)
        old_count++;
    const struct score *score = &trial->score;
    if (compared == trial->suite.count && compared == old_count)
        fprintf(out, "%-*s %s  %s\n", width, "Mean", space_change(old, score->utilization),
                speed_change(old, score->vs_libc, score->spread));
}

void print_changes(FILE *out, const struct lab *lab, const struct json *baseline) {
    for (size_t i = 0; i < lab->count; i++) {
        const struct json *old = named(baseline, lab->trials[i].allocator.name);
        print_allocator_changes(out, &lab->trials[i], old ? old : baseline->first);
    }
    fputc('\n', out);
}
