/* One allocator's results, in its course's layout. */
#include "driver/output/output.h"
#include "driver/output/template.h"

#include <math.h>

struct cells {
    const char *util, *ops, *time, *kops;
};

static struct cells cells_of(const struct look *look, bool valid, double utilization, double ops,
                             double seconds) {
    if (!valid)
        return (struct cells){"-", "-", "-", "-"};
    return (struct cells){percent(utilization, look->util_decimals), format("%.0f", ops),
                          look->in_milliseconds ? figure(1000 * seconds, 3, "", "-")
                                                : figure(seconds, 6, "", "-"),
                          figure(ops / seconds / 1000, 0, "", "-")};
}

void print_for_trace(FILE *out, const char *template, const struct trial *trial, size_t index) {
    static const char *const marks[] = {" ", "u", "p", "*"}, *const weights[] = {
                                                                 " (not scored)", " (util only)",
                                                                 " (speed only)", ""};
    const struct look *look = trial->rules.course.look;
    const struct trace *trace = &trial->suite.traces[index];
    const struct result *result = &trial->results[index];
    int weight = trace->scores_space + 2 * trace->scores_speed;
    struct cells cells =
        cells_of(look, result->valid, result->utilization, trace->op_count, result->seconds);
    struct cells scored = weight == 1 ? (struct cells){cells.util, "--", "--", "--"} : cells;
    print_template(out, template,
                   (struct field[]){
                       {"number", NULL, (double)index},
                       {"name", printable(trace->name)},
                       {"path", printable(trace->path)},
                       {"padded_name",
                        format("%-*s", trace_name_width(&trial->suite), printable(trace->name))},
                       {"mark", marks[weight]},
                       {"weight", weights[weight]},
                       {"valid", result->valid ? "yes" : "no"},
                       {"util", cells.util},
                       {"ops", cells.ops},
                       {"time", cells.time},
                       {"kops", cells.kops},
                       {"scored_util", weight == 2 ? "--" : cells.util},
                       {"scored_ops", scored.ops},
                       {"scored_time", scored.time},
                       {"scored_kops", scored.kops},
                       {"bound", result->valid ? percent(result->bound, look->util_decimals) : "-"},
                       {"ratio", ratio_text(result_vs_libc(result), result->spread)},
                       {"peak", NULL, (double)trace->peak_payload},
                       {"heap", NULL, (double)result->heap_size},
                       {"line", NULL, result->fault.trace_line},
                       {0}});
}

void print_table(FILE *out, const struct trial *trial) {
    const struct look *look = trial->rules.course.look;
    const struct score *score = &trial->score;
    struct cells total =
        cells_of(look, !score->errors, score->utilization, score->ops, score->seconds);
    struct field fields[] = {{"name", format("%-*s", trace_name_width(&trial->suite), "trace")},
                             {"space_traces", NULL, score->space_traces},
                             {"speed_traces", NULL, score->speed_traces},
                             {"util", total.util},
                             {"ops", total.ops},
                             {"time", total.time},
                             {"kops", total.kops},
                             {0}};
    print_template(out, look->heading, fields);
    for (size_t i = 0; i < trial->suite.count; i++)
        print_for_trace(out,
                        trial->results[i].valid || !look->failed_row ? look->row : look->failed_row,
                        trial, i);
    print_template(out, look->total, fields);
}

void print_tabbed_table(FILE *out, const struct trial *trial) {
    const struct score *score = &trial->score;
    fputs("valid\tthru?\tutil?\tutil\tops\tmsecs\tKops/s\ttrace\n", out);
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct trace *trace = &trial->suite.traces[i];
        const struct result *result = &trial->results[i];
        fprintf(out, "%d\t%d\t%d\t%s\t%u\t%s\t%s\t%s\n", result->valid, trace->scores_speed,
                trace->scores_space, figure(100 * result->utilization, 1, "", ""), trace->op_count,
                figure(1000 * result->seconds, 3, "", ""),
                figure(trace->op_count / result->seconds / 1000, 0, "", ""),
                printable(trace->name));
    }
    fprintf(out, "Sum\t%u\t%u\t%s\t%.0f\t%s\n", score->speed_traces, score->space_traces,
            figure(100 * score->utilization * score->space_traces, 1, "", ""), score->ops,
            figure(1000 * score->seconds, 3, "", ""));
    fprintf(out, "Avg\t\t\t%s\t\t\t%s\n", figure(100 * score->utilization, 1, "", ""),
            figure(score->kops, 0, "", ""));
}
