/* implicit: boundary tags and a first-fit search over all blocks
 *
 * The simplest allocator that reuses memory. Each block carries its size at both ends, so the heap
 * is a list without any links: add a block's size to reach the next, read the tag before it to
 * reach the previous.
 *
 *     heap:   [ prologue ][ block ][ block ] ... [ block ][ epilogue ]
 *     block:  [ size|used ][ payload ... padding ][ size|used ]
 *
 * Invariants
 *   - Blocks tile the heap, and each block's footer equals its header.
 *   - No two free blocks are adjacent: they merge at once.
 *   - The prologue and the epilogue are marked used, so a merge never leaves the heap.
 *
 * Cost, with n blocks in the heap, free or not
 *   malloc O(n)    free O(1)    realloc O(n) and a copy    space: 8 bytes a block
 *
 * PLACEMENT chooses among the blocks that fit. */
#include "heap/check.h"
#include "heap/tags.h"

enum placement { FIRST_FIT, NEXT_FIT, BEST_FIT, WORST_FIT };
#ifndef PLACEMENT
#define PLACEMENT FIRST_FIT
#endif

enum { OVERHEAD = 2 * TAG_SIZE };

static block_t *first_block;
static block_t *rover; /* where the last search ended */

/* ---- Search ---- */

static bool fits(const block_t *block, size_t size) {
    return !is_used(block) && block_size(block) >= size;
}

static block_t *first_fit(block_t *block, const block_t *end, size_t size) {
    for (; block != end; block = next_block(block))
        if (fits(block, size))
            return block;
    return NULL;
}

static block_t *next_fit(size_t size) {
    block_t *block = first_fit(rover, epilogue(), size);
    return block ? block : first_fit(first_block, rover, size);
}

static block_t *best_fit(size_t size) {
    block_t *best = NULL;
    for (block_t *block = first_block; block_size(block) != 0; block = next_block(block)) {
        if (fits(block, size) && block_size(block) == size)
            return block;
        if (fits(block, size) && (!best || block_size(block) < block_size(best)))
            best = block;
    }
    return best;
}

static block_t *worst_fit(size_t size) {
    block_t *worst = NULL;
    for (block_t *block = first_block; block_size(block) != 0; block = next_block(block))
        if (fits(block, size) && (!worst || block_size(block) > block_size(worst)))
            worst = block;
    return worst;
}

static block_t *find_fit(size_t size) {
    switch (PLACEMENT) {
    case NEXT_FIT:
        return next_fit(size);
    case BEST_FIT:
        return best_fit(size);
    case WORST_FIT:
        return worst_fit(size);
    default:
        return first_fit(first_block, epilogue(), size);
    }
}

/* ---- Split ---- */

/* Uses the first `size` bytes of a free block. The rest stays free if it can be a block. */
static void *place(block_t *block, size_t size) {
    size_t rest = block_size(block) - size;
    if (rest >= MIN_BLOCK) {
        set_tags(block, size, USED);
        set_tags(next_block(block), rest, 0);
    } else {
        set_tags(block, size + rest, USED);
    }
    rover = block;
    return payload_of(block);
}

/* ---- Merge ---- */

/* Frees a block, joins it with its free neighbours and returns the result. */
static block_t *coalesce(block_t *block) {
    size_t size = block_size(block);
    block_t *next = next_block(block);
    if (!is_used(next))
        size += block_size(next);
    if (!(*tag_before(block) & USED)) {
        block = prev_block(block);
        size += block_size(block);
    }
    set_tags(block, size, 0);
    if (rover > block && rover < next_block(block))
        rover = block; /* the header that it pointed at is gone */
    return block;
}

/* ---- Growth ---- */

/* Returns a free block of at least `size` bytes at the end of the heap, or NULL. */
static block_t *extend_heap(size_t size) {
    block_t *block = epilogue();
    tag_t last = *tag_before(block);
    size_t shortfall = last & USED ? size : size - last;
    if (!grow_heap(shortfall))
        return NULL;
    set_tags(block, shortfall, USED);
    next_block(block)->header = USED;
    return coalesce(block);
}

/* ---- The interface ---- */

int mm_init(void) {
    size_t offset = first_header_offset(OVERHEAD);
    char *start = grow_heap(offset + TAG_SIZE);
    if (!start)
        return -1;
    first_block = rover = (block_t *)(start + offset);
    set_tags((block_t *)(start + offset - OVERHEAD), OVERHEAD, USED); /* the prologue */
    first_block->header = USED;                                       /* the epilogue */
    return 0;
}

void *mm_malloc(size_t request) {
    if (!is_servable(request))
        return NULL;
    size_t size = size_for(request, OVERHEAD);
    block_t *block = find_fit(size);
    if (!block)
        block = extend_heap(size);
    return block ? place(block, size) : NULL;
}

void mm_free(void *payload) {
    if (payload)
        coalesce(block_of(payload));
}

void *mm_realloc(void *payload, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    size_t size = block_size(block_of(payload));
    if (size_for(request, OVERHEAD) == size)
        return payload;
    return move_payload(payload, size - OVERHEAD, request);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    walk_blocks(first_block, epilogue(), visit);
}

bool mm_checkheap(int line) {
    (void)line;
    size_t free_count;
    return *tag_before(first_block) == (OVERHEAD | USED) && epilogue()->header == USED &&
           blocks_are_sound(first_block, epilogue(), FOOTERS_ON_ALL, &free_count);
}
