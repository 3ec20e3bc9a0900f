/* The state behind memory.h, which memlib.c and system.c share. Nothing else includes this. */
#ifndef MEMORY_HEAP_H
#define MEMORY_HEAP_H

#include "memory/memory.h"

/*     [ the break's part: `limit` bytes ][ pages, for MEMORY_SYSTEM only: twice that ] */
struct heap {
    struct memory_terms terms;
    char *start;
    size_t size;            /* up to the break */
    size_t earlier_peak;    /* the most that was held before some was last given back */
    size_t highest_payload; /* the end of it, as an offset */
    struct memory_calls calls;

    uint8_t *pages;    /* for each: whether it is mapped */
    size_t mapped;     /* in bytes */
    size_t page_peak;  /* no page from this one on has been mapped in this run, */
    size_t break_peak; /* and the break has not been past this */
    size_t first_free; /* no room for a mapping starts below this page */
};
extern struct heap simulated_heap;

static inline size_t pages_offset(const struct heap *heap) {
    return (heap->terms.limit / MEMORY_PAGE + 1) * MEMORY_PAGE;
}

/* Counts a call for so many more bytes, and returns whether it may have them. */
bool heap_may_grow(intptr_t increment);

#endif
