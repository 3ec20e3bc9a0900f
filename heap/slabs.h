/* Slabs: used blocks that are cut into objects of one size, with no header on each.
 *
 *     slab:  [ header ][ object ][ object ] ... [ object ][ tally ]
 *
 * To tell such an object from a block, a map has four bytes for each page of the heap. A slab may
 * start anywhere, so no space goes to aligning it. It is at least a page long, so a page meets two
 * slabs at most: one that comes in from below, and one that starts in it.
 *
 *     page:  [ objects of the low slab |  the gap: other blocks  | objects of the high slab ]
 *
 * The map is a block like any other. It reaches a little past the highest slab, and is freed with
 * the last one, so that it never splits a heap that is otherwise empty. */
#ifndef HEAP_SLABS_H
#define HEAP_SLABS_H

#include "heap/fit.h"

enum {
    PAGE = 1024,                   /* the map's own unit, and not the machine's */
    STEP = PAGE / (UINT8_MAX + 1), /* so that a place in a page takes one byte */
    PAGE_END = UINT8_MAX, /* as a gap's end, "no slab starts here": no object can be in this step */
    SLAB_OVERHEAD = ALIGNMENT, /* the header and the tally */
};

/* The gap is measured in steps. A kind is the caller's name for the objects' size, and not 0. */
typedef struct {
    uint8_t gap_start, gap_length;
    uint8_t low_kind, high_kind;
} page_t;

/* All 0, except while a sweep sorts a list of spare objects by slab. */
typedef struct {
    uint16_t bytes; /* of those found in this slab so far */
    uint16_t head;  /* of their list, as an offset in the slab */
} tally_t;

/* After the last page comes an empty one, which stands for all that the map does not reach. */
static page_t *pages, empty_page = {0, PAGE_END, 0, 0};
static uint32_t page_count, slab_count;

static inline void slabs_init(void) {
    pages = &empty_page;
    page_count = slab_count = 0;
}

static inline size_t slab_room(const block_t *slab) {
    return block_size(slab) - SLAB_OVERHEAD;
}

static inline tally_t *slab_tally(block_t *slab) {
    return (tally_t *)tag_before(next_block(slab));
}

/* ---- The map ---- */

/* Unlike link_to, it takes NULL, which comes out far past the map. */
static inline size_t offset_of(const void *payload) {
    return (uintptr_t)payload - (uintptr_t)heap_start;
}

static inline uint8_t step_of(size_t offset) {
    return (uint8_t)(offset / STEP);
}

static inline unsigned gap_end(const page_t *page) {
    return (unsigned)page->gap_start + page->gap_length;
}

static inline void set_gap(page_t *page, unsigned start, unsigned end) {
    page->gap_start = (uint8_t)start;
    page->gap_length = (uint8_t)(end - start);
}

/* For a payload or NULL. Every free comes through here, so there is only one branch to predict: a
 * place before the gap wraps around to one after it. */
static inline bool is_in_slab(const void *payload) {
    size_t offset = offset_of(payload);
    const page_t *page = &pages[min_size(offset / PAGE, page_count)];
    return (uint8_t)(step_of(offset) - page->gap_start) >= page->gap_length;
}

static inline bool is_in_high_slab(size_t offset) {
    return step_of(offset) >= pages[offset / PAGE].gap_start;
}

/* Which end of its page an object lies at cannot be predicted, so `computed` leads the compiler to
 * choose with a conditional move, not a branch. */
static inline size_t kind_of_object(const void *object) {
    const page_t *page = &pages[offset_of(object) / PAGE];
    size_t low_kind = computed(page->low_kind), high_kind = computed(page->high_kind);
    return computed(is_in_high_slab(offset_of(object)) ? high_kind : low_kind);
}

static inline block_t *slab_of(link_t object) {
    link_t page = object / PAGE - !is_in_high_slab(object);
    while (gap_end(&pages[page]) == PAGE_END)
        page--;
    return block_of(link_at(page * PAGE + gap_end(&pages[page]) * STEP));
}

/* Enters a slab in the map, or with kind 0 takes it out. */
static inline void slab_mark(block_t *slab, size_t kind) {
    link_t start = link_to(payload_of(slab)), last = start + (link_t)slab_room(slab) - 1;
    page_t *page = &pages[start / PAGE], *last_page = &pages[last / PAGE];
    set_gap(page, page->gap_start, kind ? step_of(start) : PAGE_END);
    page->high_kind = (uint8_t)kind;
    while (page++ < last_page) {
        unsigned covered = page < last_page ? PAGE_END : step_of(last);
        set_gap(page, kind ? covered : 0, gap_end(page));
        page->low_kind = (uint8_t)kind;
    }
}

static inline void release_map(void) {
    if (page_count)
        fit_release(block_of(pages));
}

/* It grows by a share of its size, so that copying it costs O(1) for each page. */
static inline bool map_reaches(link_t end) {
    size_t needed = end / PAGE + 1, count = needed + needed / 8 + 8;
    if (needed <= page_count)
        return true;
    block_t *block = fit_allocate(size_for((count + 1) * sizeof *pages, TAG_SIZE));
    if (!block)
        return false;
    page_t *larger = memcpy(payload_of(block), pages, page_count * sizeof *pages);
    for (size_t page = page_count; page <= count; page++)
        larger[page] = empty_page;
    release_map();
    pages = larger;
    page_count = (uint32_t)count;
    return true;
}

/* ---- A slab's life ---- */

/* Makes a slab of a used block that has room for at least a page, and under 64 KiB. */
static inline bool slab_open(block_t *slab, size_t kind) {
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
        release_map();
        slabs_init();
    }
}

/* Breaks a list of spare objects into one list for each slab. The tails of those lists are chained
 * through their second words, and that chain is returned. */
static inline link_t sort_by_slab(link_t object, size_t size) {
    link_t tails = 0;
    for (link_t next; object; object = next) {
        block_t *slab = slab_of(object);
        tally_t *tally = slab_tally(slab);
        link_t *words = link_at(object);
        next = words[0];
        words[0] = link_to(slab) + tally->head;
        words[1] = tails;
        tails = tally->bytes ? tails : object;
        *tally = (tally_t){(uint16_t)(tally->bytes + size), (uint16_t)(object - link_to(slab))};
    }
    return tails;
}

/* Closes each slab whose objects are all on the list. Returns how many objects stay on it. */
static inline uint32_t sweep_slabs(link_t *list, size_t size) {
    uint32_t kept = 0;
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
        *list = link_to(slab) + tally.head;
        *slab_tally(slab) = (tally_t){0, 0};
        kept += tally.bytes;
    }
    return kept / (uint32_t)size;
}

/* ---- Inspection ---- */

static inline bool is_object_of_kind(const void *payload, size_t kind) {
    return is_in_slab(payload) && kind_of_object(payload) == kind;
}

static inline bool slab_is_sound(block_t *slab) {
    char *start = payload_of(slab);
    if (!is_used(slab) || slab_room(slab) < PAGE || slab_tally(slab)->bytes != 0 ||
        gap_end(&pages[link_to(start) / PAGE]) != step_of(link_to(start)))
        return false;
    for (size_t at = slab_room(slab); at > 0; at -= min_size(at, PAGE))
        if (!is_object_of_kind(start + at - ALIGNMENT, kind_of_object(start)))
            return false;
    return true;
}

/* Whether the map agrees with the blocks: it has each slab from end to end, and nothing else. */
static inline bool slabs_are_sound(void) {
    size_t slabs = 0, starts = 0;
    if (memcmp(&pages[page_count], &empty_page, sizeof empty_page) != 0)
        return false;
    for (block_t *block = fit_first_block(); block != top; block = next_block(block)) {
        if (!is_in_slab(payload_of(block)))
            continue;
        if (!slab_is_sound(block))
            return false;
        slabs++;
    }
    for (size_t page = 0; page < page_count; page++)
        starts += gap_end(&pages[page]) != PAGE_END;
    return slabs == slab_count && starts == slab_count;
}

#endif
