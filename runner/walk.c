/* Adds up what an allocator's own heap walk says is free. */
#include "memory/memory.h"
#include "runner/allocator.h"
#include "runner/runner.h"

enum { FREE, USED, SPARE }; /* the states in mm.h */

static uint64_t free_since_last_used;

static void visit(void *start, size_t size, int state) {
    struct walk_totals *totals = &job->outcome.walk;
    if (state == SPARE) {
        totals->free_bytes += size;
    } else if (state == FREE) {
        free_since_last_used += size;
    } else {
        totals->free_bytes += free_since_last_used;
        totals->end = (size_t)((char *)start - memory_start()) + size;
        free_since_last_used = 0;
    }
}

void total_heap_walk(void) {
    job->outcome.walk = (struct walk_totals){.done = 1};
    free_since_last_used = 0;
    mdriver_allocator.walk(visit);
}
