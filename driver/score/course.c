#include "driver/score/course.h"

#include "driver/base/message.h"
#include "driver/base/text.h"

#define MIB ((uint64_t)1 << 20)

/* The courses' reference programs are not public. A typical solution that earns full marks runs at
 * this share of glibc's speed, so libc from the same run, slowed by this much, stands in for them.
 */
#define FULL_MARKS_SPEED                                                                           \
    { 0.4, true }

#define AUTOLAB_SCORE "{\"scores\": {\"Autograded Score\": "
#define AUTOLAB_LINE                                                                               \
    AUTOLAB_SCORE                                                                                  \
        "{score.1}}, \"scoreboard\": [{index.1}, {negated_deduction}, {kops}, {util.1}]}\n"

static const struct course COURSES[] = {
    {
        .name = "classic",
        .alignment = 8,
        .heap_limit = 20 * MIB,
        .ignores_weights = true,
        .formula = {0.60, {true, 0, 1, false}, {true, 0, 600, false}},
        .look = LOOK_CLASSIC,
        .summary = "Perf index = {util_points} (util) + {speed_points} (thru) = {index}/100\n",
        .autolab = AUTOLAB_LINE,
    },
    {
        .name = "cmu2011",
        .realloc_zero_gives_null = true,
        .alignment = 8,
        .heap_limit = 100 * MIB,
        .formula = {0.63, {true, 0.60, 0.93, false}, {true, 0, 25000, false}},
        .look = LOOK_CMU_2011,
        .summary = "Perf index = {util_points} (util) + {speed_points} (thru) = {index}/100\n",
        .autolab = "correct:{correct}\nperfidx:{index}\n",
    },
    {
        .name = "cmu2012",
        .realloc_zero_gives_null = true,
        .alignment = 8,
        .heap_limit = 100 * MIB,
        .formula = {0.61, {true, 0.60, 0.91, false}, {true, 3000, 13750, false}},
        .look = LOOK_CMU_2012,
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
        .look = LOOK_CMU_2012,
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
        .look = LOOK_CMU_2016,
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
        .look = LOOK_CMU_2016,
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
        .look = LOOK_CS107,
        .summary = "",
        .last_line = "Utilization averaged {util}%\n",
        .autolab = AUTOLAB_LINE,
    },
};

const struct course *find_course(const char *name) {
    struct strings names = {0};
    const char *all = "";
    for (size_t i = 0; i < sizeof COURSES / sizeof *COURSES; i++) {
        if (same(COURSES[i].name, name))
            return &COURSES[i];
        add_string(&names, COURSES[i].name);
        all = format("%s %s", all, COURSES[i].name);
    }
    fatal("there is no course '%s' (there are:%s)%s", name, all, suggestion(name, &names));
}
