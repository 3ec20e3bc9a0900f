/* The calls into an allocator whose convention differs from course to course. */
#ifndef RUNNER_CALLS_H
#define RUNNER_CALLS_H

#include "memory/memory.h"
#include "runner/allocator.h"

#include <stdbool.h>

static inline bool is_foreign(const struct mdriver_allocator *allocator) {
    return allocator->memory == MEMORY_FOREIGN;
}

/* The terms of a heap that suits the allocator. */
struct memory_terms terms_for(const struct mdriver_allocator *allocator, size_t limit);

/* Gives a standalone allocator zeroed memory, and its globals as they were when the program
 * started. */
void refresh(const struct mdriver_allocator *allocator);

/* Empties the heap and starts the allocator on it. */
bool call_init(const struct mdriver_allocator *allocator);

/* Runs the allocator's checker and returns what it says, or 1 if it says nothing. */
int call_checker(const struct mdriver_allocator *allocator);

/* calloc for `size` bytes in all, split into two factors. If `size` is above PTRDIFF_MAX, their
 * product overflows. */
void *call_calloc(const struct mdriver_allocator *allocator, __SIZE_TYPE__ size);

#endif
