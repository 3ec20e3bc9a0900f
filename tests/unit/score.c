/* Each course's lines for made-up results. The expected figures were worked out by hand, as shown.
 *
 *   trace 1:  1,000,000 ops in 0.2 s (5,000 Kops/s), utilization 0.655, libc 0.05 s
 *   trace 2:  3,000,000 ops in 0.2 s (15,000 Kops/s), utilization 0.785, libc 0.06 s
 *   trace 3:  of weight 0, and far worse
 *
 * So U = 0.72. Total ops over total time is 10,000 Kops/s, and the harmonic mean is 7,500. For libc
 * those are 36,364 and 28,571, and the reference is 0.4 times that: 14,545 and 11,429. */
#include "driver/output/output.h"
#include "tests/unit/unit.h"

static const struct example {
    const char *course;
    bool at_checkpoint;
    uint64_t global_bytes;
    double slowdown, mark;
    const char *line;
} EXAMPLES[] = {
    /* 60 * .72 = 43.2, and 10,000 is above 600 */
    {"classic", false, 0, 1, 83.2, "Perf index = 43 (util) + 40 (thru) = 83/100\n"},
    /* 100 times slower: 40 * 100 / 600 = 6.67 */
    {"classic", false, 0, 100, 49.867, "Perf index = 43 (util) + 7 (thru) = 50/100\n"},
    /* 63 * .12 / .33 = 22.91; 37 * 10,000 / 25,000 = 14.8 */
    {"cmu2011", false, 0, 1, 37.709, "Perf index = 23 (util) + 15 (thru) = 38/100\n"},
    /* 61 * .12 / .31 = 23.61; 39 * 7,000 / 10,750 = 25.40 */
    {"cmu2012", false, 0, 1, 49.008, "Perf index = 24 (util) & 25 (thru) = 49/100\n"},
    /* 60 * .02 / .2 = 6; 40 * 6,000 / 10,000 = 24; under 50, the mark is 0 */
    {"pku", false, 0, 1, 0, "Perf index = 6 (util) & 24 (thru) = 30/100\n"},
    {"pku", true, 0, 0.5, 0, "= 46/100\nCheckpoint score = 100.000000\n"},
    /* 60 * .17 / .19 = 53.68; 7,500 / 11,429 = .65625, and 40 * .15625 / .4 = 15.625 */
    {"cmu2016", false, 128, 1, 69.309, "Perf index = 53.7 (util) + 15.6 (thru) = 69.3/100\n"},
    /* 17 bytes over the limit cost 2.125 points */
    {"cmu2016", false, 145, 1, 67.184, "Average throughput (Kops/sec) = 7500.\n"},
    /* 20 * 1; 80 * .55625 / .7 = 63.57 */
    {"cmu2016", true, 0, 1, 83.571,
     "Checkpoint Perf index = 20.0 (util) + 63.6 (thru) = 83.6/100\n"},
    /* 60 * .22 / .24 = 55; 10,000 / 14,545 = .6875, and 40 * .3875 / .6 = 25.83 */
    {"psu", false, 0, 1, 80.833,
     "Score: Checkpoint 1: 50 / 50, Checkpoint 2: 100 / 100, Final: 81 / 100\n"},
    /* Below the floor of 0.01 R, which is 145 Kops/s, utilization earns nothing either. */
    {"psu", false, 0, 100, 0, "Final: 0 / 100\n"},
    /* 40 * .72 = 28.8; 60 * 10,000 / 58,500 = 10.26 */
    {"rice", false, 0, 1, 39.056, "= 39/100\n"},
    /* 60 * .11 / .24 = 27.5; 40 * 20,000 / 40,000 = 20; that is under the offset */
    {"caltech", false, 0, 0.5, 0, "Score = 0/60\n"},
    /* 27.5 + 40 = 67.5, and 7.5 of the 40 above the offset is 18.75% */
    {"caltech", false, 0, 0.25, 18.75, "Score = 11/60\n"},
    /* The first trace counts three times: U = .6875, T = 6,000, and (.0875 / .4)^2 * 60 = 2.871 */
    {"ucla", false, 0, 1, 2.871,
     "Score = (0.219 [scaled util])^2 * (6000.000 [avg Kops]) / 100 = 3/100\n"},
    /* U = sqrt(.655 * .785) = .71706; 5,000 / 22,000 and 15,000 / 55,000 give .24896; sqrt of their
       product */
    {"mit", false, 0, 1, 42.252, "GeometricMean(71.70"},
    /* 65 and 78 whole percent, whose mean is cut to 71 */
    {"cs107", false, 0, 1, 71, "Utilization averaged 71%\n"},
};

static bool scores_as(const struct example *example) {
    struct trace traces[] = {
        {.scores_space = true, .scores_speed = true, .multiplicity = 3, .op_count = 1000000},
        {.scores_space = true, .scores_speed = true, .multiplicity = 1, .op_count = 3000000},
        {.op_count = 10}};
    struct result results[] = {
        {.valid = true,
         .utilization = 0.655,
         .seconds = 0.2 * example->slowdown,
         .libc_seconds = 0.05},
        {.valid = true,
         .utilization = 0.785,
         .seconds = 0.2 * example->slowdown,
         .libc_seconds = 0.06},
        {.valid = true, .utilization = 0.01, .seconds = 100, .libc_seconds = 1}};
    struct trial trial = {
        .rules = {*find_course(example->course), BY_CLOCK, example->at_checkpoint}};
    trial.score =
        compute_score(&trial.rules, &(struct suite){traces, 3, 3}, results, example->global_bytes);
    struct text text;
    print_summary(text_open(&text), &trial);
    double error = trial.score.mark - example->mark;
    return strstr(text_close(&text), example->line) && error < 0.002 && error > -0.002;
}

/* libc runs at 4 and 3.333 times the speed, so at 20 ns an op the allocator takes 80 and 66.67.
 * Over 1 and 3 million ops, that is 70 ns, or 14,286 Kops/s, whatever the clock says. */
static void check_speed_by_libc(void) {
    struct trace traces[] = {{.scores_speed = true, .op_count = 1000000},
                             {.scores_speed = true, .op_count = 3000000}};
    struct result results[] = {{.valid = true, .seconds = 2, .libc_seconds = 0.5, .spread = NAN},
                               {.valid = true, .seconds = 2, .libc_seconds = 0.6, .spread = 0.02}};
    struct rules rules = {*find_course("classic"), BY_LIBC, false};
    struct score score = compute_score(&rules, &(struct suite){traces, 2, 2}, results, 0);
    check(fabs(score.kops - 14285.7) < 0.1, "score: speed relative to libc");
    check(fabs(score.vs_libc - 0.27386) < 1e-5, "score: the geometric mean of 0.25 and 0.3");
    check(score.spread == 0.02, "score: a trace without a spread does not lower the mean");
    results[0].spread = 0.04;
    score = compute_score(&rules, &(struct suite){traces, 2, 2}, results, 0);
    check(fabs(score.spread - 0.03) < 1e-9,
          "score: the spread of a suite is the mean of its traces'");
}

static void check_rounds(void) {
    struct rounds rounds = {0};
    add_round(&rounds, 150);
    check(same(ratio_text(2, spread_of(&rounds)), "2.00x"), "rounds: one round has no spread");
    add_round(&rounds, 100);
    check(same(ratio_text(2, spread_of(&rounds)), "2.00x noisy"),
          "rounds: two that disagree are noisy");
    add_round(&rounds, 104);
    add_round(&rounds, 900);
    add_round(&rounds, 101);
    check(best_seconds(&rounds) == 100e-9, "rounds: the fastest is the estimate");
    check(same(ratio_text(2, spread_of(&rounds)), "2.00x +- 4%"),
          "rounds: slow ones do not widen the spread");
}

int main(void) {
    check_speed_by_libc();
    check_rounds();
    for (size_t i = 0; i < sizeof EXAMPLES / sizeof *EXAMPLES; i++)
        check(scores_as(&EXAMPLES[i]), format("score: example %zu, %s", i + 1, EXAMPLES[i].course));
    return 0;
}
