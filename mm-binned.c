/* binned: bins and a designated victim over a buddy system, in a heap that survives a restart
 *
 * The buddy system supplies chunks, which are cut into tagged blocks. Free blocks lie in bins: one
 * for each size under 1 KiB, then eight for each doubling. A request is rounded up to its bin, so
 * any block there fits. If no bin has one, it is cut from the victim, a free block that is kept
 * aside.
 *
 *     heap:    [ state ][ buddy blocks: chunks, direct blocks, free ones, and the map ]
 *     chunk:   [ pad ][ block ][ block ] ... [ block ][ fence: the chunk's room|EDGE ]
 *     direct:  [ pad ][ its room|EDGE ][ one payload above the top bin ...           ]
 *
 * Invariants
 *   - Blocks tile each chunk. No two free ones are adjacent, and only the victim fills its chunk.
 *   - Every free block but the victim is in its bin, and a bin that holds one has its bit set.
 *   - At every instruction, the buddy map and the sizes and USED bits in the headers are true. All
 *     else can be made again from them, which is how mm_resume repairs a call that was cut short.
 *
 * Cost
 *   malloc and free O(1), or O(log n) when a chunk comes or goes    mm_resume O(blocks)
 *   space: 4 bytes a block, and up to 12.5% of rounding; a direct block is a power of two */
#define BUDDY_UNIT_LOG2 12
#include "heap/buddy.h"
#include "heap/check.h"

enum {
    EXACT_LOG2 = 10,
    STEPS_LOG2 = 3,
    TOP_SIZE = 64 << 10, /* anything larger is a direct block */
    MAX_CHUNK_ORDER = 18,
    SKEW = 64, /* see binned_size */

    EXACT_BINS = (1 << EXACT_LOG2) / ALIGNMENT,
    BINS = EXACT_BINS + ((MAX_CHUNK_ORDER - EXACT_LOG2) << STEPS_LOG2),
    BITMAP_WORDS = BINS / 64,

    PAD = ALIGNMENT - TAG_SIZE,
    EDGE = 4,               /* a flag in a header that is no ordinary block's */
    SIGNATURE = 0x314e4942, /* "BIN1": change it whenever the layout of the heap changes */
};

typedef struct {
    block_t dummy; /* see heap/links.h */
    uint32_t signature;
    union {
        void *pointer;
        uint64_t width;
    } root;
    volatile uint32_t in_call;
    link_t victim; /* or 0 */
    uint64_t occupied[BITMAP_WORDS];
    link_t bins[BINS];
    buddy_t buddy;
} state_t;

enum { ARENA_START = (sizeof(state_t) + 15) / 16 * 16 };

static inline state_t *state(void) {
    return (state_t *)heap_start;
}

/* The one store with which a split or a merge takes effect. */
static inline void commit_header(block_t *block, size_t size, tag_t flags) {
    keep_order();
    block->header = (tag_t)size | flags;
    keep_order();
}

static inline void mark_free(block_t *block, size_t size) {
    commit_header(block, size, 0);
    *tag_before(block_after(block, size)) = (tag_t)size;
}

/* ---- Bins ---- */

static inline unsigned bin_of(size_t size) {
    if (size < (1 << EXACT_LOG2) + SKEW)
        return (unsigned)min_size(size / ALIGNMENT, EXACT_BINS - 1);
    size -= SKEW;
    unsigned exponent = floor_log2(size);
    return EXACT_BINS + ((exponent - EXACT_LOG2 - 1) << STEPS_LOG2) +
           (unsigned)(size >> (exponent - STEPS_LOG2));
}

/* The size of the block for a request: the least that its bin holds. Large bins start a cache line
 * past a round number. Then a request for a round number has room for its header, and the headers
 * of equal blocks do not all fall in one set of the cache. */
static inline size_t binned_size(size_t request) {
    size_t size = size_for(request, TAG_SIZE);
    if (size < 1 << EXACT_LOG2)
        return size;
    size = max_size(size - SKEW, 1 << EXACT_LOG2);
    size_t step = (size_t)1 << (floor_log2(size) - STEPS_LOG2);
    return ((size + step - 1) & ~(step - 1)) + SKEW;
}

static inline void add_free(block_t *block, size_t size) {
    unsigned bin = bin_of(size);
    list_insert(&state()->bins[bin], block);
    state()->occupied[bin / 64] |= (uint64_t)1 << bin % 64;
}

/* A bit that stays set on an empty bin is cleared by the search that next meets it. */
static inline void remove_free(const block_t *block) {
    list_remove(block);
}

/* ---- Search ---- */

static inline block_t *find_fit(size_t size) {
    unsigned bin = bin_of(size), word = bin / 64;
    if (state()->bins[bin])
        return block_at(state()->bins[bin]);
    uint64_t *occupied = state()->occupied, bits = occupied[word] & ~(uint64_t)0 << bin % 64;
    for (;;) {
        while (!bits && ++word < BITMAP_WORDS)
            bits = occupied[word];
        if (!bits)
            return NULL;
        link_t first = state()->bins[word * 64 + (unsigned)__builtin_ctzll(bits)];
        if (first)
            return block_at(first);
        occupied[word] &= ~(bits & -bits);
        bits &= bits - 1;
    }
}

/* ---- Split ---- */

/* Uses the first `size` of the `room` bytes at `block`, which are in no bin and end at a block that
 * takes them for free. Returns the rest, or NULL if that is too little for a block. */
static inline block_t *split(block_t *block, size_t room, size_t size, tag_t flags) {
    if (room - size < MIN_BLOCK) {
        commit_header(block, room, flags | USED);
        block_after(block, room)->header &= ~(tag_t)PREV_FREE;
        return NULL;
    }
    block_t *rest = block_after(block, size);
    mark_free(rest, room - size);
    commit_header(block, size, flags | USED);
    return rest;
}

static inline void *place(block_t *block, size_t size) {
    size_t room = block->header;
    remove_free(block);
    block_t *rest = split(block, room, size, 0);
    if (rest)
        add_free(rest, room - size);
    return payload_of(block);
}

static inline void *cut_victim(size_t size) {
    block_t *block = block_at(state()->victim), *rest = split(block, block->header, size, 0);
    state()->victim = rest ? link_to(rest) : 0;
    return payload_of(block);
}

/* ---- Merge ---- */

static inline offset_t chunk_of(const block_t *first) {
    return (offset_t)((const char *)first - PAD - arena);
}

static inline bool fills_chunk(block_t *block, size_t size) {
    return (block_after(block, size)->header | PREV_FREE) == (size | EDGE | PREV_FREE | USED);
}

SLOW_PATH static void release_buddy_block(const block_t *first) {
    buddy_release(chunk_of(first));
}

static inline void retire(block_t *block, size_t size) {
    if (fills_chunk(block, size))
        release_buddy_block(block);
    else
        add_free(block, size);
}

/* Takes a free block out of its bin, and returns whether it was the victim instead. */
static inline bool absorb(const block_t *block) {
    bool is_victim = link_to(block) == state()->victim;
    if (!is_victim)
        remove_free(block);
    return is_victim;
}

static inline void coalesce(block_t *block) {
    size_t size = block_size(block);
    block_t *next = block_after(block, size);
    bool joins_victim = false;
    if (is_used(next)) {
        next->header |= PREV_FREE;
    } else {
        size += next->header;
        joins_victim = absorb(next);
    }
    if (block->header & PREV_FREE) {
        size += *tag_before(block);
        block = prev_block(block);
        joins_victim |= absorb(block);
    }
    mark_free(block, size);
    if (joins_victim)
        state()->victim = link_to(block);
    else
        retire(block, size);
}

/* ---- Growth ---- */

static block_t *first_block_in(offset_t chunk) {
    return (block_t *)(arena + chunk + PAD);
}

static size_t room_in(unsigned order) {
    return order_size(order) - ALIGNMENT;
}

static tag_t direct_header(unsigned order) {
    return (tag_t)room_in(order) | EDGE | USED;
}

/* A new chunk is as large as the arena, up to a limit, so that a small heap stays small. */
SLOW_PATH static void *cut_new_chunk(size_t size) {
    unsigned least = order_for(size + ALIGNMENT);
    unsigned order =
        (unsigned)max_size(least, min_size(order_for(buddy->extent.end), MAX_CHUNK_ORDER));
    if (state()->victim)
        retire(block_at(state()->victim), block_at(state()->victim)->header);
    state()->victim = 0;
    offset_t chunk = buddy_find(order);
    if (chunk == NO_BLOCK && (chunk = buddy_find(order = least)) == NO_BLOCK)
        return NULL;
    block_t *block = first_block_in(chunk);
    mark_free(block, room_in(order));
    next_block(block)->header = (tag_t)room_in(order) | EDGE | PREV_FREE | USED;
    buddy_claim(chunk);
    state()->victim = link_to(block);
    return cut_victim(size);
}

SLOW_PATH static void *allocate_direct(size_t request) {
    if (!is_servable(request))
        return NULL;
    unsigned order = order_for(request + TAG_SIZE + ALIGNMENT);
    offset_t offset = buddy_find(order);
    if (offset == NO_BLOCK)
        return NULL;
    first_block_in(offset)->header = direct_header(order);
    buddy_claim(offset);
    return payload_of(first_block_in(offset));
}

/* ---- The calls ---- */

static inline void set_in_call(bool in_call) {
    keep_order();
    state()->in_call = in_call;
    keep_order();
}

static inline bool is_binnable(size_t request) {
    return request - 1 < TOP_SIZE - TAG_SIZE;
}

static inline void *allocate(size_t request) {
    if (!is_binnable(request))
        return allocate_direct(request);
    size_t size = binned_size(request);
    block_t *block = find_fit(size);
    if (block)
        return place(block, size);
    return state()->victim && block_at(state()->victim)->header >= size ? cut_victim(size)
                                                                        : cut_new_chunk(size);
}

static bool grow_in_place(block_t *block, size_t size) {
    block_t *next = next_block(block);
    if (is_used(next) || block_size(block) + next->header < size)
        return false;
    size_t room = block_size(block) + next->header;
    set_in_call(true);
    bool was_victim = absorb(next);
    block_t *rest = split(block, room, size, block->header & PREV_FREE);
    if (was_victim)
        state()->victim = rest ? link_to(rest) : 0;
    else if (rest)
        add_free(rest, room - size);
    set_in_call(false);
    return true;
}

/* Whether a block of `size` holds the request, and is not more than twice what it needs. */
static inline bool suits(size_t size, size_t request) {
    return request - 1 < size && request + TAG_SIZE <= size && size / 2 <= request + MIN_BLOCK;
}

SLOW_PATH static void *reallocate(void *payload, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    block_t *block = block_of(payload);
    bool is_direct = block->header & EDGE, grows = request + TAG_SIZE > block_size(block);
    if (!is_direct && grows && is_binnable(request) && grow_in_place(block, binned_size(request)))
        return payload;
    return move_payload(payload, block_size(block) - TAG_SIZE, request);
}

/* ---- The interface ---- */

static void find_state(void) {
    heap_start = mem_heap_lo();
    buddy = &state()->buddy;
    arena = heap_start + ARENA_START;
}

/* The signature comes last: a heap without it has never held a block. */
static int format_heap(void) {
    find_state();
    memset(state(), 0, sizeof *state());
    if (!buddy_init())
        return -1;
    state()->signature = SIGNATURE;
    return 0;
}

int mm_init(void) {
    return grow_heap(ARENA_START + order_size(MIN_ORDER)) ? format_heap() : -1;
}

void *mm_malloc(size_t request) {
    set_in_call(true);
    void *payload = allocate(request);
    set_in_call(false);
    return payload;
}

void mm_free(void *payload) {
    if (!payload)
        return;
    set_in_call(true);
    if (block_of(payload)->header & EDGE)
        release_buddy_block(block_of(payload));
    else
        coalesce(block_of(payload));
    set_in_call(false);
}

void *mm_realloc(void *payload, size_t request) {
    return payload && suits(block_size(block_of(payload)), request) ? payload
                                                                    : reallocate(payload, request);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

#include "heap/binned_resume.h"
