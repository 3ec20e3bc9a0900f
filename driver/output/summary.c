#include "driver/output/output.h"
#include "driver/output/template.h"

#include <math.h>

void print_for_score(FILE *out, const char *template, const struct trial *trial) {
    const struct score *score = &trial->score;
    struct range speed = speed_range_of(formula_in_force(&trial->rules), score);
    bool counts = !score->errors || trial->rules.course.whole_percents;
    const struct field fields[] = {
        {"util", NULL, counts ? 100 * score->utilization : 0},
        {"kops", NULL, counts ? score->kops : 0},
        {"util_share", NULL, ramp(score->utilization, formula_in_force(&trial->rules)->util)},
        {"speed_share", NULL, 100 * score->speed_share},
        {"running_points", NULL, score->points.running},
        {"util_points", NULL, score->points.util},
        {"speed_points", NULL, score->points.speed},
        {"index", NULL, score->points.index},
        {"final_util_points", NULL, score->final.util},
        {"final_speed_points", NULL, score->final.speed},
        {"final_index", NULL, score->final.index},
        {"checkpoint_util_points", NULL, score->checkpoint.util},
        {"checkpoint_speed_points", NULL, score->checkpoint.speed},
        {"checkpoint_index", NULL, score->checkpoint.index},
        {"score", NULL, score->mark},
        {"score_of_60", NULL, 0.6 * score->mark},
        {"negated_deduction", NULL, 0 - score->deduction},
        {"correct", NULL, score->correct},
        {"valid_of_50", NULL, 50.0 * score->correct / (score->correct + score->errors)},
        {"reaches_40", NULL, score->points.index >= 40 ? 100 : 0},
        {"min_kops", NULL, speed.low},
        {"max_kops", NULL, speed.high},
        {"reference_kops", NULL, reference_kops(formula_in_force(&trial->rules), score)},
        {0}};
    print_template(out, template, fields);
}

/* The course's own driver goes by the clock, so its index differs from machine to machine. */
static void print_index_by_clock(FILE *out, const struct trial *trial) {
    struct rules rules = trial->rules;
    rules.speed_by = BY_CLOCK;
    struct score clocked = compute_score(&rules, &trial->suite, trial->results, 0);
    if (!trial->settings->is_confined &&
        round(clocked.points.index) != round(trial->score.points.index))
        fprintf(out,
                "By this machine's clock, as the course's own driver goes, the index would be %.0f "
                "(--speed-by clock)\n",
                clocked.points.index);
}

void print_speed(FILE *out, const struct trial *trial) {
    const struct score *score = &trial->score;
    if (score->errors || !isfinite(score->vs_libc))
        return;
    fprintf(out, "Utilization %s (bound %s); speed vs libc %s (geometric mean)\n",
            percent(score->utilization, 1), percent(score->bound, 1),
            ratio_text(score->vs_libc, score->spread));
    if (trial->rules.speed_by == BY_LIBC)
        fprintf(
            out,
            "Speed is scored as %.0f Kops/s: the ratio to libc, with libc taken as %d ns an op\n",
            score->kops, NOMINAL_LIBC_NS);
    if (trial->rules.speed_by == BY_ACCESSES)
        fprintf(out,
                "Speed is scored as %.0f Kops/s: 1 ns for each call and each access to the heap\n",
                score->kops);
    if (is_noisy(score->spread))
        fputs("The timing is noisy, even after more rounds. A larger --time may steady it.\n", out);
    print_index_by_clock(out, trial);
}

void print_formula(FILE *out, const struct trial *trial) {
    const struct score *score = &trial->score;
    const struct formula *formula = formula_in_force(&trial->rules);
    struct range speed = speed_range_of(formula, score);
    /* The other shapes have their formula in the course's own summary. */
    if (score->errors || isnan(score->utilization) || trial->rules.course.shape != SUM_OF_RAMPS ||
        formula->running_weight > 0)
        return;
    if (formula->util_floor > 0)
        fprintf(out, "There are no points below %g%% utilization%s.\n", 100 * formula->util_floor,
                formula->speed_floor > 0
                    ? format(" or %g times the reference's speed", formula->speed_floor)
                    : "");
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

void print_summary(FILE *out, const struct trial *trial) {
    const struct course *course = &trial->rules.course;
    const struct score *score = &trial->score;
    bool at_checkpoint = trial->rules.at_checkpoint && course->checkpoint_summary;
    if (score->errors)
        fprintf(out, "Terminated with %u errors\n", score->errors);
    else if (isnan(score->utilization))
        fprintf(out, "%s has no perf index: it does not use the simulated heap\n",
                trial->allocator.name);
    else
        print_for_score(out, at_checkpoint ? course->checkpoint_summary : course->summary, trial);
    if (course->last_line)
        print_for_score(out, course->last_line, trial);
}
