#include "driver/base/quote.h"
#include "driver/explain/cost.h"
#include "driver/output/output.h"
#include "driver/report/report.h"

#include <inttypes.h>
#include <math.h>

static void write_table(const struct report *report) {
    const struct lab *lab = report->lab;
    FILE *page = report->page;
    fprintf(page,
            "<p>%s under the %s rules. Utilization is peak payload over heap size; the bound is "
            "what alignment alone allows.</p>\n"
            "<table>\n<tr><th>allocator<th>utilization<th>bound<th>speed vs "
            "libc<th>Kops/s<th>score<th>alignment<th>bits\n",
            counted(lab->suite.count, "trace"), lab->trials->rules.course.name);
    for (const struct trial *a = lab->trials; a < lab->trials + lab->count; a++) {
        const struct score *score = &a->score;
        fprintf(page, "<tr><td>%s", quote_html(a->allocator.name));
        if (score->errors)
            fprintf(page, "<td colspan=\"5\" class=\"fault\">fails %s",
                    counted(score->errors, "trace"));
        else
            fprintf(page, "<td>%s<td>%s<td>%s<td>%s<td>%s", percent(score->utilization, 1),
                    percent(score->bound, 1), ratio_text(score->vs_libc, score->spread),
                    figure(score->kops, 0, "", "-"),
                    isnan(score->utilization) ? "n/a" : figure(score->mark, 1, "", "-"));
        fprintf(page, "<td>%s<td>%u\n",
                a->allocator.recipe.source ? format("%u", a->rules.alignment) : "its own",
                a->allocator.recipe.bits);
    }
    fputs("</table>\n", page);
    if (about_thresholds(lab->trials))
        fprintf(page, "<p>Note: %s.</p>\n", quote_html(about_thresholds(lab->trials)));
}

/* ---- A figure for each trace and allocator ---- */

typedef double figure_fn(const struct trial *trial, const struct trace *trace,
                         const struct result *result);

static double utilization_of(const struct trial *trial, const struct trace *trace,
                             const struct result *result) {
    (void)trial, (void)trace;
    return 100 * result->utilization;
}

static double speed_of(const struct trial *trial, const struct trace *trace,
                       const struct result *result) {
    (void)trial;
    return trace->op_count / result->seconds / 1000;
}

static double loss_of(const struct trial *trial, const struct trace *trace,
                      const struct result *result) {
    return isnan(result->utilization) ? NAN : points_lost(&trial->score, trace, result);
}

/* The second column is a mark to compare with: the bound, or libc's speed. */
static double mark_for(figure_fn *value_of, const struct lab *lab, size_t index) {
    for (const struct trial *a = lab->trials; a < lab->trials + lab->count; a++)
        if (a->results[index].valid && value_of != loss_of)
            return value_of == speed_of
                       ? lab->suite.traces[index].op_count / a->results[index].libc_seconds / 1000
                       : 100 * a->results[index].bound;
    return NAN;
}

/* The allocators that have any such figure, as a gnuplot list of their numbers. */
static const char *allocators_with(figure_fn *value_of, const struct lab *lab) {
    const char *numbers = "";
    for (size_t a = 0; a < lab->count; a++) {
        bool any = false;
        for (size_t i = 0; i < lab->suite.count; i++)
            any |= isfinite(value_of(&lab->trials[a], &lab->suite.traces[i],
                                     &lab->trials[a].results[i])) != 0;
        if (any)
            numbers = format("%s %zu", numbers, a + 1);
    }
    return numbers;
}

static void add_per_trace(const struct report *report, const char *stem, figure_fn *value_of,
                          const char *caption) {
    const struct lab *lab = report->lab;
    struct text text;
    FILE *data = data_open(
        &text, "trace number, the mark to compare with, then a column for each allocator");
    for (size_t i = 0; i < lab->suite.count; i++) {
        fprintf(data, "%zu\t%s", i + 1, data_number(mark_for(value_of, lab, i)));
        for (const struct trial *a = lab->trials; a < lab->trials + lab->count; a++)
            fprintf(data, "\t%s", data_number(value_of(a, &lab->suite.traces[i], &a->results[i])));
        fputc('\n', data);
    }
    data_close(report, stem, &text);
    const char *shown = allocators_with(value_of, lab);
    if (*shown)
        add_picture(report,
                    (struct picture){stem, stem, format("shown = '%s'", shown), caption, false});
}

/* ---- The frontier ---- */

static bool has_standing(const struct trial *trial) {
    return !trial->score.errors && isfinite(trial->score.utilization) &&
           isfinite(trial->score.vs_libc);
}

static bool is_on_frontier(const struct lab *lab, const struct trial *trial) {
    for (const struct trial *other = lab->trials; other < lab->trials + lab->count; other++)
        if (has_standing(other) && other->score.utilization >= trial->score.utilization &&
            other->score.vs_libc > trial->score.vs_libc)
            return false;
    return true;
}

static void add_frontier(const struct report *report) {
    const struct lab *lab = report->lab;
    const char *shown = "";
    struct text text;
    FILE *data = data_open(
        &text,
        "allocator number, speed over libc's, utilization in %, 1 if on the frontier, bound in %");
    for (size_t i = 0; i < lab->count; i++) {
        const struct trial *a = &lab->trials[i];
        if (!has_standing(a))
            continue;
        fprintf(data, "%zu\t%s\t%s\t%d\t%s\n", i + 1, data_number(a->score.vs_libc),
                data_number(100 * a->score.utilization), is_on_frontier(lab, a),
                data_number(100 * a->score.bound));
        shown = format("%s %zu", shown, i + 1);
    }
    data_close(report, "frontier", &text);
    if (*shown)
        add_picture(report, (struct picture){"frontier", "frontier", format("shown = '%s'", shown),
                                             "Utilization against speed. Nothing here beats an "
                                             "allocator on the frontier in both.",
                                             false});
}

static void add_overhead(const struct report *report) {
    const struct lab *lab = report->lab;
    const char *shown = "";
    struct text text;
    FILE *data = data_open(&text, "allocator number, request in bytes, bytes that it occupies");
    for (size_t i = 0; i < lab->count; i++) {
        if (lab->trials[i].score.errors)
            continue;
        struct costs costs = measure_costs(&lab->trials[i]);
        for (const struct cost_step *step = costs.steps; step < costs.steps + costs.count; step++)
            for (uint32_t size = step->first; size <= step->last; size++)
                fprintf(data, "%zu\t%u\t%" PRIu64 "\n", i + 1, size, step->cost);
        if (costs.count)
            shown = format("%s %zu", shown, i + 1);
    }
    data_close(report, "overhead", &text);
    if (*shown)
        add_picture(
            report,
            (struct picture){
                "overhead", "overhead", format("shown = '%s'", shown),
                "What a request occupies. The height above the diagonal goes to tags and rounding.",
                false});
}

/* ---- What to change first ---- */

size_t costliest_trace(const struct lab *lab) {
    const struct trial *trial = lab->trials;
    size_t worst = 0;
    double most = -1;
    for (size_t i = 0; i < lab->suite.count; i++) {
        double loss = trial->results[i].valid
                          ? loss_of(trial, &lab->suite.traces[i], &trial->results[i])
                          : INFINITY;
        worst = loss > most ? i : worst;
        most = loss > most ? loss : most;
    }
    return worst;
}

static void write_first_change(const struct report *report, struct strings advice) {
    const struct trial *trial = report->lab->trials;
    size_t index = costliest_trace(report->lab);
    const struct trace *trace = &trial->suite.traces[index];
    const struct result *result = &trial->results[index];
    if (result->valid && !result->heap_size)
        return;
    fprintf(report->page, "<h2>What to change first in %s</h2>\n",
            quote_html(trial->allocator.name));
    if (!result->valid) {
        fprintf(report->page,
                "<p class=\"fault\">%s</p>\n<p>To find the cause: <code>%s</code></p>\n",
                quote_html(failure_text(trace, &result->fault)),
                quote_html(debug_command(trial, trace)));
        return;
    }
    fprintf(report->page,
            "<p><a href=\"#t%zu\">%s</a> costs most: its utilization is %s of a possible %s.</p>\n",
            index + 1, quote_html(trace->name), percent(result->utilization, 1),
            percent(result->bound, 1));
    write_advice(report, advice);
}

void report_overview(const struct report *report, struct strings advice) {
    write_table(report);
    write_first_change(report, advice);
    add_per_trace(
        report, "points-lost", loss_of,
        "What reaching the bound on each trace would add to the mean. Work on the longest first.");
    fputs(
        "<h2>More</h2>\n<details><summary>All traces: utilization, speed and overhead</summary>\n",
        report->page);
    add_per_trace(report, "utilization", utilization_of,
                  "Utilization on each trace, against the bound that no allocator can pass.");
    add_per_trace(report, "throughput", speed_of,
                  "Throughput on each trace, against libc's in the same run.");
    add_frontier(report);
    add_overhead(report);
    fputs("</details>\n", report->page);
}
