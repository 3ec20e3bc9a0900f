/* The command line, as it was typed. setup.h makes settings of it. */
#ifndef DRIVER_COMMANDS_OPTIONS_H
#define DRIVER_COMMANDS_OPTIONS_H

#include "driver/run/trial.h"

/* Options that commands take in groups. */
#define BUILD_OPTIONS " course align bits heap-limit cflags functions "
#define TRACE_OPTIONS BUILD_OPTIONS " f t scale seed globals-limit "
#define MARK_OPTIONS                                                                               \
    TRACE_OPTIONS " util-weight util-range speed-range reference-speed checkpoint-speed speed-by "

/* A number that may not have been given, and may be 0. */
struct number {
    bool given;
    uint64_t value;
};

struct options {
    struct strings words;     /* what is not an option */
    struct strings traces;    /* from -f and -c */
    struct strings folders;   /* from -t */
    struct strings program;   /* what follows -- */
    struct strings given;     /* every option with its value, but for -o */
    struct settings settings; /* as far as single options set them */

    bool help, version, list, all, with_libc, json, csv, png, for_autolab, giant, strict;
    const char *output, *log, *baseline, *gradescope, *process;
    uint64_t ops, dump, from, to;
    struct number seed;
    struct fraction scale;

    /* The courses' own flags */
    unsigned verbosity;
    bool silent, grader_lines, skip_team, autolab, tabs, check_only, call_checker, quiet;
    struct number timeout, debug_level;
};

/* `accepted` has the names of the options that the command takes. */
struct options parse_options(int argc, char **argv, const char *accepted, const char *command);
void print_options(const char *accepted);

#endif
