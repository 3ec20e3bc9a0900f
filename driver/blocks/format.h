/* An allocator's block format, as learnt from a run. A block is known by the address at which its
 * payload starts or would start, and every other place is counted from there. */
#ifndef DRIVER_BLOCKS_FORMAT_H
#define DRIVER_BLOCKS_FORMAT_H

#include "driver/blocks/image.h"

/* One bit of the word that lies `before` bytes before the payload. Its mask is 0 if there is none.
 */
struct flag {
    unsigned before;
    uint32_t mask;
    bool is_set_when_used;
};

struct format {
    bool is_known;

    /* The size of a block, tags included, is (header >> shift) * unit + extra. */
    unsigned header_before, shift, unit, extra;
    struct flag used, previous_used;

    unsigned footer_before; /* the next block's payload; 0 if there is no footer */
    bool used_have_footers;
    uint64_t first; /* the first block, as an offset into the heap */

    /* A link is the low half of a pointer if link_unit is 0, and else leads to value * link_unit +
     * link_base. */
    unsigned link_count, link_offsets[2], link_unit;
    uint32_t link_base;                     /* from the start of the heap */
    bool links_are_mutual, links_form_ring; /* if they are mutual, the first leads forward */
};

/* Runs a short and easy trace, so that even a faulty allocator shows its format. */
struct format learn_format(const struct debugger *debugger);

uint64_t size_in(const struct format *format, uint32_t tag);

/* 1 or 0 for what the flag says, or -1 if it is unknown or its word was never written. */
int says_used(const struct image *image, struct flag flag, uint64_t block);

/* The address that a word would lead to if it were a link. */
uint64_t link_target(const struct image *image, const struct format *format, uint32_t value);

#endif
