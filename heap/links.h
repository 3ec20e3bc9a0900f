/* Doubly linked lists of free blocks.
 *
 *      head            block              block
 *    [ link ] --> [ hdr | next | back ]  [ hdr | next = 0 | back ]
 *       ^                  ^      |                          |
 *       '------------------|------'                          |
 *                          '---------------------------------'
 *
 * `back` locates the link that points at the block, be it a head or another block's `next`, so
 * the first block is no special case. Link 0 ends a list. It names a dummy block in the heap's
 * first bytes whose `back` may be written freely, so the last block is no special case either. */
#ifndef HEAP_LINKS_H
#define HEAP_LINKS_H

#include "heap/tags.h"

static char *heap_start;

static inline link_t link_to(const void *address) {
    return (link_t)((const char *)address - heap_start);
}

static inline block_t *block_at(link_t link) {
    return (block_t *)(heap_start + link);
}

static inline link_t *link_at(link_t offset) {
    return (link_t *)(heap_start + offset);
}

/* Makes `*place`, a head or a block's `next`, point at `block`. */
static inline void list_insert(link_t *place, block_t *block) {
    link_t next = *place;
    block->next = next;
    block->back = link_to(place);
    block_at(next)->back = link_to(&block->next);
    *place = link_to(block);
}

static inline void list_remove(const block_t *block) {
    link_t next = block->next, back = block->back;
    *link_at(back) = next;
    block_at(next)->back = back;
}

/* In a list ordered by size: the link to the first block of at least `size` bytes, or the 0. */
static inline link_t *list_seek(link_t *place, size_t size) {
    while (*place && block_size(block_at(*place)) < size)
        place = &block_at(*place)->next;
    return place;
}

#endif
