#include "courses/course.h"

#include <stddef.h>

#define MIB ((uint64_t)1 << 20)

/* The courses' reference programs are not public. A typical solution that earns full marks runs at
 * this share of glibc's speed, so libc from the same run, slowed by this much, stands in for them.
 */
#define FULL_MARKS_SPEED                                                                           \
    { 0.4, true }

/* clang-format off */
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
/* clang-format on */

const struct course COURSES[] = {
    {
        .name = "classic",
        .alignment = 8,
        .heap_limit = 20 * MIB,
        .had_32_bits = true,
        .ignores_weights = true,
        .formula = {0.60, {true, 0, 1, false}, {true, 0, 600, false}},
        .look = &CLASSIC,
        .summary = "Perf index = {util_points} (util) + {speed_points} (thru) = {index}/100\n",
        .autolab = AUTOLAB_LINE,
    },
    {
        .name = "cmu2011",
        .realloc_zero_gives_null = true,
        .alignment = 8,
        .heap_limit = 100 * MIB,
        .formula = {0.63, {true, 0.60, 0.93, false}, {true, 0, 25000, false}},
        .look = &CMU_2011,
        .summary = "Perf index = {util_points} (util) + {speed_points} (thru) = {index}/100\n",
        .autolab = "correct:{correct}\nperfidx:{index}\n",
    },
    {
        .name = "cmu2012",
        .realloc_zero_gives_null = true,
        .alignment = 8,
        .heap_limit = 100 * MIB,
        .formula = {0.61, {true, 0.60, 0.91, false}, {true, 3000, 13750, false}},
        .look = &CMU_2012,
        .summary = "Perf index = {util_points} (util) & {speed_points} (thru) = {index}/100\n",
        .autolab = "\nAUTORESULT_STRING={correct}:{index}:{kops}:{util}\n",
    },
    {
        .name = "pku",
        .realloc_zero_gives_null = true,
        .alignment = 8,
        .heap_limit = 100 * MIB,
        .formula = {0.60, {true, 0.70, 0.90, false}, {true, 4000, 14000, false}},
        .pass_mark = 50,
        .look = &CMU_2012,
        .summary = "Perf index = {util_points} (util) & {speed_points} (thru) = {index}/100\n",
        .checkpoint_summary =
            "Perf index = {util_points} (util) & {speed_points} (thru) = {index}/100\n"
            "Checkpoint score = {reaches_40.6}\n",
        .autolab = AUTOLAB_SCORE "{score}}, \"scoreboard\": [{score}, {index}, {kops}, {util}]}\n",
    },
    {
        .name = "cmu2016",
        .realloc_zero_gives_null = true,
        .alignment = 16,
        .heap_limit = 100 * MIB,
        .globals_limit = 128,
        .deducts_for_globals = true,
        .formula = {0.60, {true, 0.55, 0.74, false}, {true, 0.5, 0.9, true}, FULL_MARKS_SPEED},
        .checkpoint = {0.20, {true, 0.55, 0.58, false}, {true, 0.1, 0.8, true}, FULL_MARKS_SPEED},
        .mean = MEAN_HARMONIC,
        .look = &CMU_2016,
        .summary =
            "Throughput targets: min={min_kops}, max={max_kops}, benchmark={reference_kops}\n"
            "Average utilization = {util.1}%.\nAverage throughput (Kops/sec) = {kops}.\n"
            "Perf index = {util_points.1} (util) + {speed_points.1} (thru) = {index.1}/100\n",
        .checkpoint_summary =
            "Throughput targets: min={min_kops}, max={max_kops}, benchmark={reference_kops}\n"
            "Average utilization = {util.1}%.\nAverage throughput (Kops/sec) = {kops}.\n"
            "Checkpoint Perf index = {util_points.1} (util) + {speed_points.1} (thru) = "
            "{index.1}/100\n",
        .autolab = AUTOLAB_LINE,
    },
    {
        .name = "psu",
        .realloc_zero_gives_null = true,
        .alignment = 16,
        .heap_limit = MIB * MIB,
        .globals_limit = 128,
        .formula = {0.60, {true, 0.50, 0.74, false}, {true, 0.3, 0.9, true}, FULL_MARKS_SPEED},
        .checkpoint = {0.60, {true, 0.40, 0.59, false}, {true, 0, 0.05, true}, FULL_MARKS_SPEED},
        .look = &PENN_STATE,
        .summary =
            "Average utilization = {util.1}%. Average throughput = {kops} Kops/sec\n"
            "***Checkpoint 1 correctness index = {valid_of_50.1}/50.0***\n"
            "***Checkpoint 2 perf index = {checkpoint_util_points.1} (util) + "
            "{checkpoint_speed_points.1} (thru) = {checkpoint_index.1}/100.0***\n"
            "***Final perf index = {final_util_points.1} (util) + {final_speed_points.1} (thru) = "
            "{final_index.1}/100.0***\n",
        .last_line =
            "Score: Checkpoint 1: {valid_of_50^} / 50, Checkpoint 2: {checkpoint_index^} / 100, "
            "Final: {final_index^} / 100\n",
        .autolab = AUTOLAB_LINE,
    },
    {
        .name = "cs107",
        .alignment = 8,
        .heap_limit = 4096 * MIB,
        .formula = {1, {true, 0, 1, false}, {true, 0, 1, false}},
        .whole_percents = true,
        .calls_checker = true,
        .look = &CS107,
        .summary = "",
        .last_line = "Utilization averaged {util}%\n",
        .autolab = AUTOLAB_LINE,
    },
    {0},
};
