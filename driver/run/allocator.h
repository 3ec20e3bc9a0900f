/* An allocator that takes part in a run: a reference, libc, or a student's file. */
#ifndef DRIVER_RUN_ALLOCATOR_H
#define DRIVER_RUN_ALLOCATOR_H

#include "driver/build/build.h"
#include "driver/run/result.h"
#include "driver/score/score.h"

struct allocator {
    const char *name;     /* in reports */
    const char *word;     /* on the command line */
    struct recipe recipe; /* its source is NULL for libc */
    struct build build;
    struct facts facts;
    unsigned alignment;      /* that its payloads are held to */
    const char *width_note;  /* why it has the width that it has, or NULL */
    struct finding unusable; /* why no trace can be run, if its kind is not FAULT_NONE */

    bool needs_care; /* it failed a replay on an old heap, so every one gets a cleared heap */
    bool has_hung, width_is_settled;
    double deadline;

    struct result *results; /* by trace */
    struct score score;
};

/* Whether a word on the command line names an allocator. */
bool names_allocator(const char *word);

struct allocator allocator_named(const char *word);

static inline bool is_students(const struct allocator *allocator) {
    return allocator->recipe.source && !allocator->recipe.is_reference;
}

/* Builds it by its recipe, unless `make` has, and asks it for its facts. */
void allocator_load(struct allocator *allocator);

/* The same allocator with every load and store reported. Its program is NULL if that fails. */
struct build watched_build(const struct allocator *allocator);

/* The name of the course that its interface belongs to. */
const char *course_of(const struct allocator *allocator);

/* The alignment that its source aims for. */
unsigned own_alignment(const struct allocator *allocator);

#endif
