/* A course's rules and the look of its report. Each is one row of a table. */
#ifndef COURSES_COURSE_H
#define COURSES_COURSE_H

#include <stdbool.h>
#include <stddef.h>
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
    struct speed reference;         /* that of the course's reference program */
    double util_floor, speed_floor; /* below either, in its range's unit, there are no points */
    double running_weight; /* of the utilization as it is after each request, which Utah scores */
};

enum shape {
    SUM_OF_RAMPS,
    SQUARE_TIMES_SPEED, /* the ramp of utilization, squared, times Kops/s over 100 */
    GEOMETRIC_MEANS, /* each trace's speed is a share of the reference's, up to the range's top */
};

enum speed_mean { MEAN_OF_TOTALS, MEAN_HARMONIC };

enum weights {
    WEIGHTS_CHOOSE_MEASURE, /* CMU's first number says what a trace counts for */
    WEIGHTS_IGNORED,        /* every trace counts once, for both measures */
    WEIGHTS_MULTIPLY,       /* the classic header's last number says how many times */
};

/* How a course's driver prints its results, as templates for driver/output/template.h. */
struct look {
    const char *heading, *row, *failed_row, *total; /* without a failed_row, `row` serves */
    const char *failure, *passed_check, *failed_check;
    int util_decimals;
    bool in_milliseconds;
    bool is_terse; /* it prints no table unless asked, and with -V it lists its steps */
};

/* Where a course's driver looks at payloads less closely than we do. All 0 means that it does not.
 */
struct payload_checks {
    uint64_t head, tail;      /* it fills only so many bytes at each end */
    uint64_t fills_with_id;   /* every byte is the low byte of the block's id, and so often 0 */
    uint64_t only_at_realloc; /* it compares nothing when a block is freed */
};

enum { MAX_SIGNS = 3 };

struct course {
    const char *name;
    unsigned alignment;
    uint64_t heap_limit;
    struct formula formula;
    const struct look *look;
    const char *summary, *autolab;              /* templates too, like the next two */
    const char *checkpoint_summary, *last_line; /* the last is printed even after a failure */

    /* A handout is this course's if its config.h and mm.h have every sign, as in interface.h. */
    const char *signs[MAX_SIGNS];
    const char *declarations; /* what tells its headers from the textbook's, for `mdriver new` */
    const char *trace_folder; /* in a handout that has no config.h */

    struct formula checkpoint; /* if its ranges are given */
    struct payload_checks payload_checks;
    enum shape shape;
    enum speed_mean mean;
    enum weights weights;
    uint64_t globals_limit; /* 0 for none */
    uint64_t least_bytes;   /* a smaller peak or heap counts as this much */
    double pass_mark;       /* a lower index scores 0 */
    double offset;          /* the index at which the mark starts to rise from 0 */
    bool deducts_for_globals;
    bool whole_percents; /* utilization is truncated, and averaged over the traces that pass */
    bool calls_checker;  /* after every request, unless -q */
    bool realloc_zero_gives_null; /* elsewhere a block is right too */
    bool had_32_bits;             /* in some terms, so a file may assume 4-byte pointers */
    bool has_giant_traces;
};

extern const struct course COURSES[]; /* the textbook's first; ends with a row without a name */

/* A macro of a handout's config.h, and the number of a course that it sets: to `factor` times its
 * value. Later rows win. */
struct config_macro {
    const char *name;
    size_t field;
    double factor;
};
extern const struct config_macro CONFIG_MACROS[]; /* ends with a row without a name */

#endif
