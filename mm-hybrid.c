/* hybrid: quick lists and headerless slabs over best fit, for density and speed at once
 *
 * Fast allocators put off the work of merging, and dense ones do it at once. But only the size that
 * the heap reaches is scored, so merging can wait until the heap is about to grow. Three layers:
 *
 *     quick lists    heap/quick.h   one for each kind of request: free pushes and malloc pops
 *      |      |
 *      |    slabs    heap/slabs.h   for "bare" kinds, to which a header would add a whole unit
 *      |      |
 *       blocks       heap/fit.h     tags, best fit, merging, growth by the shortfall
 *
 * This file has the policy that joins them: which list serves a request, how an empty list is
 * refilled, and when the heap grows. Read heap/quick.h first.
 *
 * Invariants, besides those of the layers
 *   - A request is routed to its own kind or, if bare, to the tagged kind that is a unit larger.
 *   - malloc grows the heap, for all but the map, only once `recent` is merged and no sweep is due.
 *
 * Cost
 *   O(1) amortized: a sweep is paid for by the requests and the growth before it. Realloc's copy is
 *   extra, and so is a look at each free block of 1 MiB or so when a request is that large.
 *
 * Limits
 *   A heap of under 4 GiB and a request of under 2 GiB; past them, NULL. */
#include "heap/quick.h"

enum {
    YOUTH = 32,  /* with no more live blocks than this, the tables would cost more than they save */
    CRADLE = 64, /* kept free before a large first block, so that small ones do not box it in */

    /* A bare kind gets slabs after size / 4 of its objects have been made with headers. Slabs need
     * a map, so they also wait until there has been a bare object for each KiB of the heap. */
    SLAB_PRICE = 4,
    MAP_PRICE = 1024,

    LONGEST_RUN = 2048,
    RUN_SHARE = 64,     /* a run takes no more than 1/64 of the heap */
    SLAB_FACTOR = 4,    /* a slab has an overhead to spread, so it may be this many runs long */
    WIDE_HOLE = 32768,  /* a run that splits a hole this wide may cost as much as growth */
    RECENT_SEARCH = 4,  /* blocks of `recent` looked at for an exact fit */
    REALLOC_SHARE = 64, /* a block may be 1/64 larger than realloc was asked for */
};

/* Each sweep makes the counts fade, so that they follow a program from phase to phase. */
typedef struct {
    link_t lists[KINDS];
    link_t bins[BINS];
    uint8_t routes[MAX_SMALL / TAG_SIZE]; /* the kind that serves each size of request for now */
    uint8_t refills[KINDS];
    uint8_t headers_paid[KINDS / 2]; /* by the objects of each bare kind */
} tables_t;

static uint32_t small_limit;  /* 0 until there are tables */
static uint32_t young_blocks; /* mallocs less frees, until then */
static uint32_t bare_objects; /* made, in slabs or not, since there was last a map to give up */

/* The lists come first, so one pointer serves the whole fast path. */
static inline tables_t *tables(void) {
    return (tables_t *)lists;
}

static inline uint8_t *route_of(size_t request) {
    return &tables()->routes[(request - 1) / TAG_SIZE];
}

static inline void count_up(uint8_t *counter, size_t count) {
    *counter = (uint8_t)min_size(*counter + count, UINT8_MAX);
}

static inline void count_down(uint8_t *counter) {
    *counter = (uint8_t)(*counter - (*counter > 0));
}

/* ---- Growth ---- */

SLOW_PATH static void sweep(void) {
    bool had_map = page_count != 0;
    quick_sweep();
    if (had_map && page_count == 0)
        bare_objects = 0;
    tables_t *counts = tables();
    for (size_t kind = 0; kind < KINDS; kind++)
        counts->refills[kind] /= 2;
    for (size_t pair = 0; pair < KINDS / 2; pair++)
        count_down(&counts->headers_paid[pair]);
}

SLOW_PATH static block_t *sweep_and_allocate(size_t size) {
    sweep();
    return fit_allocate(size);
}

SLOW_PATH static block_t *allocate_near_limit(size_t size) {
    if (sweep_is_affordable())
        sweep();
    else
        release_tagged();
    return fit_allocate(size); /* what was released may have lengthened the top */
}

SLOW_PATH static block_t *allocate_first_block(size_t size) {
    if (size <= CRADLE || !fit_reserve(CRADLE + size))
        return fit_allocate(size);
    block_t *cradle = fit_cut_top(CRADLE), *block = fit_cut_top(size);
    fit_release(cradle);
    return block;
}

/* Called when no free block has room for `size` bytes. */
static ALWAYS_INLINE block_t *make_room(size_t size) {
    if (sweep_is_due())
        return sweep_and_allocate(size);
    if (top_end == (char *)fit_first_block())
        return allocate_first_block(size);
    return fit_reserve(size) ? fit_cut_top(size) : allocate_near_limit(size);
}

/* ---- Runs: many objects of one kind, cut from one block ---- */

/* How a run is laid out, and how long it may be. */
typedef struct {
    size_t size, overhead;
    size_t least, most;
} run_t;

static inline uint32_t objects_in(run_t run, size_t length) {
    return (uint32_t)(length - run.overhead) / (uint32_t)run.size;
}

static inline size_t run_length(run_t run, size_t room) {
    return objects_in(run, min_size(room, run.most)) * run.size + run.overhead;
}

/* Long runs are fast, and keep blocks of one size together, so that they merge when they die. Short
 * ones waste less. So each refill earns a kind a quarter of an object more, and 16 bytes. */
static inline size_t earned_length(size_t kind) {
    size_t earned = (tables()->refills[kind] + (size_t)1) * (size_of_kind(kind) / 4 + 16);
    return min_size(earned, min_size(LONGEST_RUN, link_to(top) / RUN_SHARE));
}

static inline run_t tagged_run(size_t kind) {
    size_t size = size_of_kind(kind);
    return (run_t){size, 0, size, max_size(size, earned_length(kind))};
}

static inline run_t slab_run(size_t kind) {
    uint32_t size = (uint32_t)size_of_kind(kind);
    size_t least = (PAGE + size - 1) / size * size + SLAB_OVERHEAD;
    return (run_t){size, SLAB_OVERHEAD, least, max_size(least, SLAB_FACTOR * earned_length(kind))};
}

/* `hole` is a free block with room for the shortest run, or NULL if there is none. A shorter run
 * will do if it spares the heap from growing. */
static ALWAYS_INLINE block_t *take_run(run_t run, block_t *hole) {
    size_t room = hole ? block_size(hole) : top_size();
    if ((room < run.least || room > WIDE_HOLE) && sweep_is_due()) {
        sweep();
        hole = fit_find(run.least, FIRST_FIT);
    }
    if (hole)
        return fit_cut(hole, run_length(run, block_size(hole)));
    if (run.least <= top_size())
        return fit_cut_top(run_length(run, top_size()));
    block_t *block = make_room(run_length(run, run.most));
    return block ? block : fit_allocate(run.least);
}

/* ---- Refilling a quick list ---- */

/* Lists a run of tagged blocks but for the first, which it returns. `wanted` is the kind that the
 * request would have liked. */
SLOW_PATH static void *refill_tagged(size_t kind, size_t wanted) {
    release_recent();
    run_t run = tagged_run(kind);
    block_t *block = take_run(run, fit_find(run.least, FIRST_FIT));
    if (!block)
        return NULL;
    uint32_t count = objects_in(run, block_size(block));
    link_t others = (count - 1) * (link_t)run.size, end = link_to(payload_of(next_block(block)));
    block->header -= others; /* so the first keeps any sliver that the hole had to spare */
    put_run(kind, end - others, count - 1);
    count_up(&tables()->refills[kind], 1);
    if (is_bare(wanted)) {
        count_up(&tables()->headers_paid[wanted / 2], count);
        bare_objects += count;
    } else if (kind > FIRST_KIND) { /* bare requests that borrow from this list must ask again */
        *route_of(size_of_kind(kind - 1)) = (uint8_t)(kind - 1);
    }
    return payload_of(block);
}

/* The same with a new slab, or NULL. If no hole can take a slab but one can take a tagged block,
 * the answer is NULL too, so that the small holes fill up before the heap grows. */
SLOW_PATH static void *refill_bare(size_t kind) {
    release_recent();
    run_t run = slab_run(kind);
    block_t *hole = fit_find(run.least, FIRST_FIT);
    block_t *slab =
        hole || !fit_find(size_of_kind(kind + 1), FIRST_FIT) ? take_run(run, hole) : NULL;
    if (!slab)
        return NULL;
    if (!slab_open(slab, kind)) {
        fit_release(slab);
        return NULL;
    }
    uint32_t count = objects_in(run, block_size(slab));
    put_run(kind, link_to(payload_of(slab)) + (link_t)run.size, count - 1);
    count_up(&tables()->refills[kind], 1);
    bare_objects += count;
    return payload_of(slab);
}

/* What counts is how many objects a kind has needed at once, not how often it asks: one that is
 * freed and taken again a million times would leave its slab all but empty. */
static inline bool deserves_slab(size_t kind) {
    return tables()->headers_paid[kind / 2] > size_of_kind(kind) / SLAB_PRICE &&
           bare_objects > link_to(top) / MAP_PRICE;
}

/* The list that `request` is routed to is empty. A bare request that can have no slab borrows from
 * the tagged kind above it, until that list runs out in turn. */
SLOW_PATH static void *miss(size_t request) {
    size_t kind = kind_for(request), tagged = kind + 1;
    if (!is_bare(kind))
        return refill_tagged(kind, kind);
    void *object = lists[kind] ? take_spare(kind) : deserves_slab(kind) ? refill_bare(kind) : NULL;
    *route_of(request) = (uint8_t)(object ? kind : tagged);
    if (object)
        return object;
    return lists[tagged] ? take_spare(tagged) : refill_tagged(tagged, kind);
}

/* ---- Large blocks, and all blocks while the heap is young ---- */

SLOW_PATH static void make_tables(void) {
    block_t *block = fit_allocate(size_for(sizeof(tables_t), TAG_SIZE));
    if (!block)
        return;
    quick_use_table(memset(payload_of(block), 0, sizeof(tables_t)));
    fit_use_table(tables()->bins);
    for (size_t request = TAG_SIZE; request <= MAX_SMALL; request += TAG_SIZE)
        *route_of(request) = (uint8_t)kind_for(request);
    small_limit = MAX_SMALL;
}

SLOW_PATH static void *search_for_block(size_t size) {
    release_recent();
    if (!small_limit && young_blocks > YOUTH)
        make_tables();
    block_t *block = fit_take(size);
    if (!block)
        block = make_room(size);
    return block ? payload_of(block) : NULL;
}

/* Programs often ask for the very size that they have just freed. */
static inline void *allocate_block(size_t request) {
    if (!is_servable(request))
        return NULL;
    size_t size = size_for(request, TAG_SIZE);
    young_blocks++;
    link_t *place = &recent;
    for (int seen = 0; seen < RECENT_SEARCH && *place; seen++, place = link_at(*place))
        if (block_size(block_of(link_at(*place))) == size)
            return pop(place);
    return search_for_block(size);
}

static inline void give_back(size_t kind, void *payload) {
    if (kind < kind_limit) {
        put_spare(kind, payload);
    } else {
        young_blocks--;
        push(&recent, payload);
    }
}

/* ---- Resizing ---- */

/* A block that grows at the end of the heap will likely grow again, so it gets a little extra. */
static inline bool resize_block(block_t *block, size_t size) {
    size_t extra = size / REALLOC_SHARE / ALIGNMENT * ALIGNMENT;
    if (next_block(block) != top)
        release_recent();
    else if (size > block_size(block) && fit_resize(block, size + extra))
        return true;
    return fit_resize(block, size);
}

static inline size_t capacity_of(size_t kind) {
    return size_of_kind(kind) - (is_bare(kind) ? 0 : TAG_SIZE);
}

/* There was nowhere to move the block, but the search may have swept spares out of its way. */
SLOW_PATH static void *stay_if_possible(void *payload, size_t kind, size_t request) {
    bool fits = request <= capacity_of(kind) ||
                (!is_bare(kind) && resize_block(block_of(payload), size_for(request, TAG_SIZE)));
    return fits ? payload : NULL;
}

/* Unlike move_payload, it knows the kind, which spares a second look at the map. */
SLOW_PATH static void *relocate(void *payload, size_t kind, size_t request) {
    void *moved = mm_malloc(request);
    if (!moved)
        return stay_if_possible(payload, kind, request);
    memcpy(moved, payload, min_size(capacity_of(kind), request));
    give_back(kind, payload);
    return moved;
}

/* Small blocks move, since the lists make that cheap. So does a block that is cut to half or less:
 * in place, it would leave a hole too short for the next like it. */
SLOW_PATH static void *resize_or_relocate(void *payload, size_t kind, size_t request) {
    if (!is_servable(request))
        return realloc_edge_case(payload, request);
    bool is_small = kind < kind_limit && request <= MAX_SMALL;
    bool stays = !is_small && !is_bare(kind) && request > capacity_of(kind) / 2 &&
                 resize_block(block_of(payload), size_for(request, TAG_SIZE));
    return stays ? payload : relocate(payload, kind, request);
}

static inline void *reallocate(void *payload, size_t kind, size_t capacity, size_t request) {
    bool fits_well =
        request - 1 < capacity && capacity - request < MIN_BLOCK + capacity / REALLOC_SHARE;
    return fits_well ? payload : resize_or_relocate(payload, kind, request);
}

/* ---- The interface ---- */

int mm_init(void) {
    small_limit = young_blocks = bare_objects = 0;
    quick_init();
    slabs_init();
    return fit_init() ? 0 : -1;
}

void *mm_malloc(size_t request) {
    if (request - 1 >= small_limit)
        return allocate_block(request);
    size_t kind = *route_of(request);
    return lists[kind] ? take_spare(kind) : miss(request);
}

void mm_free(void *payload) {
    if (is_in_slab(payload))
        put_spare(kind_of_object(payload), payload);
    else if (payload)
        give_back(kind_of_block(block_of(payload)), payload);
}

void *mm_realloc(void *payload, size_t request) {
    if (is_in_slab(payload)) {
        size_t kind = kind_of_object(payload);
        return reallocate(payload, kind, size_of_kind(kind), request);
    }
    if (!payload)
        return mm_malloc(request);
    const block_t *block = block_of(payload);
    return reallocate(payload, kind_of_block(block), block_size(block) - TAG_SIZE, request);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    fit_walk(visit);
    quick_walk(visit);
}

static bool routes_are_sound(void) {
    for (size_t request = TAG_SIZE; request <= small_limit; request += TAG_SIZE) {
        size_t kind = kind_for(request), route = *route_of(request);
        if (route != kind && route != kind + is_bare(kind))
            return false;
    }
    return true;
}

bool mm_checkheap(int line) {
    (void)line;
    return fit_is_sound() && slabs_are_sound() && quick_is_sound() && routes_are_sound();
}
