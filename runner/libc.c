/* The allocator named libc. */
#include "memory/memory.h"
#include "runner/allocator.h"

#include <stdlib.h>

const struct mdriver_allocator mdriver_allocator = {
    .malloc = malloc, .free = free, .realloc = realloc, .calloc = calloc, .memory = MEMORY_FOREIGN};
