/* One run of the driver: the rules, the traces, and the allocators with their results. */
#ifndef DRIVER_RUN_LAB_H
#define DRIVER_RUN_LAB_H

#include "driver/options.h"
#include "driver/run/allocator.h"
#include "driver/run/launch.h"

struct lab {
    const struct options *options;
    struct rules rules;
    struct suite suite;
    struct allocator *allocators;
    size_t count;

    bool is_bundled; /* no trace was named */
    bool is_timed;
    bool is_checked;  /* an earlier run has checked the allocators in full */
    bool is_confined; /* the allocators are someone else's, and may not touch the system */
    double timeout;   /* for each allocator, in seconds; 0 for none */
    FILE *log;
};

/* Sorts the command line into allocators and traces, and reads the traces. */
struct lab lab_open(const struct options *options);

/* The same in two steps, for commands that bring their own traces or allocators. */
struct strings lab_choose_allocators(struct lab *lab, const struct strings *words);
void lab_load_traces(struct lab *lab, const struct strings *paths);

/* Builds the allocators and settles the rules, which follow the first student's file. */
void lab_prepare(struct lab *lab);

/* The rules of --course, or else of `usual_course`, with the staff's changes. */
struct rules choose_rules(const struct lab *lab, const char *usual_course);

bool fits_in_32_bits(const struct suite *suite);

bool lab_has_failure(const struct lab *lab);

/* Shows what the compiler had to say. */
void lab_print_build_logs(const struct lab *lab);

/* A checked pass of an allocator over a trace, under this lab's rules. */
struct launch lab_launch(const struct lab *lab, const struct allocator *allocator,
                         const struct trace *trace);

/* The limit that the rules fix, or 0 if it depends on the trace. */
uint64_t fixed_heap_limit(const struct lab *lab);

/* The `mdriver debug` command that explains a failure. `trace` may be NULL. */
const char *debug_command(const struct lab *lab, const struct allocator *allocator,
                          const struct trace *trace);

/* A text for the student, without the folders in which the staff keep things. */
const char *without_staff_paths(const struct lab *lab, const struct allocator *allocator,
                                const char *text);

#define NO_32_BITS                                                                                 \
    "32-bit programs cannot be built here; on x86, install gcc-multilib (Debian, Ubuntu) or "      \
    "glibc-devel.i686 (Fedora)"

/* How the user can start this program. */
const char *program_word(void);

#endif
