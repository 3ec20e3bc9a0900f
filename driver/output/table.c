/* Each course's table keeps its columns, in its order, so that scripts which split on blanks still
 * work. Ours come after them, and no width lets two columns touch. */
#include "driver/output/output.h"

#include <inttypes.h>
#include <math.h>

struct cells {
    const char *valid, *util, *ops, *time, *kops, *bound, *ratio;
};

struct units {
    int util_decimals, time_decimals;
    double time_factor;
    const char *time_name, *kops_name;
};

static struct units units_of(const struct lab *lab) {
    if (lab->rules.course.look == LOOK_CMU_2016)
        return (struct units){1, 3, 1000, "msecs", "Kops/s"};
    return (struct units){0, 6, 1, "secs", "Kops"};
}

static struct cells cells_of(const struct units *units, double utilization, double ops,
                             double seconds) {
    return (struct cells){"yes",
                          percent(utilization, units->util_decimals),
                          format("%.0f", ops),
                          figure(seconds * units->time_factor, units->time_decimals, "", "-"),
                          figure(ops / seconds / 1000, 0, "", "-"),
                          "",
                          ""};
}

static const struct cells FAILED = {"no", "-", "-", "-", "-", "-", "-"};

static struct cells trace_cells(const struct units *units, const struct trace *trace,
                                const struct result *result) {
    if (!result->valid)
        return FAILED;
    struct cells cells = cells_of(units, result->utilization, trace->op_count, result->seconds);
    cells.bound = percent(result->bound, units->util_decimals);
    cells.ratio = ratio_text(result_vs_libc(result), result->spread);
    return cells;
}

static struct cells total_cells(const struct units *units, const struct score *score) {
    return score->errors ? FAILED : cells_of(units, score->utilization, score->ops, score->seconds);
}

static void print_classic(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    struct units units = units_of(lab);
    fprintf(out, "trace  valid  util       ops       secs     Kops  bound      vs libc  name\n");
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        struct cells cells = trace_cells(&units, trace, &allocator->results[i]);
        const char *weight = trace->scores_space
                                 ? (trace->scores_speed ? "" : " (util only)")
                                 : (trace->scores_speed ? " (speed only)" : " (not scored)");
        fprintf(out, "%2zu %9s %5s %9s %10s %8s %6s %12s  %s%s\n", i, cells.valid, cells.util,
                cells.ops, cells.time, cells.kops, cells.bound, cells.ratio, printable(trace->name),
                weight);
    }
    struct cells total = total_cells(&units, &allocator->score);
    fprintf(out, "%-12s %5s %9s %10s %8s\n", "Total", total.util, total.ops, total.time,
            total.kops);
}

static void print_cmu(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    struct units units = units_of(lab);
    const struct score *score = &allocator->score;
    int width = trace_name_width(&lab->suite);
    fprintf(out, "  valid %7s %9s %10s %8s  %-*s %7s %12s\n", "util", "ops", units.time_name,
            units.kops_name, width, "trace", "bound", "vs libc");
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        struct cells cells = trace_cells(&units, trace, &allocator->results[i]);
        char mark = " up*"[trace->scores_space + 2 * trace->scores_speed];
        if (mark == 'p')
            cells.util = "--";
        if (mark == 'u')
            cells.ops = cells.time = cells.kops = "--";
        fprintf(out, "%2c %4s %7s %9s %10s %8s  %-*s %7s %12s\n", mark, cells.valid, cells.util,
                cells.ops, cells.time, cells.kops, width, printable(trace->name), cells.bound,
                cells.ratio);
    }
    struct cells total = total_cells(&units, score);
    const char *counts = lab->rules.course.look == LOOK_CMU_2011
                             ? format("%2u", score->space_traces)
                             : format("%2u %2u", score->space_traces, score->speed_traces);
    fprintf(out, "%-7s %7s %9s %10s", counts, total.util, total.ops, total.time);
    fputs(lab->rules.course.mean == MEAN_OF_TOTALS ? format(" %8s\n", total.kops) : "\n", out);
}

static void print_cs107(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        const struct result *result = &allocator->results[i];
        fprintf(out, "Evaluating allocator on %s...", printable(trace->name));
        if (result->valid)
            fprintf(out,
                    "successfully serviced %u requests. (payload/segment = %" PRIu64 "/%" PRIu64
                    ")\n",
                    trace->op_count, trace->peak_payload, result->heap_size);
        else
            fputs("failed.\n", out);
    }
}

void print_table(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    enum look look = lab->rules.course.look;
    (look == LOOK_CLASSIC ? print_classic
     : look == LOOK_CS107 ? print_cs107
                          : print_cmu)(out, lab, allocator);
}

void print_tabbed_table(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    const struct score *score = &allocator->score;
    fputs("valid\tthru?\tutil?\tutil\tops\tmsecs\tKops/s\ttrace\n", out);
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        const struct result *result = &allocator->results[i];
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
