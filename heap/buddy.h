/* A binary buddy system that grows with the heap. The includer sets BUDDY_UNIT_LOG2.
 *
 * A block of order k has 2^k bytes and starts at a multiple of that in the arena. Its buddy, the
 * other half of the block that it was split from, is at its offset with bit k flipped.
 *
 * Blocks have no tags. A map has a cell of two bits for each unit, which says whether a used block
 * starts there, a free one, or none. A block ends where the next one starts. The map is itself a
 * used block; when the arena outgrows it, one twice its size is made at the arena's end.
 *
 *     arena:  [ used, 2 units ][ free, 1 ][ used, 1 ][ free, 4 units                ]
 *     map:      USED    -        FREE       USED       FREE     -       -       -
 *
 * Each store to the map leaves it true, and all else can be rebuilt from it. So a process that is
 * killed at any moment leaves a heap that buddy_rebuild can repair. */
#ifndef HEAP_BUDDY_H
#define HEAP_BUDDY_H

#include "heap/links.h"

enum {
    ORDERS = 32,
    MIN_ORDER = BUDDY_UNIT_LOG2,
    CELL_BITS = 2,
    CELLS_PER_BYTE = 4,
    REACH_LOG2 = MIN_ORDER + 2, /* one byte of map covers this much of the arena */
};
enum cell { CELL_INSIDE, CELL_USED, CELL_FREE };

typedef uint32_t offset_t; /* from the start of the arena */
static const offset_t NO_BLOCK = UINT32_MAX;

/* The two change together, so they share one word that a single store replaces. */
typedef union {
    struct {
        offset_t map, end;
    };
    _Alignas(8) uint64_t both;
} extent_t;

typedef struct {
    extent_t extent;
    uint32_t occupied; /* bit k: list k is not empty */
    link_t lists[ORDERS];
} buddy_t;

static buddy_t *buddy; /* in the heap, before the arena */
static char *arena;

/* No store moves across this. A kill stops a process between two instructions, so holding the
 * compiler to the order is enough. */
static inline void keep_order(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline size_t order_size(unsigned order) {
    return (size_t)1 << order;
}

static inline unsigned order_for(size_t size) {
    return size <= order_size(MIN_ORDER) ? MIN_ORDER : floor_log2(size - 1) + 1;
}

/* ---- The map ---- */

static inline uint8_t *cell_byte(offset_t map, offset_t offset) {
    return (uint8_t *)arena + map + (offset >> REACH_LOG2);
}

static inline unsigned cell_shift(offset_t offset) {
    return (offset >> MIN_ORDER) % CELLS_PER_BYTE * CELL_BITS;
}

static inline enum cell cell_at(offset_t offset) {
    return (enum cell)(*cell_byte(buddy->extent.map, offset) >> cell_shift(offset) & 3);
}

static inline void set_cell_in(offset_t map, offset_t offset, enum cell cell) {
    volatile uint8_t *byte = cell_byte(map, offset);
    keep_order();
    *byte = (uint8_t)((*byte & ~(3U << cell_shift(offset))) | (unsigned)cell << cell_shift(offset));
    keep_order();
}

static inline void set_cell(offset_t offset, enum cell cell) {
    set_cell_in(buddy->extent.map, offset, cell);
}

static inline unsigned order_at(offset_t offset) {
    unsigned order = MIN_ORDER;
    while (order < ORDERS - 1 && order_size(order) < buddy->extent.end - offset &&
           cell_at(offset + (offset_t)order_size(order)) == CELL_INSIDE)
        order++;
    return order;
}

/* The order of the map that an arena of `end` bytes has. */
static inline unsigned map_order(size_t end) {
    return (unsigned)max_size(order_for(end), MIN_ORDER + REACH_LOG2) - REACH_LOG2;
}

static inline void set_extent(offset_t map, offset_t end) {
    extent_t extent = {.map = map, .end = end};
    keep_order();
    __atomic_store_n(&buddy->extent.both, extent.both, __ATOMIC_RELAXED);
    keep_order();
}

/* ---- Free lists. A free block's header holds its order. ---- */

static inline block_t *buddy_block(offset_t offset) {
    return (block_t *)(arena + offset);
}

static inline void buddy_list(offset_t offset, unsigned order) {
    buddy_block(offset)->header = order;
    list_insert(&buddy->lists[order], buddy_block(offset));
    buddy->occupied |= 1U << order;
}

static inline void buddy_unlist(offset_t offset, unsigned order) {
    list_remove(buddy_block(offset));
    buddy->occupied &= ~((uint32_t)(buddy->lists[order] == 0) << order);
}

/* ---- Merge ---- */

/* Lists a block that the map has as free, joined with each free buddy that starts below `horizon`.
 */
static inline void buddy_merge(offset_t offset, unsigned order, offset_t horizon) {
    for (; order < ORDERS - 1; order++) {
        offset_t other = offset ^ (offset_t)order_size(order);
        if (other >= horizon || cell_at(other) != CELL_FREE || buddy_block(other)->header != order)
            break;
        buddy_unlist(other, order);
        set_cell(offset | other, CELL_INSIDE);
        offset &= other;
    }
    buddy_list(offset, order);
}

static inline void buddy_release(offset_t offset) {
    unsigned order = order_at(offset);
    set_cell(offset, CELL_FREE);
    buddy_merge(offset, order, buddy->extent.end);
}

/* ---- Growth ---- */

static inline bool heap_covers(size_t end, size_t more) {
    size_t have = (size_t)(heap_end() - arena) - end;
    return more <= have || grow_heap(more - have);
}

static inline bool move_map(void) {
    extent_t old = buddy->extent;
    unsigned order = map_order(old.end);
    size_t size = order_size(order);
    if (!heap_covers(old.end, 2 * size))
        return false;
    memcpy(arena + old.end, arena + old.map, size);
    memset(arena + old.end + size, 0, size);
    set_cell_in(old.end, old.end, CELL_USED);
    set_cell_in(old.end, old.map, CELL_FREE);
    set_extent(old.end, old.end + 2 * (offset_t)size);
    buddy_merge(old.map, order, buddy->extent.end);
    return true;
}

/* Adds one block to the arena: the largest, up to `order`, that may start at its end. */
static inline bool buddy_extend(unsigned order) {
    offset_t end = buddy->extent.end;
    if (end >> REACH_LOG2 == order_size(map_order(end)))
        return move_map();
    order = (unsigned)min_size(order, (unsigned)__builtin_ctz(end));
    if (!heap_covers(end, order_size(order)))
        return false;
    set_cell(end, CELL_FREE);
    set_extent(buddy->extent.map, end + (offset_t)order_size(order));
    buddy_merge(end, order, buddy->extent.end);
    return true;
}

/* ---- Search and split ---- */

/* Gives back the upper halves of a block until it has order `to`. */
static inline void buddy_split(offset_t offset, unsigned order, unsigned to) {
    while (order-- > to) {
        offset_t upper = offset + (offset_t)order_size(order);
        set_cell(upper, CELL_FREE);
        buddy_list(upper, order);
    }
}

/* A block of that order, or NO_BLOCK. It is on no list, but still free in the map: the caller makes
 * it ready, and then calls buddy_claim. */
static inline offset_t buddy_find(unsigned order) {
    while (buddy->occupied >> order == 0)
        if (!buddy_extend(order))
            return NO_BLOCK;
    unsigned found = order + (unsigned)__builtin_ctz(buddy->occupied >> order);
    offset_t offset = buddy->lists[found] - link_to(arena);
    buddy_unlist(offset, found);
    buddy_split(offset, found, order);
    return offset;
}

static inline void buddy_claim(offset_t offset) {
    set_cell(offset, CELL_USED);
}

/* ---- Setting up ---- */

/* The arena starts as one unit, which is its map. */
static inline bool buddy_init(void) {
    if (!heap_covers(0, order_size(MIN_ORDER)))
        return false;
    memset(buddy, 0, sizeof *buddy);
    memset(arena, 0, order_size(MIN_ORDER));
    set_cell(0, CELL_USED);
    set_extent(0, (offset_t)order_size(MIN_ORDER));
    return true;
}

static inline offset_t buddy_next(offset_t offset) {
    return offset + (offset_t)order_size(order_at(offset));
}

/* Makes the lists again from the map. */
static inline void buddy_rebuild(void) {
    buddy->occupied = 0;
    memset(buddy->lists, 0, sizeof buddy->lists);
    for (offset_t offset = 0, next; offset < buddy->extent.end; offset = next) {
        next = buddy_next(offset);
        if (cell_at(offset) == CELL_FREE)
            buddy_merge(offset, order_at(offset), offset);
    }
}

/* ---- Inspection ---- */

static inline bool cells_are_clear(offset_t from, offset_t to) {
    const offset_t reach = 1 << REACH_LOG2;
    while (from < to) {
        bool is_whole_byte = from % reach == 0 && to - from >= reach;
        if (is_whole_byte ? *cell_byte(buddy->extent.map, from) != 0 : cell_at(from) != CELL_INSIDE)
            return false;
        from += is_whole_byte ? reach : (offset_t)order_size(MIN_ORDER);
    }
    return true;
}

/* Whether the map lies in the heap and cuts the arena into aligned blocks. Counts the free ones. */
static inline bool buddy_map_is_sound(size_t *free_count) {
    extent_t extent = buddy->extent;
    offset_t unit = (offset_t)order_size(MIN_ORDER);
    if (extent.end == 0 || extent.end > (size_t)(heap_end() - arena) ||
        (extent.map | extent.end) % unit != 0 || extent.map >= extent.end ||
        order_size(map_order(extent.end)) > extent.end - extent.map ||
        cell_at(extent.map) != CELL_USED || order_at(extent.map) != map_order(extent.end))
        return false;
    *free_count = 0;
    for (offset_t offset = 0; offset < extent.end; offset = buddy_next(offset)) {
        size_t size = order_size(order_at(offset));
        enum cell cell = cell_at(offset);
        if ((cell != CELL_USED && cell != CELL_FREE) || offset % size != 0 ||
            size > extent.end - offset || !cells_are_clear(offset + unit, offset + (offset_t)size))
            return false;
        *free_count += cell == CELL_FREE;
    }
    return true;
}

static inline bool buddy_list_is_sound(unsigned order, size_t *listed) {
    if ((buddy->occupied >> order & 1) != (buddy->lists[order] != 0))
        return false;
    for (const link_t *place = &buddy->lists[order]; *place;
         place = &block_at(*place)->next, ++*listed) {
        offset_t offset = *place - link_to(arena), other = offset ^ (offset_t)order_size(order);
        if (offset >= buddy->extent.end || offset % order_size(MIN_ORDER) != 0 ||
            cell_at(offset) != CELL_FREE || order_at(offset) != order ||
            buddy_block(offset)->header != order || buddy_block(offset)->back != link_to(place))
            return false;
        if (other < buddy->extent.end && cell_at(other) == CELL_FREE && order_at(other) == order)
            return false; /* the two should have merged */
    }
    return true;
}

static inline bool buddy_is_sound(void) {
    size_t free_count, listed = 0;
    if (!buddy_map_is_sound(&free_count))
        return false;
    for (unsigned order = 0; order < ORDERS; order++)
        if (!buddy_list_is_sound(order, &listed))
            return false;
    return listed == free_count;
}

#endif
