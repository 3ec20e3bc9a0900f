/* The set of live payloads, for finding an overlap of any kind in near-constant time, whatever the
 * sizes. Offsets are from the start of the heap and multiples of the alignment; sizes are not 0. */
#ifndef RUNNER_EXTENTS_H
#define RUNNER_EXTENTS_H

#include <stdbool.h>
#include <stddef.h>

void extents_open(size_t heap_limit, size_t alignment);
void extents_add(size_t offset, size_t size);
void extents_remove(size_t offset, size_t size);
bool extents_overlap(size_t offset, size_t size);

/* Where the first payload at or after `offset`, which is in none, starts; or SIZE_MAX. */
size_t extents_next(size_t offset);

#endif
