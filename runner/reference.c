/* A reference allocator as `make` builds it. For a student's file, the driver writes an adapter. */
#include "runner/allocator.h"

#include REFERENCE_SOURCE

#pragma weak mm_resume
int mm_resume(void);

static long alignment(void) {
    return ALIGNMENT;
}

const struct mdriver_allocator mdriver_allocator = {
    .init = {(mdriver_function *)mm_init, mdriver_returns_int},
    .malloc = mm_malloc,
    .free = mm_free,
    .realloc = mm_realloc,
    .calloc = mm_calloc,
    .checker = {(mdriver_function *)mm_checkheap, mdriver_returns_bool},
    .walk = mm_heapwalk,
    .resume = mm_resume,
    .alignment = alignment};
