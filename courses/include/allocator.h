/* Stands in for the allocator.h of Stanford's CS107. */
#ifndef MDRIVER_STAND_IN_ALLOCATOR_H
#define MDRIVER_STAND_IN_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

#define ALIGNMENT 8
#define MAX_REQUEST_SIZE (1 << 30)

bool myinit(void *start, size_t size);
void *mymalloc(size_t size);
void *myrealloc(void *payload, size_t size);
void myfree(void *payload);
bool validate_heap(void);

#endif
