/* The blocks of a heap after a call, read by the allocator's own tags. */
#ifndef DRIVER_BLOCKS_READER_H
#define DRIVER_BLOCKS_READER_H

#include "driver/blocks/format.h"

struct block {
    uint64_t at, size; /* where its payload starts, and its size with its tags */
    const struct event *header;
    bool is_used;  /* by its own flag */
    uint32_t slot; /* of the live payload in it, or 0 */
};

/* Why the walk from block to block ended. */
enum stop {
    STOP_AT_END,
    STOP_AT_ZERO,      /* a size of 0, as an epilogue has */
    STOP_AT_UNWRITTEN, /* where a header should be */
    STOP_PAST_BREAK,   /* the last block runs past it */
    STOP_OVER_PAYLOAD, /* the last block covers the start of a live payload */
};

struct blocks {
    struct block *items;
    size_t count, capacity;
    enum stop stop;
    uint64_t stop_at;     /* the block that would have come next */
    uint32_t missed_slot; /* the first live payload that the walk did not reach, or 0 */
};

/* The block whose payload would start here, with no slot. Its size is 0 if there is none. */
struct block block_at(const struct image *image, const struct format *format, uint64_t at);

/* Fills `blocks` anew. */
void read_blocks(struct blocks *blocks, const struct image *image, const struct format *format);

/* The block that this address lies in, its header included; or NULL. */
const struct block *block_around(const struct blocks *blocks, const struct format *format,
                                 uint64_t address);

#endif
