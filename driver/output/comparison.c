/* A row for each trace and a column for each trial, a few at a time so that lines stay short.
 */
#include "driver/output/output.h"

#include <math.h>
#include <string.h>

enum { COLUMNS_AT_ONCE = 4, CELL_WIDTH = 15 };

int trace_name_width(const struct suite *suite) {
    size_t width = strlen("Perf index");
    for (size_t i = 0; i < suite->count; i++)
        width = strlen(suite->traces[i].name) > width ? strlen(suite->traces[i].name) : width;
    return (int)width;
}

static void print_cell(const struct trial *trial, const char *text) {
    int width = (int)strlen(trial->allocator.name);
    printf("  %*s", width > CELL_WIDTH ? width : CELL_WIDTH, text);
}

static void print_figures(const struct trial *trial, bool valid, double utilization, double ratio) {
    print_cell(trial, valid ? format("%s %8s", percent(utilization, 1), ratio_text(ratio, NAN))
                            : "failed");
}

static void print_totals(const struct trial *first, const struct trial *end, int width) {
    printf("%-*s %6s", width, "Mean", percent(first->score.bound, 1));
    for (const struct trial *a = first; a < end; a++)
        print_figures(a, !a->score.errors, a->score.utilization, a->score.vs_libc);
    printf("\n%-*s %6s", width, "Spread", "");
    for (const struct trial *a = first; a < end; a++)
        print_cell(a, a->score.errors || isnan(a->score.spread) ? "-"
                      : is_noisy(a->score.spread)               ? "noisy"
                                                  : format("+-%s", percent(a->score.spread, 0)));
    printf("\n%-*s %6s", width, "Kops", "");
    for (const struct trial *a = first; a < end; a++)
        print_cell(a, a->score.errors ? "-" : figure(a->score.kops, 0, "", "-"));
    printf("\n%-*s %6s", width, "Perf index", "");
    for (const struct trial *a = first; a < end; a++)
        print_cell(a, isnan(a->score.utilization) && !a->score.errors
                          ? "n/a"
                          : figure(a->score.mark, 1, "", "-"));
    putchar('\n');
}

static void print_columns(const struct lab *lab, const struct trial *first,
                          const struct trial *end) {
    int width = trace_name_width(&lab->suite);
    printf("\n%-*s %6s", width, "", "");
    for (const struct trial *a = first; a < end; a++)
        print_cell(a, printable(a->allocator.name));
    printf("\n%-*s %6s", width, "trace", "bound");
    for (const struct trial *a = first; a < end; a++)
        print_cell(a, "util  vs libc");
    putchar('\n');
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        printf("%-*s %6s", width, printable(trace->name), percent(first->results[i].bound, 1));
        for (const struct trial *a = first; a < end; a++)
            print_figures(a, a->results[i].valid, a->results[i].utilization,
                          result_vs_libc(&a->results[i]));
        puts(trace->scores_space || trace->scores_speed ? "" : "  (not scored)");
    }
    print_totals(first, end, width);
}

static void print_footprint_columns(const struct lab *lab, const struct trial *first,
                                    const struct trial *end) {
    int width = trace_name_width(&lab->suite);
    printf("\n%-*s %9s", width, "Footprint", "payload");
    for (const struct trial *a = first; a < end; a++)
        print_cell(a, printable(a->allocator.name));
    for (size_t i = 0; i < lab->suite.count; i++) {
        printf("\n%-*s %9s", width, printable(lab->suite.traces[i].name),
               human_bytes(lab->suite.traces[i].peak_payload));
        for (const struct trial *a = first; a < end; a++)
            print_cell(a, a->results[i].footprint ? human_bytes(a->results[i].footprint) : "-");
    }
    printf("\n%-*s", width + 10, "Payload/footprint");
    for (const struct trial *a = first; a < end; a++) {
        double sum = 0, count = 0;
        for (size_t i = 0; i < lab->suite.count; i++) {
            bool counts = a->results[i].footprint && lab->suite.traces[i].scores_space;
            sum += counts ? fmin(1, (double)lab->suite.traces[i].peak_payload /
                                        (double)a->results[i].footprint)
                          : 0;
            count += counts;
        }
        print_cell(a, percent(sum / count, 1));
    }
    putchar('\n');
}

static void print_in_groups(const struct lab *lab,
                            void (*print)(const struct lab *, const struct trial *,
                                          const struct trial *)) {
    for (size_t i = 0; i < lab->count; i += COLUMNS_AT_ONCE)
        print(lab, lab->trials + i,
              lab->trials + (i + COLUMNS_AT_ONCE < lab->count ? i + COLUMNS_AT_ONCE : lab->count));
}

void print_footprints(const struct lab *lab) {
    bool any_foreign = false;
    for (size_t i = 0; i < lab->count; i++)
        any_foreign |= lab->trials[i].allocator.facts.is_foreign != 0;
    if (!any_foreign)
        return;
    print_in_groups(lab, print_footprint_columns);
    puts("The footprint is the most memory that was touched, in whole pages. Utilization is over "
         "the heap's\n"
         "size, touched or not, which only an allocator on the simulated heap has.");
}

void print_comparison(const struct lab *lab) {
    print_in_groups(lab, print_columns);
}
