/* The rules that one allocator is held to. */
#ifndef DRIVER_SCORE_RULES_H
#define DRIVER_SCORE_RULES_H

#include "driver/compile/handout.h"

/* The clock depends on the machine. The other two do not, so that grades can be repeated. */
enum speed_by {
    BY_LIBC, /* the measured ratio to libc, on a machine where libc takes NOMINAL_LIBC_NS an op */
    BY_CLOCK,
    BY_ACCESSES, /* a nanosecond for each call and for each access to the heap */
};
enum { NOMINAL_LIBC_NS = 20 };

struct fraction {
    bool given;
    double value;
};

/* What someone has asked for in place of the usual. What they have left alone is 0. */
struct rule_changes {
    const struct course *course;
    uint64_t alignment, heap_limit, globals_limit;
    struct fraction util_weight;
    struct range util_range, speed_range;
    struct speed reference, checkpoint_reference;
    enum speed_by speed_by;
    bool at_checkpoint;
};

struct rules {
    struct course course; /* with the changes made */
    enum speed_by speed_by;
    bool at_checkpoint;
    unsigned alignment;
    uint64_t heap_limit; /* 0 if it is fitted to each trace */
};

/* Stops the program if there is no such course. */
const struct course *find_course(const char *name);

/* From the strongest: the changes, the handout if it is not NULL, and then `usual` and
 * `own_alignment`, which come from the file. A course that is named sets the handout aside. */
struct rules make_rules(const struct rule_changes *changes, const struct handout *handout,
                        const struct course *usual, unsigned own_alignment);

const struct formula *formula_in_force(const struct rules *rules);

#endif
