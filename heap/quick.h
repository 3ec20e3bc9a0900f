/* Quick lists: freed objects wait here, unmerged, until they are used again or swept away.
 *
 *     lists[4] --> [ hdr | link ... ] --> [ hdr | link ... ]      even kinds: tagged blocks
 *     lists[5] --> [ link ...       ] --> [ link ...       ]      odd kinds: bare objects in slabs
 *     recent   --> [ hdr | link ...               ] --> ...       blocks that have no other list
 *
 * A "unit" is ALIGNMENT bytes. A small request's "kind" says how many units it occupies, and
 * whether it is "tagged", with room for a header in its rounding, or "bare". At an alignment of 16,
 * 17 to 28 bytes are tagged and 29 to 32 are bare; all of them occupy 32.
 *
 * Invariants
 *   - A "spare", which is what lies on a list, is still in use as far as the layers below know.
 *   - lists[k] holds only objects of kind k.
 *   - weight_in - weight_out = the sum of the kinds of all objects in lists[] */
#ifndef HEAP_QUICK_H
#define HEAP_QUICK_H

#include "heap/slabs.h"

enum {
    MAX_SMALL = 512,
    FIRST_KIND = 2,
    KINDS = 2 * MAX_SMALL / ALIGNMENT + 3, /* the last holds MAX_SMALL bytes and a header */

    SWEEP_SHARE = 64,   /* spares of 1/64 of the heap are worth a sweep, */
    LEAST_SWEEP = 1024, /* and this many bytes more */
    SWEEP_COST = 32768, /* an empty sweep and the refills after it, in bytes of spares */
    TRAFFIC_FACTOR = 8, /* a sweep is cheap beside this many times as many bytes of requests */
    URGENT_FACTOR = 64, /* when memory is short, a byte freed pays for sweeping this many */
    CROWDED_SHARE = 4,  /* spares crowd a heap when they are 1/4 of it */

    MARKED = 4, /* a header's third flag, set only while a sweep walks a crowded heap */
};

static link_t *lists;
static uint32_t kind_limit; /* 0 while there is no table */
static link_t recent;

/* An object weighs its kind, which is near enough its size in half units and is at hand. Both sums
 * start again at each sweep, so what went out also tells how busy the program has been since. */
static uint32_t weight_in, weight_out;
static uint32_t weight_kept; /* by the last sweep, in slabs that it could not close */
static link_t swept_end;     /* where the heap ended then */

static inline void quick_init(void) {
    kind_limit = recent = swept_end = 0;
    weight_in = weight_out = weight_kept = 0;
}

/* Takes a table of KINDS empty lists. Until then, every block that is freed goes to `recent`. */
static inline void quick_use_table(link_t *table) {
    lists = table;
    kind_limit = KINDS;
}

/* ---- Kinds ---- */

/* Twice the units that a request occupies, plus 1 if a header would have added a unit. */
static inline size_t kind_for(size_t request) {
    if (ALIGNMENT < MIN_BLOCK) /* one unit is too small for a block */
        request = max_size(request, ALIGNMENT);
    return (align_up(request) + align_up(request + TAG_SIZE)) / ALIGNMENT;
}

static inline size_t kind_of_block(const block_t *block) {
    return (size_t)(block->header / ALIGNMENT) * 2;
}

static inline bool is_bare(size_t kind) {
    return kind % 2;
}

static inline size_t size_of_kind(size_t kind) {
    return kind / 2 * ALIGNMENT;
}

static inline size_t bytes_of_weight(uint32_t weight) {
    return (size_t)weight * (ALIGNMENT / 2);
}

/* ---- Lists ---- */

static inline void push(link_t *list, void *payload) {
    *(link_t *)payload = *list;
    *list = link_to(payload);
}

static inline void *pop(link_t *list) {
    link_t *payload = link_at(*list);
    *list = *payload;
    return payload;
}

/* A block's way from one free to the next malloc is a chain of loads and stores, so each cycle here
 * counts. `computed` keeps the compiler from spending one on putting &lists[kind] in a register. */
static inline void put_spare(size_t kind, void *payload) {
    weight_in += (uint32_t)kind;
    *(link_t *)payload = lists[kind];
    lists[computed(kind)] = link_to(payload);
}

static inline void *take_spare(size_t kind) {
    link_t *payload = link_at(lists[kind]);
    weight_out += (uint32_t)kind;
    lists[computed(kind)] = *payload;
    return payload;
}

/* Lists `count` new objects from `first` on. They come out in order of address, as caches like. */
static ALWAYS_INLINE void put_run(size_t kind, link_t first, uint32_t count) {
    link_t size = (link_t)size_of_kind(kind), next = lists[kind];
    for (link_t object = first + count * size; object != first; next = object) {
        object -= size;
        *link_at(object) = next;
        if (!is_bare(kind))
            block_of(link_at(object))->header = size | USED;
    }
    lists[kind] = next;
    weight_in += count * (uint32_t)kind;
}

/* ---- Releasing blocks to the layer below, which merges them ---- */

static inline void release_recent(void) {
    link_t rest = recent;
    for (recent = 0; rest;)
        fit_release(block_of(pop(&rest)));
}

static inline void release_tagged(void) {
    for (size_t kind = FIRST_KIND; kind < kind_limit; kind += 2)
        while (lists[kind])
            fit_release(block_of(take_spare(kind)));
}

/* Releases as one block the marked ones that start at `row`. Returns the next used block. */
static inline block_t *release_marked_row(block_t *row) {
    block_t *end = next_block(row);
    while (end != top && (end->header & MARKED))
        end = next_block(end);
    block_t *next_used = end == top || is_used(end) ? end : next_block(end);
    row->header = (link_to(end) - link_to(row)) | (row->header & PREV_FREE) | USED;
    fit_release(row);
    return next_used;
}

/* With release_tagged, blocks go in and out of the bins many times before all neighbours have met.
 * In order of address, each row of them goes in once, but that takes a walk of the whole heap. */
static inline void release_tagged_by_address(void) {
    for (size_t kind = FIRST_KIND; kind < kind_limit; kind += 2)
        while (lists[kind])
            block_of(pop(&lists[kind]))->header |= MARKED;
    for (block_t *block = fit_first_block(); block < top;)
        block = block->header & MARKED ? release_marked_row(block) : next_block(block);
}

/* ---- Sweeping ---- */

static inline size_t spare_bytes(void) {
    return bytes_of_weight(weight_in - weight_out);
}

/* Releases every tagged spare, and every slab that has only spare objects. */
static inline void quick_sweep(void) {
    if (spare_bytes() > link_to(top) / CROWDED_SHARE)
        release_tagged_by_address();
    else
        release_tagged();
    weight_kept = 0;
    for (size_t kind = FIRST_KIND + 1; kind < kind_limit; kind += 2)
        if (lists[kind])
            weight_kept += (uint32_t)kind * sweep_slabs(&lists[kind], size_of_kind(kind));
    weight_in = weight_kept;
    weight_out = 0;
    swept_end = link_to(top_end);
}

/* Strikes from what the last sweep kept whatever must have been used since. Returns the rest. */
static inline size_t settle_kept(void) {
    uint32_t weight = weight_in - weight_out;
    weight_kept = weight < weight_kept ? weight : weight_kept;
    return bytes_of_weight(weight_kept);
}

/* What the last sweep kept is gone over again, so new spares must pay for that. If it crowds the
 * heap, growth can pay too, because a few frees may have emptied all of those slabs. */
static inline bool sweep_promises_much(void) {
    size_t heap = link_to(top_end), kept = settle_kept();
    if (spare_bytes() - kept > heap / SWEEP_SHARE + LEAST_SWEEP + kept)
        return true;
    return kept > heap / CROWDED_SHARE && heap - swept_end > kept / 2;
}

static inline bool sweep_is_cheap(void) {
    return bytes_of_weight(weight_out / TRAFFIC_FACTOR) > spare_bytes() + SWEEP_COST;
}

static inline bool sweep_is_due(void) {
    return sweep_promises_much() || sweep_is_cheap();
}

/* For a heap that cannot grow. Even then, a sweep for each failed request would be quadratic. */
static inline bool sweep_is_affordable(void) {
    return weight_in - weight_kept > weight_kept / URGENT_FACTOR;
}

/* ---- Inspection ---- */

static inline void quick_walk(visitor_t *visit) {
    for (link_t link = recent; link; link = *link_at(link))
        visit(block_of(link_at(link)), block_size(block_of(link_at(link))), WALK_SPARE);
    for (size_t kind = FIRST_KIND; kind < kind_limit; kind++)
        for (link_t link = lists[kind]; link; link = *link_at(link))
            visit(link_at(link), size_of_kind(kind), WALK_SPARE);
}

/* `kind` is 0 for `recent`, whose blocks may have any size. */
static inline bool is_spare_of_kind(link_t link, size_t kind) {
    if (link % ALIGNMENT != 0 || link >= link_to(top))
        return false;
    if (is_bare(kind))
        return is_object_of_kind(link_at(link), kind) &&
               (link - link_to(payload_of(slab_of(link)))) % size_of_kind(kind) == 0;
    const block_t *block = block_of(link_at(link));
    return !is_in_slab(link_at(link)) && is_used(block) &&
           (kind == 0 || kind_of_block(block) == kind);
}

static inline bool spares_are_sound(link_t link, size_t kind, uint32_t *weight) {
    for (size_t most = mem_heapsize() / ALIGNMENT; link;
         link = *link_at(link), *weight += (uint32_t)kind)
        if (most-- == 0 || !is_spare_of_kind(link, kind)) /* a longer list must be a cycle */
            return false;
    return true;
}

static inline bool quick_is_sound(void) {
    uint32_t weight = 0;
    for (size_t kind = FIRST_KIND; kind < kind_limit; kind++)
        if (!spares_are_sound(lists[kind], kind, &weight))
            return false;
    return spares_are_sound(recent, 0, &weight) && weight == weight_in - weight_out;
}

#endif
