/* A trial is one allocator on one suite under one set of rules, and what has come of that. */
#ifndef DRIVER_RUN_TRIAL_H
#define DRIVER_RUN_TRIAL_H

#include "driver/run/allocator.h"
#include "driver/run/launch.h"
#include "driver/score/score.h"

enum checker_use { CHECKER_AS_COURSE, CHECKER_ALWAYS, CHECKER_NEVER };

/* What the command line comes to. It does not change once a trial has begun. What is 0 is left to
 * the course or to the file. */
struct settings {
    struct rule_changes changes;
    uint64_t bits;
    const char *cflags;
    const struct interface *interface; /* from --functions */

    uint64_t time_ms; /* of timing for each trace; 0 for none */
    uint64_t timeout; /* in seconds, for each allocator */
    uint64_t restart_period;
    enum checker_use checker_use;
    bool skips_payloads;
    bool is_checked;  /* an earlier run has checked the allocators in full */
    bool is_hurried;  /* only the first few traces are run twice */
    bool is_confined; /* the allocators are someone else's, and may not touch the system */
    FILE *log;
    struct strings replay; /* the options that another command needs to see the same run */
};

struct trial {
    const struct settings *settings;
    struct allocator allocator;
    struct rules rules;
    struct suite suite;

    const char *width_note;        /* why it has the width that it has, or NULL */
    const struct handout *handout; /* that its rules come from, or NULL */
    enum clearing clearing;        /* the way that it needs to get through more than one replay */
    bool has_hung, width_is_settled;
    double deadline;
    struct result *results; /* by trace */
    struct score score;
    const struct findings *findings; /* from the debugger, or NULL */
    const char *steps;               /* from show, as JSON, or NULL */
};

/* Trials that are to be compared. They have one suite and one course. */
struct lab {
    struct trial *trials;
    size_t count;
    struct suite suite;
};

/* Builds the allocator and settles its rules. With a `leader`, it takes that one's course, and a
 * reference takes its alignment too. */
struct trial trial_open(const struct settings *settings, struct allocator allocator,
                        struct suite suite, const struct trial *leader);

/* Stops the program if a trace needs more heap than the settings allow. */
void expect_room(const struct settings *settings, const struct handout *handout,
                 const struct suite *suite);

/* The same trial, not yet run, with the allocator built for another width. */
struct trial trial_at_width(const struct trial *trial, unsigned bits);
bool fits_in_32_bits(const struct suite *suite);

/* A checked pass over one trace. */
struct launch trial_launch(const struct trial *trial, const struct trace *trace);

/* The index of the first trace that failed, or SIZE_MAX. */
size_t first_failure(const struct trial *trial);

#endif
