/* Slabs: used blocks that are cut into objects of one size, with no header on each.
 *
 *     slab:  [ header ][ object ][ object ] ... [ object ][ tally ]
 *
 * To tell such an object from a block, a map has four bytes for each page of the heap. A slab may
 * start anywhere, so no space goes to aligning it. It is at least a page long, so a page meets two
 * slabs at most: one that comes in from below, and one that starts in it.
 *
 *     page:  [ objects of the low slab |     other blocks     | objects of the high slab ]
 *             <-------- low ---------->                        <--------- high --------->
 *
 * The map is a block like any other. It reaches a little past the highest slab, and is freed with
 * the last one, so that it never splits a heap that is otherwise empty. */
#ifndef HEAP_SLABS_H
#define HEAP_SLABS_H

#include "heap/fit.h"

enum {
    PAGE = 1024,
    UNITS_PER_PAGE = PAGE / ALIGNMENT,
    SLAB_OVERHEAD = ALIGNMENT, /* the header and the tally */
};

/* Lengths are in units of ALIGNMENT. A kind is the caller's name for the objects' size, and not 0.
 */
typedef struct {
    uint8_t low, low_kind;
    uint8_t high, high_kind;
} page_t;

/* All 0, except while a sweep sorts a list of spare objects by slab. */
typedef struct {
    uint16_t bytes; /* of those found in this slab so far */
    uint16_t first; /* the last one found, as an offset in the slab */
} tally_t;

static page_t *pages;
static uint32_t page_count, slab_count;

static inline void slabs_init(void) {
    page_count = slab_count = 0;
}

static inline size_t slab_room(const block_t *slab) {
    return block_size(slab) - SLAB_OVERHEAD;
}

static inline tally_t *slab_tally(block_t *slab) {
    return (tally_t *)tag_before(next_block(slab));
}

/* ---- The map ---- */

static inline unsigned unit_of(size_t offset) {
    return offset % PAGE / ALIGNMENT;
}

/* The complement counts from the end of the page. */
static inline bool is_in_high_slab(const page_t *page, size_t offset) {
    return unit_of(~offset) < page->high;
}

/* Makes the compiler have the value in a register here, rather than later and only if needed. */
static inline unsigned computed(unsigned value) {
    __asm__("" : "+r"(value));
    return value;
}

/* The kind of the slab that `payload` lies in, or 0. Which end of its page that is cannot be
 * predicted, so `computed` leads the compiler to choose with conditional moves, not branches. */
static inline unsigned slab_kind(const void *payload) {
    size_t offset = (uintptr_t)payload - (uintptr_t)heap_start;
    if (offset / PAGE >= page_count)
        return 0;
    const page_t *page = &pages[offset / PAGE];
    unsigned low_kind = computed(page->low_kind), high_kind = computed(page->high_kind);
    low_kind = computed(unit_of(offset) < page->low ? low_kind : 0);
    return is_in_high_slab(page, offset) ? high_kind : low_kind;
}

static inline block_t *slab_of(link_t object) {
    link_t page = object / PAGE - !is_in_high_slab(&pages[object / PAGE], object);
    while (pages[page].high == 0)
        page--;
    return block_of(link_at((page + 1) * PAGE - pages[page].high * (link_t)ALIGNMENT));
}

/* Enters a slab in the map, or with kind 0 takes it out. */
static inline void slab_mark(block_t *slab, unsigned kind) {
    link_t start = link_to(payload_of(slab)), last = start + (link_t)slab_room(slab) - 1;
    page_t *page = &pages[start / PAGE], *last_page = &pages[last / PAGE];
    page->high = kind ? (uint8_t)(UNITS_PER_PAGE - unit_of(start)) : 0;
    page->high_kind = (uint8_t)kind;
    while (page++ < last_page) {
        page->low = page < last_page ? UNITS_PER_PAGE : (uint8_t)(unit_of(last) + 1);
        page->low_kind = (uint8_t)kind;
    }
}

/* It grows by a share of its size, so that copying it costs O(1) for each page. */
static inline bool map_reaches(link_t end) {
    size_t needed = end / PAGE + 1, count = needed + needed / 8 + 8;
    if (needed <= page_count)
        return true;
    block_t *block = fit_allocate(size_for(count * sizeof *pages, TAG_SIZE));
    if (!block)
        return false;
    page_t *larger = payload_of(block);
    memset(larger + page_count, 0, (count - page_count) * sizeof *pages);
    if (page_count) {
        memcpy(larger, pages, page_count * sizeof *pages);
        fit_release(block_of(pages));
    }
    pages = larger;
    page_count = (uint32_t)count;
    return true;
}

/* ---- A slab's life ---- */

/* Makes a slab of a used block that has room for at least a page, and under 64 KiB. */
static inline bool slab_open(block_t *slab, unsigned kind) {
    if (!map_reaches(link_to(next_block(slab))))
        return false;
    slab_mark(slab, kind);
    *slab_tally(slab) = (tally_t){0, 0};
    slab_count++;
    return true;
}

static inline void slab_close(block_t *slab) {
    slab_mark(slab, 0);
    fit_release(slab);
    if (--slab_count == 0) {
        fit_release(block_of(pages));
        page_count = 0;
    }
}

/* Breaks a list of spare objects into one list for each slab. The last objects of those lists are
 * chained through their second words, and the first of them is returned. */
static inline link_t sort_by_slab(link_t object, size_t size) {
    link_t tails = 0;
    for (link_t next; object; object = next) {
        block_t *slab = slab_of(object);
        tally_t *tally = slab_tally(slab);
        link_t *words = link_at(object);
        next = words[0];
        words[0] = link_to(slab) + tally->first;
        words[1] = tails;
        tails = tally->bytes ? tails : object;
        *tally = (tally_t){(uint16_t)(tally->bytes + size), (uint16_t)(object - link_to(slab))};
    }
    return tails;
}

/* Closes each slab whose objects are all on the list. Returns how many bytes stay on it. */
static inline size_t sweep_slabs(link_t *list, size_t size) {
    size_t kept = 0;
    link_t tail = sort_by_slab(*list, size);
    for (*list = 0; tail;) {
        block_t *slab = slab_of(tail);
        tally_t tally = *slab_tally(slab);
        link_t *words = link_at(tail);
        tail = words[1];
        if (tally.bytes + size > slab_room(slab)) {
            slab_close(slab);
            continue;
        }
        words[0] = *list;
        *list = link_to(slab) + tally.first;
        *slab_tally(slab) = (tally_t){0, 0};
        kept += tally.bytes;
    }
    return kept;
}

/* ---- Inspection ---- */

/* Whether the map agrees with the blocks: it has each slab from end to end, and nothing else. */
static inline bool slabs_are_sound(void) {
    size_t slabs = 0, starts = 0;
    for (block_t *block = fit_first_block(); block != top; block = next_block(block)) {
        char *start = payload_of(block);
        unsigned kind = slab_kind(start);
        if (kind && (!is_used(block) || slab_room(block) < PAGE || slab_tally(block)->bytes != 0 ||
                     !is_in_high_slab(&pages[link_to(start) / PAGE], link_to(start))))
            return false;
        for (size_t at = slab_room(block); kind && at > 0; at -= min_size(at, PAGE))
            if (slab_kind(start + at - 1) != kind)
                return false;
        slabs += kind != 0;
    }
    for (size_t page = 0; page < page_count; page++)
        starts += pages[page].high != 0;
    return slabs == slab_count && starts == slab_count;
}

#endif
