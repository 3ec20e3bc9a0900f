/* buddy: a growing binary buddy system, with no header on used blocks
 *
 * Every request is rounded up to a power of two. A larger block is halved until it is that size,
 * and a freed block merges only with its buddy, which one XOR finds. That gives up space, a quarter
 * on average, for having no search and no tags: a request for a power of two wastes nothing.
 *
 *     heap:   [ list heads ][ the arena: blocks, one of which is the map ]
 *     used:   [ payload ...                                     padding ]
 *     free:   [ order ][ next ][ back ]  ...
 *
 * Invariants
 *   - A block of 2^k bytes starts at a multiple of 2^k in the arena.
 *   - No free block has a free buddy of its own order: they merge at once.
 *   - List k holds exactly the free blocks of order k.
 *
 * Cost, in a heap of n bytes
 *   malloc and free O(log n)    realloc the same, and a copy if the block must grow
 *   space: the rounding, and two bits of map for each 16 bytes
 *
 * The mechanics are in heap/buddy.h, because mm-binned.c stands on them too. */
#define BUDDY_UNIT_LOG2 4
#include "heap/buddy.h"

typedef struct {
    block_t dummy; /* see heap/links.h */
    buddy_t buddy;
} state_t;

enum { ARENA_START = (sizeof(state_t) + 15) / 16 * 16 };

static offset_t offset_of(const void *payload) {
    return (offset_t)((const char *)payload - arena);
}

/* ---- The interface ---- */

int mm_init(void) {
    heap_start = grow_heap(ARENA_START);
    if (!heap_start)
        return -1;
    buddy = &((state_t *)heap_start)->buddy;
    arena = heap_start + ARENA_START;
    return buddy_init() ? 0 : -1;
}

void *mm_malloc(size_t request) {
    offset_t offset = is_servable(request) ? buddy_find(order_for(request)) : NO_BLOCK;
    if (offset == NO_BLOCK)
        return NULL;
    buddy_claim(offset);
    return arena + offset;
}

void mm_free(void *payload) {
    if (payload)
        buddy_release(offset_of(payload));
}

void *mm_realloc(void *payload, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    unsigned order = order_at(offset_of(payload));
    if (order_for(request) > order)
        return move_payload(payload, order_size(order), request);
    buddy_split(offset_of(payload), order, order_for(request));
    return payload;
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    for (offset_t offset = 0; offset < buddy->extent.end; offset = buddy_next(offset))
        visit(arena + offset, order_size(order_at(offset)),
              cell_at(offset) == CELL_USED ? WALK_USED : WALK_FREE);
}

bool mm_checkheap(int line) {
    (void)line;
    return buddy_is_sound();
}
