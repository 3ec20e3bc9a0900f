#include "driver/score/score.h"

#include <math.h>

enum { BYTES_PER_POINT = 8, MAX_DEDUCTION = 20 };

static double times_counted(const struct course *course, const struct trace *trace) {
    return course->weights == WEIGHTS_MULTIPLY ? (double)trace->multiplicity : 1;
}

static void average_space(struct score *score, const struct course *course,
                          const struct suite *suite, const struct result *results) {
    double utilization = 0, bound = 0, weights = 0;
    bool is_geometric = course->shape == GEOMETRIC_MEANS;
    for (size_t i = 0; i < suite->count; i++) {
        if (!suite->traces[i].scores_space || !results[i].valid)
            continue;
        double share = results[i].utilization, weight = times_counted(course, &suite->traces[i]);
        share = course->whole_percents ? floor(100 * share + 1e-9) / 100 : share;
        utilization += weight * (is_geometric ? log(share) : share);
        bound += weight * results[i].bound;
        score->running_utilization += weight * results[i].running_utilization;
        weights += weight;
        score->space_traces++;
    }
    score->utilization = is_geometric ? exp(utilization / weights) : utilization / weights;
    score->bound = bound / weights;
    score->running_utilization /= weights;
    if (course->whole_percents)
        score->utilization = floor(100 * score->utilization + 1e-9) / 100;
}

struct per_op {
    double own, libc; /* seconds */
};

static struct per_op scored_time(enum speed_by speed_by, const struct trace *trace,
                                 const struct result *result) {
    double ops = trace->op_count, nominal = NOMINAL_LIBC_NS * 1e-9;
    if (speed_by == BY_LIBC)
        return (struct per_op){nominal / result_vs_libc(result), nominal};
    if (speed_by == BY_ACCESSES)
        return (struct per_op){(1 + (double)result->accesses / ops) * 1e-9, nominal};
    return (struct per_op){result->seconds / ops, result->libc_seconds / ops};
}

/* Total ops over total time weighs each trace by its length; the harmonic mean weighs all alike. */
static void average_speed(struct score *score, const struct rules *rules, const struct suite *suite,
                          const struct result *results) {
    const struct formula *formula = &rules->course.formula;
    struct per_op sum = {0, 0};
    double weights = 0, log_ratio = 0, log_share = 0, spread = 0, spreads = 0;
    for (size_t i = 0; i < suite->count; i++) {
        const struct trace *trace = &suite->traces[i];
        if (!trace->scores_speed || !results[i].valid)
            continue;
        double weight = rules->course.mean == MEAN_HARMONIC ? times_counted(&rules->course, trace)
                                                            : trace->op_count;
        struct per_op time = scored_time(rules->speed_by, trace, &results[i]);
        sum = (struct per_op){sum.own + weight * time.own, sum.libc + weight * time.libc};
        double full_kops = fmin(formula->speed.high, formula->reference.value / time.libc / 1000);
        log_share += log(fmin(1, 1 / time.own / 1000 / full_kops));
        weights += weight;
        score->ops += trace->op_count;
        score->seconds += results[i].seconds;
        log_ratio += log(result_vs_libc(&results[i]));
        spread += isnan(results[i].spread) ? 0 : results[i].spread;
        spreads += !isnan(results[i].spread);
        score->speed_traces++;
    }
    double count = score->speed_traces ? (double)score->speed_traces : NAN;
    score->vs_libc = exp(log_ratio / count);
    score->speed_share = exp(log_share / count);
    score->spread = spreads > 0 ? spread / spreads : NAN;
    score->kops = weights / sum.own / 1000;
    score->libc_kops = weights / sum.libc / 1000;
}

double reference_kops(const struct formula *formula, const struct score *score) {
    return formula->reference.value * (formula->reference.is_relative ? score->libc_kops : 1);
}

struct range speed_range_of(const struct formula *formula, const struct score *score) {
    double unit = formula->speed.is_relative ? reference_kops(formula, score) : 1;
    return (struct range){true, formula->speed.low * unit, formula->speed.high * unit, false};
}

double ramp(double value, struct range range) {
    return fmin(1, fmax(0, (value - range.low) / (range.high - range.low)));
}

static bool is_below_floor(const struct formula *formula, const struct score *score) {
    double unit = formula->speed.is_relative ? reference_kops(formula, score) : 1;
    return score->utilization < formula->util_floor || score->kops < formula->speed_floor * unit;
}

static struct points apply(enum shape shape, const struct formula *formula,
                           const struct score *score) {
    if (score->errors || !formula->util.given || is_below_floor(formula, score))
        return (struct points){0, 0, 0};
    double weight = formula->util_weight, util = ramp(score->utilization, formula->util);
    if (shape == SQUARE_TIMES_SPEED)
        return (struct points){0, 0, fmax(0, util * util * score->kops / 100)};
    if (shape == GEOMETRIC_MEANS)
        return (struct points){
            0, 0, fmax(0, 100 * pow(util, weight) * pow(score->speed_share, 1 - weight))};
    double speed = 100 * (1 - weight - formula->running_weight) *
                   ramp(score->kops, speed_range_of(formula, score));
    double running = 100 * formula->running_weight * fmax(0, score->running_utilization);
    return (struct points){100 * weight * util, speed, 100 * weight * util + speed + running,
                           running};
}

static double deduction_for(const struct course *course, uint64_t global_bytes) {
    if (!course->deducts_for_globals || global_bytes <= course->globals_limit)
        return 0;
    return fmin(MAX_DEDUCTION, (double)(global_bytes - course->globals_limit) / BYTES_PER_POINT);
}

struct score compute_score(const struct rules *rules, const struct suite *suite,
                           const struct result *results, uint64_t global_bytes) {
    const struct course *course = &rules->course;
    struct score score = {0};
    for (size_t i = 0; i < suite->count; i++)
        score.correct += results[i].valid;
    score.errors = (unsigned)suite->count - score.correct;
    average_space(&score, course, suite, results);
    average_speed(&score, rules, suite, results);
    score.final = apply(course->shape, &course->formula, &score);
    score.checkpoint = apply(course->shape, &course->checkpoint, &score);
    score.points = apply(course->shape, formula_in_force(rules), &score);
    score.deduction = deduction_for(course, global_bytes);
    double above_offset = (score.points.index - course->offset) * 100 / (100 - course->offset);
    score.mark =
        score.points.index < course->pass_mark ? 0 : fmax(0, above_offset - score.deduction);
    return score;
}

double points_lost(const struct score *score, const struct trace *trace,
                   const struct result *result) {
    if (!trace->scores_space || !result->valid || isnan(result->utilization))
        return 0;
    return 100 * (result->bound - result->utilization) / score->space_traces;
}
