/* The allocator contract. Only the first four calls are required. */
#ifndef MDRIVER_MM_H
#define MDRIVER_MM_H

#include <stdbool.h>
#include <stddef.h>

/* Starts over on an empty heap, whose bytes may hold anything. It is called many times in one
 * process, so it must reset every global. Returns 0, or -1 if mem_sbrk refuses. */
int mm_init(void);

/* Returns `size` bytes inside the heap, aligned to ALIGNMENT and overlapping no live block.
 * Returns NULL if the heap cannot grow that far. For size 0, NULL or a block is right. */
void *mm_malloc(size_t size);

/* Gives a live block back. Does nothing with NULL. */
void mm_free(void *payload);

/* Resizes a block, keeping its first min(old size, size) bytes. A NULL payload makes this
 * mm_malloc and size 0 makes it mm_free. On failure it returns NULL and the old block stays. */
void *mm_realloc(void *payload, size_t size);

/* mm_malloc(count * size), zeroed. Returns NULL if the product overflows. */
void *mm_calloc(size_t count, size_t size);

/* Whether every invariant of the heap holds. `line` is the caller's, for use in a debugger. */
bool mm_checkheap(int line);

/* Calls `visit` for each block, tags included, so that reports can tell holes from overhead.
 * `state` is 0 for a free block, 1 for a used one, and 2 for a spare object inside a used one. */
void mm_heapwalk(void (*visit)(void *start, size_t size, int state));

#endif
