/* From the results on each trace to a mark. */
#ifndef DRIVER_SCORE_SCORE_H
#define DRIVER_SCORE_SCORE_H

#include "driver/score/result.h"
#include "driver/score/rules.h"
#include "driver/trace/suite.h"

struct points {
    double util, speed, index, running;
};

/* A figure that does not exist is NAN. */
struct score {
    unsigned errors, correct;
    unsigned space_traces, speed_traces;
    double utilization, bound, running_utilization;
    double ops, seconds; /* in all, as measured */
    double vs_libc, spread;
    double kops, libc_kops; /* as scored */
    double speed_share; /* the geometric mean, over traces, of the share of full marks for speed */
    struct points points; /* by the formula in force, which is one of the next two */
    struct points final, checkpoint;
    double deduction, mark;
};

struct score compute_score(const struct rules *rules, const struct suite *suite,
                           const struct result *results, uint64_t global_bytes);

/* A share from 0 to 1, and 0 for a figure that does not exist. */
double ramp(double value, struct range range);

/* A formula's reference speed and its range of speed, in Kops/s. */
double reference_kops(const struct formula *formula, const struct score *score);
struct range speed_range_of(const struct formula *formula, const struct score *score);

/* Whether the rounds still disagreed after the extra ones. */
static inline bool is_noisy(double spread) {
    return spread > 0.10;
}

/* What reaching the bound on one trace would add to the mean utilization, in percentage points. */
double points_lost(const struct score *score, const struct trace *trace,
                   const struct result *result);

#endif
