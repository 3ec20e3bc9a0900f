/* Where an allocator put each block. The pointers that it returns are all that this needs, so it
 * works for any student's file. */
#ifndef DRIVER_ANALYSIS_LAYOUT_H
#define DRIVER_ANALYSIS_LAYOUT_H

#include "driver/run/trial.h"

struct extent {
    uint64_t offset, size; /* of a payload; the size is 0 for none */
};

/* Steps through a run, one op at a time. */
struct layout {
    const struct trace *trace;
    struct run run;
    const struct placement *placements;
    unsigned alignment;
    uint64_t lowest; /* of all payloads, ever: what lies below is the allocator's own */

    uint32_t next_op;
    struct extent *live; /* by slot */
    uint64_t live_bytes, heap_size;
};

/* What one op did. */
struct change {
    struct extent before, after;
};

/* Runs the allocator. Returns false, with nothing to close, if it fails. */
bool layout_open(struct layout *layout, const struct trial *trial, const struct trace *trace);
void layout_close(struct layout *layout);

void layout_rewind(struct layout *layout);
struct change layout_step(struct layout *layout);

/* The live payloads in order of address. The caller frees them. */
struct extent *layout_snapshot(const struct layout *layout, size_t *count);

int compare_numbers(const void *a, const void *b); /* uint64_t, for qsort */

#endif
