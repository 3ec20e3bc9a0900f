#include "driver/output/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The figures that a course's lines can name. */
static double figure_named(const struct lab *lab, const struct score *score, const char *name) {
    struct range speed = speed_range_of(formula_in_force(&lab->rules), score);
    bool counts = !score->errors || lab->rules.course.whole_percents;
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"util", counts ? 100 * score->utilization : 0},
        {"kops", counts ? score->kops : 0},
        {"util_points", score->points.util},
        {"speed_points", score->points.speed},
        {"index", score->points.index},
        {"final_util_points", score->final.util},
        {"final_speed_points", score->final.speed},
        {"final_index", score->final.index},
        {"checkpoint_util_points", score->checkpoint.util},
        {"checkpoint_speed_points", score->checkpoint.speed},
        {"checkpoint_index", score->checkpoint.index},
        {"score", score->mark},
        {"negated_deduction", 0 - score->deduction},
        {"correct", score->correct},
        {"valid_of_50", 50.0 * score->correct / (score->correct + score->errors)},
        {"reaches_40", score->points.index >= 40 ? 100 : 0},
        {"min_kops", speed.low},
        {"max_kops", speed.high},
        {"reference_kops", reference_kops(formula_in_force(&lab->rules), score)},
    };
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        if (same(figures[i].name, name))
            return isfinite(figures[i].value) ? figures[i].value : 0;
    abort(); /* a slip in the table of courses */
}

static void print_template(FILE *out, const char *template, const struct lab *lab,
                           const struct score *score) {
    for (const char *at = template; *at; at++) {
        size_t length = *at == '{' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_0123456789") : 0;
        if (length == 0) {
            fputc(*at, out);
            continue;
        }
        double value = figure_named(lab, score, format("%.*s", (int)length, at + 1));
        at += 1 + length;
        fprintf(out, "%.*f", *at == '.' ? at[1] - '0' : 0,
                *at == '^' ? fabs(ceil(value - 1e-9)) : value);
        at += strcspn(at, "}");
    }
}

/* The course's own driver goes by the clock, so its index differs from machine to machine. */
static void print_index_by_clock(FILE *out, const struct lab *lab,
                                 const struct allocator *allocator) {
    struct rules rules = lab->rules;
    rules.speed_by = BY_CLOCK;
    struct score clocked = compute_score(&rules, &lab->suite, allocator->results, 0);
    if (!lab->is_confined && round(clocked.points.index) != round(allocator->score.points.index))
        fprintf(out,
                "By this machine's clock, as the course's own driver goes, the index would be %.0f "
                "(--speed-by clock)\n",
                clocked.points.index);
}

void print_speed(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    const struct score *score = &allocator->score;
    if (score->errors || !isfinite(score->vs_libc))
        return;
    fprintf(out, "Utilization %s (bound %s); speed vs libc %s (geometric mean)\n",
            percent(score->utilization, 1), percent(score->bound, 1),
            ratio_text(score->vs_libc, score->spread));
    if (lab->rules.speed_by == BY_LIBC)
        fprintf(
            out,
            "Speed is scored as %.0f Kops/s: the ratio to libc, with libc taken as %d ns an op\n",
            score->kops, NOMINAL_LIBC_NS);
    if (lab->rules.speed_by == BY_ACCESSES)
        fprintf(out,
                "Speed is scored as %.0f Kops/s: 1 ns for each call and each access to the heap\n",
                score->kops);
    if (is_noisy(score->spread))
        fputs("The timing is noisy, even after more rounds. A larger --time may steady it.\n", out);
    print_index_by_clock(out, lab, allocator);
}

void print_formula(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    const struct score *score = &allocator->score;
    const struct formula *formula = formula_in_force(&lab->rules);
    struct range speed = speed_range_of(formula, score);
    if (score->errors || isnan(score->utilization))
        return;
    fprintf(out, "Formula: %g * ramp(utilization %.1f%%, from %g%% to %g%%)",
            100 * formula->util_weight, 100 * score->utilization, 100 * formula->util.low,
            100 * formula->util.high);
    if (formula->util_weight < 1)
        fprintf(out, "\n       + %g * ramp(%.0f Kops/s, from %.0f to %.0f)",
                100 * (1 - formula->util_weight), score->kops, speed.low, speed.high);
    fprintf(out,
            " = %.1f + %.1f = %.1f\n  where ramp(x, from lo to hi) = (x - lo) / (hi - lo), kept "
            "between 0 and 1\n",
            score->points.util, score->points.speed, score->points.index);
    if (formula->speed.is_relative)
        fprintf(out, "  and speed runs from %g to %g times the reference, which is %s%.0f Kops/s\n",
                formula->speed.low, formula->speed.high,
                formula->reference.is_relative
                    ? format("%g times libc in this run: ", formula->reference.value)
                    : "",
                reference_kops(formula, score));
}

void print_summary(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    const struct course *course = &lab->rules.course;
    const struct score *score = &allocator->score;
    bool at_checkpoint = lab->rules.at_checkpoint && course->checkpoint_summary;
    if (score->errors)
        fprintf(out, "Terminated with %u errors\n", score->errors);
    else if (isnan(score->utilization))
        fprintf(out, "%s has no perf index: it does not use the simulated heap\n", allocator->name);
    else
        print_template(out, at_checkpoint ? course->checkpoint_summary : course->summary, lab,
                       score);
    if (course->last_line)
        print_template(out, course->last_line, lab, score);
}

void print_grader_lines(const struct lab *lab, const struct allocator *allocator) {
    if (lab->options->autolab)
        print_template(stdout, lab->rules.course.autolab, lab, &allocator->score);
    if (lab->options->grader_lines)
        print_template(stdout, "correct:{correct}\nperfidx:{index}\n", lab, &allocator->score);
    if (lab->options->for_autolab) /* the older courses' own lines are not JSON */
        print_template(stdout, find_course("classic")->autolab, lab, &allocator->score);
}
