/* The command line. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "driver/base/text.h"
#include "driver/score/course.h"

/* One bit for each command, so that an option can say which of them take it. */
enum command_bit {
    FOR_SCORE = 1 << 0,
    FOR_NEW = 1 << 1,
    FOR_DEBUG = 1 << 2,
    FOR_EXPLAIN = 1 << 3,
    FOR_REPORT = 1 << 4,
    FOR_OVERHEAD = 1 << 5,
    FOR_GENERATE = 1 << 6,
    FOR_RECORD = 1 << 7,
    FOR_RUN = 1 << 8,
    FOR_GRADE = 1 << 9,
};

/* A number that may not have been given. */
struct number {
    bool given;
    uint64_t value;
};

struct fraction {
    bool given;
    double value;
};

struct options {
    struct strings words;    /* what is not an option */
    struct strings traces;   /* from -f, -t and -c */
    struct strings program;  /* what follows -- */
    struct strings replay;   /* the options that another command needs to see the same run */
    struct strings settings; /* every option that was given, but for -o */

    bool help, version, list, all, with_libc, json, csv, png, for_autolab;
    const char *output, *log, *baseline, *gradescope, *cflags, *process;

    const char *course, *speed_by;
    struct number alignment, bits, heap_limit, globals_limit, seed, ops, time, restart_every, dump;
    struct fraction scale, util_weight;
    struct range util_range, speed_range;
    struct speed reference, checkpoint_reference;

    /* The courses' own flags */
    unsigned verbosity;
    bool silent, grader_lines, skip_team, autolab, tabs, checkpoint, check_only, call_checker,
        quiet;
    struct number timeout, debug_level;
};

struct options parse_options(int argc, char **argv, enum command_bit command, const char *name);
void print_options(enum command_bit command);

#endif
