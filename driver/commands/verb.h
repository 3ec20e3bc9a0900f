/* A command of mdriver. Each is defined in a file of its own, and has its name in the list here. */
#ifndef DRIVER_COMMANDS_VERB_H
#define DRIVER_COMMANDS_VERB_H

#include "driver/commands/options.h"

struct verb {
    const char *name;
    int (*run)(const struct options *options); /* returns the exit status */
    const char *arguments, *purpose, *example;
    const char *options;         /* the names of those that it takes */
    void (*print_details)(void); /* for its help, or NULL */
    bool runs_program;           /* which follows -- */
};

/* The first is what runs when no other is named. */
#define EACH_VERB(X)                                                                               \
    X(SCORE)                                                                                       \
    X(NEW) X(DEBUG) X(SHOW) X(EXPLAIN) X(REPORT) X(OVERHEAD) X(GENERATE) X(RECORD) X(RUN) X(GRADE)
#define DECLARE_VERB(name) extern const struct verb name##_VERB;
EACH_VERB(DECLARE_VERB)

extern const struct verb *const VERBS[]; /* ends with NULL */

#endif
