/* The layers that heap checkers share. Nothing here trusts the heap: a size or a link is tested
 * before it is followed, so a damaged heap gives false and never a crash. */
#ifndef HEAP_CHECK_H
#define HEAP_CHECK_H

#include "heap/tags.h"

enum footers { FOOTERS_ON_ALL, FOOTERS_ON_FREE };

static inline bool is_block_address(size_t offset) {
    return (offset + TAG_SIZE) % ALIGNMENT == 0 && offset < mem_heapsize() &&
           mem_heapsize() - offset >= MIN_BLOCK;
}

static inline bool block_fits(const block_t *block, const block_t *end) {
    size_t size = block_size(block), room = (size_t)((const char *)end - (const char *)block);
    return size >= MIN_BLOCK && size % ALIGNMENT == 0 && size <= room;
}

static inline bool block_is_sound(block_t *block, const block_t *end, enum footers footers) {
    if (!block_fits(block, end))
        return false;
    bool has_footer = footers == FOOTERS_ON_ALL || !is_used(block);
    return !has_footer || *tag_before(next_block(block)) == block->header;
}

/* Whether sound blocks tile the heap from `block` to `end`, with no two free ones adjacent.
 * Counts the free ones. */
static inline bool blocks_are_sound(block_t *block, const block_t *end, enum footers footers,
                                    size_t *free_count) {
    bool prev_free = false;
    for (*free_count = 0; block != end; block = next_block(block)) {
        if (!block_is_sound(block, end, footers) || (prev_free && !is_used(block)))
            return false;
        if (footers == FOOTERS_ON_FREE && prev_free != ((block->header & PREV_FREE) != 0))
            return false;
        prev_free = !is_used(block);
        *free_count += prev_free;
    }
    return true;
}

/* Whether the list at `place` holds only free blocks whose back links agree, which rules out a
 * cycle too. Adds its length to `*count`. */
static inline bool list_is_sound(const link_t *place, size_t *count) {
    char *start = mem_heap_lo();
    for (; *place; ++*count) {
        if (!is_block_address(*place))
            return false;
        const block_t *block = (const block_t *)(start + *place);
        if (is_used(block) || block->back != (size_t)((const char *)place - start))
            return false;
        place = &block->next;
    }
    return true;
}

#endif
