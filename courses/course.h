/* A course's rules and the look of its report. Each is one row of a table. */
#ifndef DRIVER_SCORE_COURSE_H
#define DRIVER_SCORE_COURSE_H

#include <stdbool.h>
#include <stdint.h>

/* No points at `low`, all at `high`, and a straight line between. */
struct range {
    bool given;
    double low, high;
    bool is_relative; /* a speed as a multiple of the reference's, not in Kops/s */
};

/* In Kops/s, or as a multiple of libc's speed. */
struct speed {
    double value;
    bool is_relative;
};

struct formula {
    double util_weight;
    struct range util, speed;
    struct speed reference; /* that of the course's reference program */
};

enum speed_mean { MEAN_OF_TOTALS, MEAN_HARMONIC };
/* How a course's driver prints its results, as templates for driver/output/template.h. */
struct look {
    const char *heading, *row, *failed_row, *total; /* without a failed_row, `row` serves */
    const char *failure, *passed_check, *failed_check;
    int util_decimals;
    bool in_milliseconds;
    bool is_terse; /* it prints no table unless asked, and with -V it lists its steps */
};

struct course {
    const char *name;
    unsigned alignment;
    uint64_t heap_limit;
    uint64_t globals_limit; /* 0 for none */
    bool deducts_for_globals;
    bool had_32_bits;             /* in some terms, so a file may assume 4-byte pointers */
    bool ignores_weights;         /* every trace counts for both measures */
    bool realloc_zero_gives_null; /* elsewhere a block is right too */

    struct formula formula;
    struct formula checkpoint; /* if its ranges are given */
    enum speed_mean mean;
    double pass_mark;    /* a lower index scores 0 */
    bool whole_percents; /* utilization is truncated, and averaged over the traces that pass */
    bool calls_checker;  /* after every request, unless -q */

    /* These are templates too. `last_line` is printed even after a failure. */
    const struct look *look;
    const char *summary, *checkpoint_summary, *last_line, *autolab;
};

extern const struct course COURSES[]; /* the textbook's first; ends with a row without a name */

#endif
