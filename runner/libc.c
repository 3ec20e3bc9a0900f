/* The allocator named libc. */
#include "runner/allocator.h"

#include <stdlib.h>

const struct mdriver_allocator mdriver_allocator = {
    .malloc = malloc, .free = free, .realloc = realloc, .calloc = calloc, .is_foreign = 1};
