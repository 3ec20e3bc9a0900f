/* A general allocator of tagged blocks, for other allocators to stand on.
 *
 *     heap:  [ dummy ][ block ][ block ] ... [ block ][ top: no tags, used last ]
 *     used:  [ size|prev_free|1 ][ payload ...            padding ]
 *     free:  [ size|0 ][ next ][ back ]  ...           [ size|0 ]
 *
 * Free blocks lie in unsorted bins, four for each doubling of the size. A search looks at a few
 * blocks of one bin, or takes the first of a later one, so it comes close to best fit in little
 * time. The table of bins is the caller's to provide. Until then there is a single bin, which costs
 * no space.
 *
 * Invariants
 *   - Blocks tile the heap up to `top`. No free block touches another, or the top.
 *   - A header has PREV_FREE exactly when the block before it is free.
 *   - Each free block is in its bin, and a bin's bit is set exactly when it holds one. */
#ifndef HEAP_FIT_H
#define HEAP_FIT_H

#include "heap/check.h"
#include "heap/links.h"

#include <float.h>

enum {
    BINS = 64,
    BIN_STEPS_LOG2 = 2,
    BEST_FIT = 32, /* how many blocks of one bin a search may look at */
    FIRST_FIT = 1,
    SNUG_SHARE = 128, /* a block is snug if it is no more than 1/128 too large */
};

static block_t *top;
static char *top_end;     /* the break */
static uint32_t last_bin; /* 0 while there is no table */
static link_t *bins;
static uint64_t occupied;

static inline size_t top_size(void) {
    return (size_t)(top_end - (char *)top);
}

/* ---- Bins ---- */

/* The exponent of a size, then the bits that follow its leading one: that is how a float begins. */
static inline uint32_t magnitude_of(size_t size) {
    float value = (float)(int64_t)size;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> (FLT_MANT_DIG - 1 - BIN_STEPS_LOG2);
}

static inline unsigned bin_of(size_t size) {
    uint32_t bin = magnitude_of(size) - magnitude_of(MIN_BLOCK);
    return bin < last_bin ? bin : last_bin;
}

static inline void bin_insert(block_t *block, size_t size) {
    unsigned bin = bin_of(size);
    set_tags(block, size, 0);
    list_insert(&bins[bin], block);
    occupied |= (uint64_t)1 << bin;
}

static inline void bin_remove(const block_t *block) {
    /* If the block is first in its bin, `back` names the head, and with it the bin. */
    link_t bin = (block->back - link_to(bins)) / sizeof(link_t);
    uint64_t was_alone = (bin < BINS) & (block->next == 0);
    occupied &= ~(was_alone << bin % BINS);
    list_remove(block);
}

/* ---- Search ---- */

/* The best of the first `looks` blocks in a bin that has any, or the first that is snug. Stopping
 * at the first fit would grind the largest blocks down, and the heap would creep up to replace
 * them. */
static ALWAYS_INLINE link_t best_in_bin(unsigned bin, size_t size, size_t looks) {
    link_t best = 0, link = bins[bin];
    uint32_t least_waste = (uint32_t)(UINT32_MAX - size); /* a block too small wraps above this */
    do {
        uint32_t waste = block_at(link)->header - (uint32_t)size;
        best = waste < least_waste ? link : best;
        least_waste = waste < least_waste ? waste : least_waste;
        link = block_at(link)->next;
    } while (--looks && link && least_waste > size / SNUG_SHARE);
    return best;
}

/* A free block of at least `size` bytes, or NULL: the best of the first `looks` in the bin for
 * that size, or else the first in the next bin that has any, since all of those fit. */
static ALWAYS_INLINE block_t *fit_find(size_t size, size_t looks) {
    unsigned bin = bin_of(size);
    uint64_t from_here = occupied >> bin;
    if (from_here & 1) {
        /* The last bin has no upper bound, so no later one would make up for a miss there. It is
         * searched whole: it has the few blocks of nearly 1 MiB and up, or all while it is alone.
         */
        link_t best = best_in_bin(bin, size, bin == last_bin ? SIZE_MAX : looks);
        if (best)
            return block_at(best);
        from_here--;
    }
    return from_here ? block_at(bins[bin + (unsigned)__builtin_ctzll(from_here)]) : NULL;
}

/* ---- Split ---- */

/* Uses the first `size` of the `room` bytes at `block`, which are in no bin and end at a used
 * block. `flags` says what lies before them. */
static inline block_t *fit_trim(block_t *block, size_t room, size_t size, tag_t flags) {
    if (room - size >= MIN_BLOCK) {
        block->header = (tag_t)size | flags | USED;
        bin_insert(block_after(block, size), room - size);
    } else {
        block->header = (tag_t)room | flags | USED;
        block_after(block, room)->header &= ~(tag_t)PREV_FREE;
    }
    return block;
}

static inline block_t *fit_cut(block_t *block, size_t size) {
    bin_remove(block);
    return fit_trim(block, block->header, size, 0);
}

static inline block_t *fit_cut_top(size_t size) {
    block_t *block = top;
    block->header = (tag_t)size | USED;
    top = block_after(block, size);
    return block;
}

/* A used block of at least `size` bytes, or NULL. It never grows the heap. */
static ALWAYS_INLINE block_t *fit_take(size_t size) {
    block_t *block = fit_find(size, BEST_FIT);
    if (block)
        return fit_cut(block, size);
    return size <= top_size() ? fit_cut_top(size) : NULL;
}

/* ---- Merge ---- */

static inline void fit_release(block_t *block) {
    size_t size = block_size(block);
    block_t *next = block_after(block, size);
    if (block->header & PREV_FREE) {
        size += *tag_before(block);
        block = prev_block(block);
        bin_remove(block);
    }
    if (next == top) {
        top = block;
        return;
    }
    if (is_used(next)) {
        next->header |= PREV_FREE;
    } else {
        size += next->header;
        bin_remove(next);
    }
    bin_insert(block, size);
}

/* ---- Growth ---- */

/* Makes the top hold at least `size` bytes, growing the heap by the shortfall. */
static inline bool fit_reserve(size_t size) {
    if (size <= top_size())
        return true;
    if (!grow_heap_from(link_to(top_end), size - top_size()))
        return false;
    top_end = (char *)top + size;
    return true;
}

/* Like fit_take, but grows the heap if it must. */
static inline block_t *fit_allocate(size_t size) {
    block_t *block = fit_take(size);
    return block || !fit_reserve(size) ? block : fit_cut_top(size);
}

/* Makes a used block `size` bytes long without moving it, if what follows it allows. */
static inline bool fit_resize(block_t *block, size_t size) {
    size_t room = block_size(block);
    tag_t flags = block->header & PREV_FREE;
    block_t *next = block_after(block, room);
    if (next == top) {
        if (size > room && !fit_reserve(size - room))
            return false;
        block->header = (tag_t)size | flags | USED;
        top = block_after(block, size);
        return true;
    }
    size_t gain = is_used(next) ? 0 : next->header;
    if (room + gain < size)
        return false;
    if (gain)
        bin_remove(next);
    block_after(next, gain)->header |= PREV_FREE;
    fit_trim(block, room + gain, size, flags);
    return true;
}

/* ---- Setting up ---- */

static inline block_t *fit_first_block(void) {
    return block_at((link_t)first_header_offset(sizeof(block_t)));
}

static inline bool fit_init(void) {
    heap_start = grow_heap(first_header_offset(sizeof(block_t)));
    if (!heap_start)
        return false;
    top = fit_first_block();
    top_end = (char *)top;
    last_bin = 0;
    bins = &block_at(0)->next; /* the dummy block has no other use for it */
    bins[0] = 0;
    occupied = 0;
    return true;
}

/* Moves from the single bin to a table of BINS links, which lies in the heap. */
static inline void fit_use_table(link_t *table) {
    link_t link = bins[0];
    bins = memset(table, 0, BINS * sizeof *table);
    last_bin = BINS - 1;
    occupied = 0;
    while (link) {
        block_t *block = block_at(link);
        link = block->next;
        bin_insert(block, block_size(block));
    }
}

/* ---- Inspection ---- */

static inline void fit_walk(visitor_t *visit) {
    walk_blocks(fit_first_block(), top, visit);
    if (top_size())
        visit(top, top_size(), WALK_FREE);
}

static inline bool bin_is_sound(unsigned bin, size_t *listed) {
    bool marked = occupied >> bin & 1;
    if (!list_is_sound(&bins[bin], listed) || marked != (bins[bin] != 0))
        return false;
    for (link_t link = bins[bin]; link; link = block_at(link)->next)
        if (bin_of(block_size(block_at(link))) != bin || next_block(block_at(link)) == top)
            return false;
    return true;
}

static inline bool fit_is_sound(void) {
    size_t free_count, listed = 0;
    if (top_end != heap_end() || (char *)top > top_end ||
        !blocks_are_sound(fit_first_block(), top, FOOTERS_ON_FREE, &free_count))
        return false;
    for (unsigned bin = 0; bin <= last_bin; bin++)
        if (!bin_is_sound(bin, &listed))
            return false;
    return listed == free_count;
}

#endif
