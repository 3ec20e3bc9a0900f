/* What an allocator is: a reference, libc or a student's file, and the program that runs it. */
#ifndef DRIVER_RUN_ALLOCATOR_H
#define DRIVER_RUN_ALLOCATOR_H

#include "driver/compile/build.h"
#include "driver/score/result.h"
#include "driver/trace/fit.h"

#define NO_32_BITS                                                                                 \
    "32-bit programs cannot be built here; on x86, install gcc-multilib (Debian, Ubuntu) or "      \
    "glibc-devel.i686 (Fedora)"

struct allocator {
    const char *name;         /* in reports */
    const char *word;         /* on the command line */
    struct recipe recipe;     /* its source is NULL for libc and for a library */
    struct strings variables; /* that its runner needs */
    struct build build;
    struct facts facts;
    struct finding unusable; /* why no trace can be run, if its kind is not FAULT_NONE */
};

/* Whether a word on the command line names an allocator. */
bool names_allocator(const char *word);

struct allocator allocator_named(const char *word);

static inline bool is_students(const struct allocator *allocator) {
    return allocator->recipe.source && !allocator->recipe.is_reference;
}

/* The second allocator of a file that has two, each then named by its function; or one without a
 * name. */
struct allocator split_off_twin(struct allocator *allocator);

/* The limits of its assignment. */
struct room room_of(const struct allocator *allocator);

/* Builds it by its recipe, unless `make` has, and asks it for its facts. */
void allocator_load(struct allocator *allocator);

/* The same allocator with every load and store reported. Its program is NULL if that fails. */
struct build watched_build(const struct allocator *allocator);

#endif
