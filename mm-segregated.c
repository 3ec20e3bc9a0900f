/* segregated: a size-ordered list for each size class, found through a bitmap
 *
 * Splitting the free list by size makes every list short, and a bitmap finds the first class with
 * a block in one instruction. Only a merge reads a footer, and only a free block's, so used blocks
 * drop theirs: a bit in the next header says whether there is one to read.
 *
 *     heap:  [ 64 list heads ][ block ] ... [ block ][ epilogue ]
 *     used:  [ size|prev_free|1 ][ payload ...            padding ]
 *     free:  [ size|0 ][ next ][ back ][ twins, if large ]  ...  [ size|0 ]
 *
 * A large class has one block of each size on its list. Others of that size hang from it as its
 * twins, so that a thousand equal blocks are one step of a search and not a thousand.
 *
 * Invariants
 *   - Blocks tile the heap. No two free blocks are adjacent.
 *   - A header has PREV_FREE exactly when the block before it is free.
 *   - Each free block is on the list of its class, or a twin of one that is. Lists run from small
 * to large.
 *   - Bit c of `occupied` is set exactly when list c is not empty.
 *
 * Cost, with k different sizes free in one class
 *   malloc and free O(1) for a class of one size, else O(k)    realloc the same, and a copy unless
 *   the next block or the end of the heap has room    space: 4 bytes a block */
#include "heap/check.h"
#include "heap/links.h"

enum {
    CLASSES = 64,       /* one bit of `occupied` each */
    EXACT_LOG2 = 5,     /* the first 32 classes hold one size each; */
    STEPS_LOG2 = 2,     /* then each doubling of the size is cut into four */
    GROWTH_STEP = 4096, /* the least that the heap grows for a small block */
};

static uint64_t occupied;
static size_t typical_size; /* a moving average of recent blocks */

/* ---- The free lists ---- */

static inline link_t *list_of(unsigned bin) {
    return link_at(sizeof(block_t)) + bin;
}

static inline block_t *first_block(void) {
    return block_at((link_t)first_header_offset(link_to(list_of(CLASSES))));
}

static inline unsigned class_of(size_t size) {
    size_t units = size / ALIGNMENT;
    if (units < 1 << EXACT_LOG2)
        return (unsigned)units;
    unsigned doublings = floor_log2(units) - EXACT_LOG2;
    size_t step = (units >> (doublings + EXACT_LOG2 - STEPS_LOG2)) - (1 << STEPS_LOG2);
    return (unsigned)min_size((1 << EXACT_LOG2) + (doublings << STEPS_LOG2) + step, CLASSES - 1);
}

static inline bool is_large(size_t size) {
    return size >= ALIGNMENT << EXACT_LOG2;
}

/* The head of a large block's list of twins. A twin's own is empty. */
static inline link_t *twins_of(block_t *block) {
    return (link_t *)(block + 1);
}

/* Where a large block belongs in `list`: among the twins of its size, or before the next size up.
 */
static inline link_t *place_for(link_t *list, size_t size) {
    link_t *place = list_seek(list, size);
    return *place && block_size(block_at(*place)) == size ? twins_of(block_at(*place)) : place;
}

static inline void add_free(block_t *block, size_t size) {
    unsigned bin = class_of(size);
    set_tags(block, size, 0);
    if (is_large(size))
        *twins_of(block) = 0;
    list_insert(is_large(size) ? place_for(list_of(bin), size) : list_of(bin), block);
    occupied |= (uint64_t)1 << bin;
}

/* Puts a block's first twin beside it on the list, and gives it the others. */
static void promote_twin(block_t *block) {
    block_t *heir = block_at(*twins_of(block));
    *twins_of(heir) = heir->next;
    block_at(heir->next)->back = link_to(twins_of(heir));
    list_insert(&block->next, heir);
}

static inline void remove_free(block_t *block) {
    if (is_large(block->header) && *twins_of(block))
        promote_twin(block);
    /* If the block is first on its list, `back` names the head, and with it the class. */
    link_t bin = (block->back - link_to(list_of(0))) / sizeof(link_t);
    uint64_t was_alone = (bin < CLASSES) & (block->next == 0);
    occupied &= ~(was_alone << bin % CLASSES);
    list_remove(block);
}

/* ---- Search ---- */

static inline block_t *smallest_fit(size_t size) {
    unsigned bin = class_of(size);
    if (is_large(size)) {
        link_t fit = *list_seek(list_of(bin), size);
        if (fit || ++bin == CLASSES)
            return fit ? block_at(fit) : NULL;
    }
    uint64_t larger = occupied >> bin;
    return larger ? block_at(*list_of(bin + (unsigned)__builtin_ctzll(larger))) : NULL;
}

/* A twin is cheaper to take, and was freed more recently. */
static inline block_t *find_fit(size_t size) {
    block_t *fit = smallest_fit(size);
    return fit && is_large(fit->header) && *twins_of(fit) ? block_at(*twins_of(fit)) : fit;
}

/* ---- Split ---- */

/* Uses the first `size` of the `room` bytes at `block`, which are on no list. */
static inline void *place(block_t *block, size_t room, size_t size) {
    tag_t flags = (block->header & PREV_FREE) | USED;
    block_t *next = block_after(block, room);
    if (room - size >= MIN_BLOCK) {
        block->header = (tag_t)size | flags;
        add_free(block_after(block, size), room - size);
        next->header |= PREV_FREE;
    } else {
        block->header = (tag_t)room | flags;
        next->header &= ~(tag_t)PREV_FREE;
    }
    return payload_of(block);
}

/* Uses the last `size` of those bytes instead. */
static inline void *place_high(block_t *block, size_t room, size_t size) {
    block_t *used = block_after(block, room - size);
    add_free(block, room - size);
    used->header = (tag_t)size | PREV_FREE | USED;
    block_after(used, size)->header &= ~(tag_t)PREV_FREE;
    return payload_of(used);
}

/* Blocks of like size tend to die together. Cutting small and large ones from opposite ends keeps
 * each kind together, so that what they leave behind merges. */
static inline bool belongs_high(size_t size) {
    typical_size += (size >> 3) - (typical_size >> 3);
    return size < typical_size / 2;
}

/* ---- Merge ---- */

/* Takes a block off its list if it is free, and returns how many bytes that gains. */
static inline size_t absorb(block_t *block) {
    if (is_used(block))
        return 0;
    remove_free(block);
    return block_size(block);
}

/* Frees a block, joins it with its free neighbours and returns the result. */
static inline block_t *coalesce(block_t *block) {
    size_t size = block_size(block) + absorb(next_block(block));
    if (block->header & PREV_FREE) {
        block = prev_block(block);
        remove_free(block);
        size += block_size(block);
    }
    add_free(block, size);
    block_after(block, size)->header |= PREV_FREE;
    return block;
}

/* ---- Growth ---- */

/* Adds `bytes` of free space to the end of the heap. Returns the last block, or NULL. */
static block_t *append_free(size_t bytes) {
    block_t *block = epilogue();
    if (!grow_heap(bytes))
        return NULL;
    block->header += (tag_t)bytes;
    next_block(block)->header = USED;
    return coalesce(block);
}

/* Returns a free block of at least `size` bytes at the end of the heap, or NULL. The heap grows by
 * the shortfall only, except that small blocks need a stretch with two ends to be cut from. */
static block_t *extend_heap(size_t size) {
    block_t *end = epilogue();
    size_t shortfall = size - (end->header & PREV_FREE ? *tag_before(end) : 0);
    size_t step = min_size(GROWTH_STEP, align_up(mem_heapsize() / 16));
    block_t *block = size < step ? append_free(step) : NULL;
    return block ? block : append_free(shortfall);
}

/* ---- The interface ---- */

int mm_init(void) {
    size_t tables = sizeof(block_t) + CLASSES * sizeof(link_t);
    heap_start = grow_heap(first_header_offset(tables) + TAG_SIZE);
    if (!heap_start)
        return -1;
    memset(heap_start, 0, tables);
    occupied = 0;
    typical_size = 0;
    first_block()->header = USED; /* the epilogue */
    return 0;
}

void *mm_malloc(size_t request) {
    if (!is_servable(request))
        return NULL;
    size_t size = size_for(request, TAG_SIZE);
    block_t *block = find_fit(size);
    if (!block && !(block = extend_heap(size)))
        return NULL;
    size_t room = block_size(block);
    remove_free(block);
    if (belongs_high(size) && room - size >= MIN_BLOCK)
        return place_high(block, room, size);
    return place(block, room, size);
}

void mm_free(void *payload) {
    if (payload)
        coalesce(block_of(payload));
}

void *mm_realloc(void *payload, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    block_t *block = block_of(payload), *next = next_block(block);
    size_t size = size_for(request, TAG_SIZE);
    size_t room = block_size(block) + (is_used(next) ? 0 : block_size(next));
    if (room < size) {
        bool is_last = block_size(block_after(block, room)) == 0;
        if (!is_last || !grow_heap(size - room))
            return move_payload(payload, block_size(block) - TAG_SIZE, request);
        block_after(block, size)->header = USED; /* the new epilogue */
        room = size;
    }
    absorb(next);
    return place(block, room, size);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    walk_blocks(first_block(), epilogue(), visit);
}

static bool twins_are_sound(block_t *block, size_t *listed) {
    if (!list_is_sound(twins_of(block), listed))
        return false;
    for (link_t link = *twins_of(block); link; link = block_at(link)->next)
        if (block_at(link)->header != block->header || *twins_of(block_at(link)))
            return false;
    return true;
}

static bool class_is_sound(unsigned bin, size_t *listed) {
    if (!list_is_sound(list_of(bin), listed) || (occupied >> bin & 1) != (*list_of(bin) != 0))
        return false;
    size_t previous = 0;
    for (link_t link = *list_of(bin); link; link = block_at(link)->next) {
        size_t size = block_size(block_at(link));
        if (class_of(size) != bin ||
            (is_large(size) && (size <= previous || !twins_are_sound(block_at(link), listed))))
            return false;
        previous = size;
    }
    return true;
}

bool mm_checkheap(int line) {
    (void)line;
    size_t free_count, listed = 0;
    if ((epilogue()->header & ~(tag_t)PREV_FREE) != USED ||
        !blocks_are_sound(first_block(), epilogue(), FOOTERS_ON_FREE, &free_count))
        return false;
    for (unsigned bin = 0; bin < CLASSES; bin++)
        if (!class_is_sound(bin, &listed))
            return false;
    return listed == free_count;
}
