#include "courses/course.h"

#define MIB ((uint64_t)1 << 20)

/* The courses' reference programs are not public. A typical solution that earns full marks runs at
 * this share of glibc's speed, so libc from the same run, slowed by this much, stands in for them.
 */
/* clang-format off */
#define FULL_MARKS_SPEED {0.4, true}
#define AUTOLAB_SCORE "{\"scores\": {\"Autograded Score\": "
#define AUTOLAB_LINE AUTOLAB_SCORE "{score.1}}, \"scoreboard\": [{index.1}, {negated_deduction}, {kops}, {util.1}]}\n"

/* Each table keeps its course's columns, in their order, so that scripts which split on blanks still
 * work. Ours come after them, and no width lets two columns touch. */
#define CHECKED "correctness check finished, by running tracefile \"{path}\".\n => "
#define OLD_CHECKS CHECKED "correct.\n", CHECKED "incorrect.\n"
#define CMU_HEADING(time, kops) "  valid    util       ops " time " " kops "  {name}   bound      vs libc\n"
#define CMU_ROW "{mark>2} {valid>4} {scored_util>7} {scored_ops>9} {scored_time>10} {scored_kops>8}  " \
                "{padded_name} {bound>7} {ratio>12}\n"
#define CMU_TOTAL "{space_traces>2} {speed_traces>2}   {util>7} {ops>9} {time>10}"
#define CMU_FAILURE "{ERROR} [trace {path}, line {line}]: "
#define NEW_CHECKS "ok: tracefile \"{path}\": mm malloc behaves correctly.\n", \
                   "FAIL: tracefile \"{path}\": mm malloc behaves incorrectly.\n"

static const struct look CLASSIC = {
    "trace  valid  util       ops       secs     Kops  bound      vs libc  name\n",
    "{number>2} {valid>9} {util>5} {ops>9} {time>10} {kops>8} {bound>6} {ratio>12}  {name}{weight}\n", NULL,
    "Total        {util>5} {ops>9} {time>10} {kops>8}\n",
    "{ERROR} [trace {number}, line {line}]: ", OLD_CHECKS, .is_terse = true};
static const struct look CMU_2011 = {
    CMU_HEADING("      secs", "    Kops"), CMU_ROW, NULL,
    "{space_traces>2}      {util>7} {ops>9} {time>10} {kops>8}\n", CMU_FAILURE, OLD_CHECKS};
static const struct look CMU_2012 = {
    CMU_HEADING("      secs", "    Kops"), CMU_ROW, NULL, CMU_TOTAL " {kops>8}\n", CMU_FAILURE, OLD_CHECKS};
static const struct look CMU_2016 = {
    CMU_HEADING("     msecs", "  Kops/s"), CMU_ROW, NULL, CMU_TOTAL "\n", CMU_FAILURE, NEW_CHECKS, 1, true};
static const struct look PENN_STATE = {
    CMU_HEADING("     msecs", "  Kops/s"), CMU_ROW, NULL, CMU_TOTAL " {kops>8}\n", CMU_FAILURE, NEW_CHECKS, 1, true};
static const struct look CS107 = {
    "", "Evaluating allocator on {name}...successfully serviced {ops} requests. (payload/segment = {peak}/{heap})\n",
    "Evaluating allocator on {name}...failed.\n", "", "{ALLOCATOR FAILURE} [{path}, line {line}]: ", OLD_CHECKS};
#define INDEX_LINE(joint) "Perf index = {util_points} (util) " joint " {speed_points} (thru) = {index}/100\n"
#define FINE_INDEX_LINE "Perf index = {util_points.1} (util) + {speed_points.1} (thru) = {index.1}/100\n"
#define TARGETS_LINE "Throughput targets: min={min_kops}, max={max_kops}, benchmark={reference_kops}\n"
#define AVERAGE_LINES "Average utilization = {util.1}%.\nAverage throughput (Kops/sec) = {kops}.\n"

/* The textbook's formula, with a course's own weight and cap on speed. */
#define TEXTBOOK(weight, kops) {weight, {true, 0, 1}, {true, 0, kops}}, &CLASSIC, INDEX_LINE("+"), AUTOLAB_LINE, .weights = WEIGHTS_IGNORED, TEXTBOOK_CHECKS
#define TEXTBOOK_CHECKS .payload_checks = {.fills_with_id = true, .only_at_realloc = true}
#define OLDER_CMU .realloc_zero_gives_null = true, .declarations = "void mm_checkheap(int);"
#define NEWER_CMU .realloc_zero_gives_null = true, .globals_limit = 128, .declarations = "bool mm_init();", .payload_checks = {2048}

const struct course COURSES[] = {
    {"classic", 8, 20 * MIB, TEXTBOOK(0.60, 600), .declarations = "team_t", .had_32_bits = true},

    {"cmu2011", 8, 100 * MIB, {0.63, {true, 0.60, 0.93}, {true, 0, 25000}},
     &CMU_2011, INDEX_LINE("+"), "correct:{correct}\nperfidx:{index}\n", OLDER_CMU},
    {"cmu2012", 8, 100 * MIB, {0.61, {true, 0.60, 0.91}, {true, 3000, 13750}},
     &CMU_2012, INDEX_LINE("&"), "\nAUTORESULT_STRING={correct}:{index}:{kops}:{util}\n", OLDER_CMU,
     .signs = {"MIN_SPEED", "MAX_HEAP", "!PERF_THRESHHOLD"}},
    {"pku", 8, 100 * MIB, {0.60, {true, 0.70, 0.90}, {true, 4000, 14000}},
     &CMU_2012, INDEX_LINE("&"), AUTOLAB_SCORE "{score}}, \"scoreboard\": [{score}, {index}, {kops}, {util}]}\n",
     INDEX_LINE("&") "Checkpoint score = {reaches_40.6}\n", OLDER_CMU, .pass_mark = 50,
     .signs = {"PERF_THRESHHOLD"}},
    {"cmu2016", 16, 100 * MIB, {0.60, {true, 0.55, 0.74}, {true, 0.5, 0.9, true}, FULL_MARKS_SPEED},
     &CMU_2016, TARGETS_LINE AVERAGE_LINES FINE_INDEX_LINE, AUTOLAB_LINE,
     TARGETS_LINE AVERAGE_LINES "Checkpoint " FINE_INDEX_LINE, NEWER_CMU,
     .checkpoint = {0.20, {true, 0.55, 0.58}, {true, 0.1, 0.8, true}, FULL_MARKS_SPEED},
     .mean = MEAN_HARMONIC, .deducts_for_globals = true, .has_giant_traces = true,
     .signs = {"MAX_DENSE_HEAP", "!MAX_THROUGHPUT"}},
    {"psu", 16, MIB * MIB, {0.60, {true, 0.50, 0.74}, {true, 0.3, 0.9, true}, FULL_MARKS_SPEED, 0.40, 0.01},
     &PENN_STATE,
     "Average utilization = {util.1}%. Average throughput = {kops} Kops/sec\n"
     "***Checkpoint 1 correctness index = {valid_of_50.1}/50.0***\n"
     "***Checkpoint 2 perf index = {checkpoint_util_points.1} (util) + {checkpoint_speed_points.1} (thru) = {checkpoint_index.1}/100.0***\n"
     "***Final perf index = {final_util_points.1} (util) + {final_speed_points.1} (thru) = {final_index.1}/100.0***\n",
     AUTOLAB_LINE, NULL,
     "Score: Checkpoint 1: {valid_of_50^} / 50, Checkpoint 2: {checkpoint_index^} / 100, Final: {final_index^} / 100\n",
     .checkpoint = {0.60, {true, 0.40, 0.59}, {true, 0, 0.05, true}, FULL_MARKS_SPEED, 0.30},
     .realloc_zero_gives_null = true, .globals_limit = 128, .declarations = "bool mm_init(); mm_sbrk",
     .payload_checks = {1024, 1024}, .signs = {"MAX_HEAP_SIZE"}},
    {"cs107", 8, 4096 * MIB, {1, {true, 0, 1}, {true, 0, 1}},
     &CS107, "", AUTOLAB_LINE, NULL, "Utilization averaged {util}%\n",
     .whole_percents = true, .calls_checker = true, .declarations = "myinit", .trace_folder = "samples",
     .payload_checks = {.fills_with_id = true}},

    {"brown", 8, 20 * MIB, TEXTBOOK(0.80, 600), .signs = {"BASE_TRACEFILES"}},
    {"caltech", 16, 100 * MIB, {0.60, {true, 0.61, 0.85}, {true, 0, 40000}},
     &CMU_2011, INDEX_LINE("+") "Score = {score_of_60}/60\n", AUTOLAB_LINE, .offset = 60, .realloc_zero_gives_null = true,
     .declarations = "bool mm_init(); void mm_checkheap(void);", .signs = {"MIN_SPEED", "!MAX_HEAP"}},
    {"mit", 8, 2048 * MIB + 8, {0.50, {true, 0, 1}, {true, 0, 64000}, {1.1, true}},
     &CLASSIC, "# GeometricMean({util.6} (util),  {speed_share.6} (tput))  =  {index.6}\n", AUTOLAB_LINE,
     .shape = GEOMETRIC_MEANS, .weights = WEIGHTS_IGNORED, .least_bytes = 40 << 10,
     .declarations = "my_init", .signs = {"LIBC_MULTIPLIER"}},
    {"rice", 8, 20 * MIB, TEXTBOOK(0.40, 58500), .declarations = "team_t"},
    {"toronto", 16, 20 * MIB, TEXTBOOK(0.60, 10750), .declarations = "team_t"},
    {"uchicago", 8, 20 * MIB, {0.60, {true, 0, 0.93}, {true, 0, 15000}},
     &CMU_2011, INDEX_LINE("+"), AUTOLAB_LINE, OLDER_CMU, .signs = {"MAX_SPEED", "!MIN_SPEED"}},
    {"ucla", 8, 2000 * MIB, {0.50, {true, 0.60, 1}, {true, 0, 1}},
     &CLASSIC, "Score = ({util_share.3} [scaled util])^2 * ({kops.3} [avg Kops]) / 100 = {index}/100\n", AUTOLAB_LINE,
     .shape = SQUARE_TIMES_SPEED, .mean = MEAN_HARMONIC, .weights = WEIGHTS_MULTIPLY, .least_bytes = 64 << 10, TEXTBOOK_CHECKS,
     .declarations = "team_t void mm_checkheap(int);", .signs = {"char id1[16]"}},
    {"utah", 16, 1024 * MIB, {0.30, {true, 0, 1}, {true, 0, 7500}, .running_weight = 0.30}, &CLASSIC,
     "Perf index = {util_points} (util) + {running_points} (util_i) + {speed_points} (thru) = {index}/100\n",
     AUTOLAB_LINE, .weights = WEIGHTS_IGNORED, TEXTBOOK_CHECKS, .signs = {"UTIL_I_WEIGHT"}},
    {"uw", 8, 20 * MIB, TEXTBOOK(0.60, 1800), .signs = {"mm_garbage_collect"}},
    {"vt", 16, 1024 * MIB, TEXTBOOK(0.60, 29000), .declarations = "team_t", .signs = {"USE_CLOCK"}},
    {"washu", 16, 100 * MIB, {0.50, {true, 0.55, 0.75}, {true, 12000, 16000}},
     &CMU_2016, AVERAGE_LINES FINE_INDEX_LINE, AUTOLAB_LINE, AVERAGE_LINES "Checkpoint " FINE_INDEX_LINE, NEWER_CMU,
     .checkpoint = {0.20, {true, 0.55, 0.58}, {true, 12000, 16000}}, .mean = MEAN_HARMONIC,
     .signs = {"MAX_DENSE_HEAP", "MAX_THROUGHPUT"}},
    /* For the assignments that have no formula of their own. */
    {"plain", 1, 4096 * MIB, TEXTBOOK(0.60, 600), .declarations = "team_t"},
    {0},
};

#define AT(field) offsetof(struct course, field)

const struct config_macro CONFIG_MACROS[] = {
    /* This one belongs to the textbook's formula, whose ramps start at 0. */
    {"AVG_LIBC_THRUPUT", AT(formula.speed.high), 1e-3}, {"AVG_LIBC_THRUPUT", AT(formula.speed.low), 0},
    {"UTIL_WEIGHT", AT(formula.util_weight), 1}, {"UTIL_WEIGHT", AT(checkpoint.util_weight), 1},
    {"UTIL_I_WEIGHT", AT(formula.running_weight), 1},
    {"UTIL_WEIGHT_CHECKPOINT", AT(checkpoint.util_weight), 1},
    {"MIN_SPACE", AT(formula.util.low), 1}, {"MIN_SPACE_CHECKPOINT", AT(checkpoint.util.low), 1},
    {"MAX_SPACE", AT(formula.util.high), 1}, {"MAX_SPACE_CHECKPOINT", AT(checkpoint.util.high), 1},
    {"MIN_SPEED", AT(formula.speed.low), 1e-3}, {"MAX_SPEED", AT(formula.speed.high), 1e-3},
    {"MIN_SPEED_RATIO", AT(formula.speed.low), 1}, {"MIN_SPEED_RATIO_CHECKPOINT", AT(checkpoint.speed.low), 1},
    {"MAX_SPEED_RATIO", AT(formula.speed.high), 1}, {"MAX_SPEED_RATIO_CHECKPOINT", AT(checkpoint.speed.high), 1},
    {"MIN_THROUGHPUT", AT(formula.speed.low), 1}, {"MIN_THROUGHPUT_CHECKPOINT", AT(checkpoint.speed.low), 1},
    {"MAX_THROUGHPUT", AT(formula.speed.high), 1}, {"MAX_THROUGHPUT_CHECKPOINT", AT(checkpoint.speed.high), 1},
    /* A config.h that has ranges but no floors is from a term without them. */
    {"MIN_SPACE", AT(formula.util_floor), 0}, {"MIN_SPACE", AT(formula.speed_floor), 0},
    {"MIN_SPACE", AT(checkpoint.util_floor), 0},
    {"REQ_SPACE", AT(formula.util_floor), 1}, {"REQ_SPACE_CHECKPOINT", AT(checkpoint.util_floor), 1},
    {"REQ_SPEED_RATIO", AT(formula.speed_floor), 1}, {"REQ_SPEED_RATIO_CHECKPOINT", AT(checkpoint.speed_floor), 1},
    {"LIBC_MULTIPLIER", AT(formula.reference.value), 1}, {"MAX_BASE_THROUGHPUT", AT(formula.speed.high), 1e-3},
    {"PERF_THRESHHOLD", AT(pass_mark), 1},
    {0},
};
/* clang-format on */
