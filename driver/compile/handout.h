/* What a student's folder says of their course: its config.h and its Makefile. */
#ifndef DRIVER_COMPILE_HANDOUT_H
#define DRIVER_COMPILE_HANDOUT_H

#include "courses/course.h"
#include "driver/compile/code.h"

/* What it does not say is 0 or NULL. */
struct handout {
    const char *folder; /* in which the course's driver is run */
    const char *config_path, *makefile_path;
    struct code headers; /* mm.h and those beside it */

    const struct course *course; /* if its signs are there */
    double *macros;              /* by row of CONFIG_MACROS; NAN for those that it lacks */
    bool has_formula;
    unsigned alignment;
    uint64_t heap_limit;
    const char *trace_folder;
    struct strings traces, giant_traces;

    unsigned bits;
    const char *optimization;
    struct strings flags; /* -D, -U and -I */
};

/* Only its folder and its headers, which takes no compiler. */
struct handout handout_beside(const char *source);

struct handout read_handout(const char *source);

/* The course with the numbers of config.h. */
struct course configured(struct course course, const struct handout *handout);

#endif
