/* explicit: one doubly linked list of the free blocks, in order of size
 *
 * A free block's payload is idle, so it can hold links. A search then skips every used block, and
 * because the list is in order of size, the first block that fits is the best one.
 *
 *     heap:  [ list head ][ prologue ][ block ] ... [ block ][ epilogue ]
 *     used:  [ size|1 ][ payload ...     padding ][ size|1 ]
 *     free:  [ size|0 ][ next ][ back ]  ...      [ size|0 ]
 *
 * Invariants
 *   - Blocks tile the heap, and each block's footer equals its header.
 *   - No two free blocks are adjacent: they merge at once.
 *   - The list holds exactly the free blocks, smallest first.
 *
 * Cost, with f free blocks
 *   malloc O(f)    free O(f), to find its place in the list    realloc O(f), and a copy unless the
 *   next block has room    space: 8 bytes a block */
#include "heap/check.h"
#include "heap/links.h"

enum { OVERHEAD = 2 * TAG_SIZE };

static block_t *first_block;
static link_t *free_list;

/* ---- The free list ---- */

static void add_free(block_t *block, size_t size) {
    set_tags(block, size, 0);
    list_insert(list_seek(free_list, size), block);
}

/* ---- Search ---- */

static block_t *find_fit(size_t size) {
    link_t fit = *list_seek(free_list, size);
    return fit ? block_at(fit) : NULL;
}

/* ---- Split ---- */

/* Uses `size` of the `room` bytes at `block`, which are on no list. The rest goes on the list if
 * it can hold tags and two links. */
static void *place(block_t *block, size_t room, size_t size) {
    size_t rest = room - size;
    if (rest >= MIN_BLOCK) {
        set_tags(block, size, USED);
        add_free(next_block(block), rest);
    } else {
        set_tags(block, room, USED);
    }
    return payload_of(block);
}

/* ---- Merge ---- */

/* Takes a block off the list if it is free, and returns how many bytes that gains. */
static size_t absorb(const block_t *block) {
    if (is_used(block))
        return 0;
    list_remove(block);
    return block_size(block);
}

/* Frees a block, joins it with its free neighbours and returns the result. */
static block_t *coalesce(block_t *block) {
    size_t size = block_size(block) + absorb(next_block(block));
    if (!(*tag_before(block) & USED)) {
        block = prev_block(block);
        size += absorb(block);
    }
    add_free(block, size);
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
    size_t offset = first_header_offset(sizeof(block_t) + OVERHEAD);
    heap_start = grow_heap(offset + TAG_SIZE);
    if (!heap_start)
        return -1;
    free_list = &block_at(0)->next; /* the dummy block has no other use for it */
    *free_list = 0;
    first_block = block_at((link_t)offset);
    set_tags(block_at((link_t)offset - OVERHEAD), OVERHEAD, USED); /* the prologue */
    first_block->header = USED;                                    /* the epilogue */
    return 0;
}

void *mm_malloc(size_t request) {
    if (!is_servable(request))
        return NULL;
    size_t size = size_for(request, OVERHEAD);
    block_t *block = find_fit(size);
    if (!block)
        block = extend_heap(size);
    return block ? place(block, absorb(block), size) : NULL;
}

void mm_free(void *payload) {
    if (payload)
        coalesce(block_of(payload));
}

void *mm_realloc(void *payload, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    block_t *block = block_of(payload), *next = next_block(block);
    size_t size = size_for(request, OVERHEAD);
    size_t room = block_size(block) + (is_used(next) ? 0 : block_size(next));
    if (room < size)
        return move_payload(payload, block_size(block) - OVERHEAD, request);
    absorb(next);
    return place(block, room, size);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    walk_blocks(first_block, epilogue(), visit);
}

static bool list_is_ordered(void) {
    size_t previous = 0;
    for (link_t link = *free_list; link; link = block_at(link)->next) {
        if (block_size(block_at(link)) < previous)
            return false;
        previous = block_size(block_at(link));
    }
    return true;
}

bool mm_checkheap(int line) {
    (void)line;
    size_t free_count, listed = 0;
    return *tag_before(first_block) == (OVERHEAD | USED) && epilogue()->header == USED &&
           blocks_are_sound(first_block, epilogue(), FOOTERS_ON_ALL, &free_count) &&
           list_is_sound(free_list, &listed) && listed == free_count && list_is_ordered();
}
