/* Blocks with boundary tags. A tag is 4 bytes: the size of the whole block, which is a multiple of
 * ALIGNMENT, with flags in the low bits that this leaves unused. A header sits 4 bytes before an
 * aligned address, so that the payload after it is aligned. */
#ifndef HEAP_TAGS_H
#define HEAP_TAGS_H

#include "heap/base.h"

typedef uint32_t tag_t;
typedef uint32_t link_t; /* an offset from the start of the heap: half the size of a pointer */

typedef struct block {
    tag_t header;
    link_t next, back; /* only in a free block on a list; otherwise the payload starts here */
} block_t;

enum {
    TAG_SIZE = sizeof(tag_t),
    MIN_BLOCK = 16, /* a header, two links and a footer */
    USED = 1,
    PREV_FREE = 2, /* for formats in which only free blocks have a footer */
    FLAGS = 7,
};

static inline size_t block_size(const block_t *block) {
    return block->header & ~(tag_t)FLAGS;
}

static inline bool is_used(const block_t *block) {
    return block->header & USED;
}

static inline void *payload_of(block_t *block) {
    return (char *)block + TAG_SIZE;
}

static inline block_t *block_of(void *payload) {
    return (block_t *)((char *)payload - TAG_SIZE);
}

static inline block_t *block_after(block_t *block, size_t bytes) {
    return (block_t *)((char *)block + bytes);
}

static inline block_t *next_block(block_t *block) {
    return block_after(block, block_size(block));
}

/* The footer of the previous block, if it has one. */
static inline tag_t *tag_before(block_t *block) {
    return (tag_t *)block - 1;
}

static inline block_t *prev_block(block_t *block) {
    return (block_t *)((char *)block - (*tag_before(block) & ~(tag_t)FLAGS));
}

/* Writes both the header and the footer. */
static inline void set_tags(block_t *block, size_t size, tag_t flags) {
    block->header = (tag_t)size | flags;
    *tag_before(block_after(block, size)) = (tag_t)size | flags;
}

/* The size of the block that holds `request` bytes beside `overhead` bytes of tags. */
static inline size_t size_for(size_t request, size_t overhead) {
    return max_size(align_up(request + overhead), MIN_BLOCK);
}

/* Where the first header goes if the heap starts with `reserved` bytes of something else. */
static inline size_t first_header_offset(size_t reserved) {
    return align_up(reserved + TAG_SIZE) - TAG_SIZE;
}

/* The epilogue is a used block of size 0 in the heap's last word: every walk and merge stops
 * there without a special case. */
static inline block_t *epilogue(void) {
    return block_of(heap_end());
}

static inline void walk_blocks(block_t *block, const block_t *end, visitor_t *visit) {
    for (; block != end; block = next_block(block))
        visit(block, block_size(block), is_used(block) ? WALK_USED : WALK_FREE);
}

#endif
