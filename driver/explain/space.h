/* Where the space went on one trace, and the evidence for what to do about it. */
#ifndef DRIVER_ANALYSIS_SPACE_H
#define DRIVER_ANALYSIS_SPACE_H

#include "driver/blocks/layout.h"

enum waste_part { PART_PAYLOAD, PART_ALIGNMENT, PART_OVERHEAD, PART_HOLES, PART_UNUSED_END, PARTS };
extern const char *const PART_NAMES[PARTS];

/* The heap as it is when the payload peaks. The parts add up to its final size, so the unused end
 * includes what it grows by later. */
struct waste {
    uint64_t parts[PARTS];
    uint64_t heap_size, heap_at_peak;
    bool is_inferred; /* from the gaps between payloads, for want of a heap walk */
};

/* Times that the heap grew although it had a gap with room for the request. */
struct needless_growth {
    unsigned examined, found;
    uint32_t op; /* the one with the largest gap */
    struct extent gap;
};

/* The request size that loses the most to rounding and tags at the peak. */
struct costly_size {
    uint64_t size, occupies, count;
};

struct space {
    struct waste waste;
    struct needless_growth growth;
    struct costly_size costly;
    uint64_t reallocs, moves, copied_bytes;
    uint64_t grown_for_moves; /* what the heap grew by in the reallocs that moved */
    uint64_t frees, reuses;   /* a reuse is a block placed below the highest address used so far */
};

struct space analyse_space(struct layout *layout);

/* advice.c: a few sentences, or none if little is lost. */
struct strings advise(const struct space *space, const struct trace *trace);

#endif
