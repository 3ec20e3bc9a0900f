/* From the command line to settings, allocators, traces and trials. */
#ifndef DRIVER_COMMANDS_SETUP_H
#define DRIVER_COMMANDS_SETUP_H

#include "driver/commands/verb.h"

enum { UNTIMED = 0, USUAL_TIME_MS = 16 };

/* `usual_time_ms` holds unless --time is given; with UNTIMED, nothing is timed. */
struct settings *settings_from(const struct options *options, uint64_t usual_time_ms);

/* Sorts the words into allocators, each in a trial that has not been opened, and the rest. */
struct lab choose_allocators(const struct options *options, struct strings *rest);

/* The traces of `paths`, -f and -t; or else the handout's, or the bundled suite. `leader` is the
 * student's file that the run follows, or NULL. */
struct suite load_traces(const struct options *options, struct strings paths,
                         const struct allocator *leader);

/* The first student's file, or NULL. */
const struct allocator *leader_of(const struct lab *lab);

/* Opens each trial. The first student's file leads. */
void open_trials(struct lab *lab, const struct settings *settings);

/* All of the above, and the log. */
struct lab open_lab(const struct options *options, struct settings *settings);
void close_log(const struct settings *settings);

/* Shows what the compiler had to say. Its warnings can be left out. */
void print_build_logs(const struct lab *lab, bool with_warnings);

/* Returns the exit status. */
int evaluate_all(const struct lab *lab);

#endif
