/* hybrid: quick lists and headerless slabs over best fit, for density and speed at once
 *
 * Fast allocators put off the work of merging, and dense ones do it at once. But only the size that
 * the heap reaches is scored, so merging can wait until the heap is about to grow. Three layers:
 *
 *     quick lists   a LIFO list for each kind of small request, and `recent` for all the rest;
 *          |        free is a push and malloc a pop
 *          v
 *     slabs         for sizes at which a header would cost a whole unit       (heap/slabs.h)
 *     blocks        tags, best fit, merging, growth by the shortfall          (heap/fit.h)
 *
 * A small request is "tagged" if its rounding leaves room for a header, and "bare" if not. At an
 * alignment of 16, 17 to 28 bytes are tagged and 29 to 32 are bare; all of them occupy 32.
 *
 * Invariants
 *   - What is on a quick list is still a used block, or an object in a slab, to the layers below.
 *   - List k holds only objects of kind k: even kinds are tagged blocks, odd ones lie in slabs.
 *   - weight_in - weight_out = the sum of the kinds of all objects on the lists
 *   - malloc grows the heap only after merging `recent`, and after a sweep if one is due.
 *
 * Cost
 *   O(1) amortized, apart from realloc's copy: a sweep is paid for by the frees before it.
 *
 * Limits
 *   A heap of under 4 GiB and a request of under 2 GiB; past them, NULL. */
#include "heap/slabs.h"

enum {
    MAX_SMALL = 512,
    FIRST_KIND = 2, /* one unit, tagged */
    KINDS = 2 * MAX_SMALL / ALIGNMENT + 3,

    YOUTH = 32,  /* with no more live blocks than this, the tables would cost more than they save */
    CRADLE = 64, /* kept free before a large first block, so that small ones do not box it in */

    POPULAR = 32, /* misses of a bare kind before it is worth a slab, and while there is no map, */
    MAP_SHARE = 2048, /* one more for each so many bytes of heap that the map would have to cover */
    LONGEST_RUN = 2048,
    LEAST_SWEEP = 1024,

    /* Each kind of slack is held to a share of the heap, or of a block: 64 means 1/64. */
    RUN_SHARE = 64,
    SWEEP_SHARE = 64,    /* this much must lie spare before a sweep, */
    RESPITE_SHARE = 256, /* or, until the heap has grown by this much since the last, */
    URGENT_SHARE = 16,   /* this much */
    GROWTH_SHARE = 1024,
    REALLOC_SHARE = 64,
};

typedef struct {
    link_t lists[KINDS];
    link_t bins[BINS];
    uint8_t demand[KINDS]; /* counts refills; a sweep that finds leftovers takes some away */
} tables_t;

static tables_t *tables;
static uint32_t small_limit, kind_limit; /* 0 until there are tables */
static uint32_t young_blocks;
static link_t recent;

/* An object weighs its kind, which is near enough its size in half units and is at hand. There are
 * two counters so that malloc and free do not wait for each other's sums. */
static uint32_t weight_in, weight_out;
static uint32_t weight_kept; /* by the last sweep */
static size_t respite_end;   /* a size of the heap */

/* ---- Kinds ---- */

/* Twice the units that a request occupies, plus 1 if a header would have added a unit. */
static inline unsigned kind_for(size_t request) {
    if (ALIGNMENT < MIN_BLOCK) /* one unit is too small for a block */
        request = max_size(request, ALIGNMENT);
    return (unsigned)((align_up(request) + align_up(request + TAG_SIZE)) / ALIGNMENT);
}

static inline unsigned kind_of_block(const block_t *block) {
    return block->header / ALIGNMENT * 2;
}

static inline size_t size_of_kind(unsigned kind) {
    return (size_t)(kind / 2) * ALIGNMENT;
}

static inline size_t bytes_of_weight(uint32_t weight) {
    return (size_t)weight * (ALIGNMENT / 2);
}

static inline bool is_bare(unsigned kind) {
    return kind % 2;
}

/* ---- Quick lists ---- */

static inline void push(link_t *list, void *payload) {
    *(link_t *)payload = *list;
    *list = link_to(payload);
}

static inline void *pop(link_t *list) {
    link_t *payload = link_at(*list);
    *list = *payload;
    return payload;
}

static inline void put_spare(unsigned kind, void *payload) {
    weight_in += kind;
    push(&tables->lists[kind], payload);
}

static inline void *take_spare(unsigned kind) {
    weight_out += kind;
    return pop(&tables->lists[kind]);
}

/* ---- Sweeping ---- */

static inline void release_recent(void) {
    link_t rest = recent;
    for (recent = 0; rest;)
        fit_release(block_of(pop(&rest)));
}

/* Blocks from one run tend to be freed in a row. Joining those first saves a trip through the bins.
 */
static void release_in_rows(link_t *list) {
    while (*list) {
        block_t *row = block_of(pop(list));
        tag_t size = (tag_t)block_size(row);
        for (; *list && next_block(block_of(link_at(*list))) == row; size += (tag_t)block_size(row))
            row = block_of(pop(list));
        row->header = size | (row->header & FLAGS);
        fit_release(row);
    }
}

/* Gives back every spare block, and every slab that has only spare objects. */
SLOW_PATH static void sweep(void) {
    weight_kept = 0;
    for (unsigned kind = FIRST_KIND; kind < kind_limit; kind++) {
        if (!tables->lists[kind])
            continue;
        unsigned least = is_bare(kind) ? POPULAR : 0, size = (unsigned)size_of_kind(kind);
        if (tables->demand[kind] > least)
            tables->demand[kind] = (uint8_t)(least + ((tables->demand[kind] - least) / 4));
        if (is_bare(kind))
            weight_kept += (uint32_t)sweep_slabs(&tables->lists[kind], size) / size * kind;
        else
            release_in_rows(&tables->lists[kind]);
    }
    weight_in = weight_kept;
    weight_out = 0;
    respite_end = link_to(top_end) + link_to(top_end) / RESPITE_SHARE;
}

/* A sweep goes over what the last one kept again, so it waits for enough new spares to pay for
 * that. The respite lets the heap grow to hold the lists that a busy program needs, where otherwise
 * each sweep would take them away only for the next refills to make them again. */
static inline bool sweep_is_due(void) {
    uint32_t weight = weight_in - weight_out;
    weight_kept = weight < weight_kept ? weight : weight_kept;
    size_t heap = link_to(top_end), fresh = bytes_of_weight(weight - weight_kept);
    size_t share = heap >= respite_end ? heap / SWEEP_SHARE : heap / URGENT_SHARE;
    return fresh > share + bytes_of_weight(weight_kept) / 2 + LEAST_SWEEP;
}

/* ---- Growth ---- */

static inline size_t share_of(size_t bytes, size_t share) {
    return bytes / share / ALIGNMENT * ALIGNMENT;
}

static block_t *grow_for_first_block(size_t size) {
    if (!fit_reserve(CRADLE + size))
        return NULL;
    block_t *cradle = fit_cut_top(CRADLE), *block = fit_cut_top(size);
    fit_release(cradle);
    return block;
}

/* Called when no free block has room for `size` bytes. */
SLOW_PATH static block_t *make_room(size_t size) {
    block_t *block = NULL;
    if (sweep_is_due()) {
        sweep();
        block = fit_take(size);
    } else if (top_end == (char *)fit_first_block() && size > CRADLE) {
        block = grow_for_first_block(size);
    }
    if (block)
        return block;
    if (fit_reserve(size + share_of(link_to(top), GROWTH_SHARE)) || fit_reserve(size))
        return fit_cut_top(size);
    if (weight_in - weight_out != weight_kept || weight_out != 0)
        sweep(); /* memory is short, so any change since the last sweep is worth a look */
    return fit_allocate(size);
}

/* ---- Refilling a quick list ---- */

/* How a run of objects is laid out, and how long it may be. */
typedef struct {
    size_t size, overhead;
    size_t least, most;
} run_t;

static inline size_t run_length(run_t run, size_t room) {
    return (uint32_t)(min_size(room, run.most) - run.overhead) / (uint32_t)run.size * run.size +
           run.overhead;
}

/* Long runs are fast, and keep blocks of one size together, so that they merge when they die. Short
 * ones waste less. So a kind earns longer runs by asking often. */
static inline size_t earned_run(size_t demand, size_t size) {
    return min_size(min_size(demand * size / 2, LONGEST_RUN), link_to(top) / RUN_SHARE);
}

/* A shorter run will do if it spares the heap from growing. */
static inline block_t *take_run(run_t run, block_t *hole) {
    if (!hole && run.least > top_size() && sweep_is_due()) {
        sweep();
        hole = fit_find(run.least, 1);
    }
    if (hole)
        return fit_cut(hole, run_length(run, block_size(hole)));
    if (run.least <= top_size())
        return fit_cut_top(run_length(run, top_size()));
    block_t *block = make_room(run_length(run, run.most));
    return block ? block : fit_allocate(run.least);
}

/* Lists the objects from `first` on in order of address, which is the order that caches like. */
static inline void list_run(unsigned kind, link_t first, link_t end) {
    link_t size = (link_t)size_of_kind(kind), next = tables->lists[kind];
    uint32_t weight = 0;
    for (link_t object = end; object != first; next = object, weight += kind) {
        object -= size;
        *link_at(object) = next;
        if (!is_bare(kind))
            block_of(link_at(object))->header = size | USED;
    }
    tables->lists[kind] = next;
    weight_in += weight;
}

static void *refill_tagged(unsigned kind, block_t *hole) {
    size_t size = size_of_kind(kind);
    block_t *block = take_run(
        (run_t){size, 0, size, max_size(size, earned_run(tables->demand[kind], size))}, hole);
    if (!block)
        return NULL;
    /* The first block is the caller's, with any sliver that the hole had to spare. */
    size_t others = (uint32_t)block_size(block) / (uint32_t)size * size - size;
    link_t end = link_to(payload_of(next_block(block)));
    block->header -= (tag_t)others;
    list_run(kind, end - (link_t)others, end);
    return payload_of(block);
}

static run_t slab_run(unsigned kind) {
    size_t size = size_of_kind(kind),
           least = (uint32_t)(PAGE + size - 1) / (uint32_t)size * size + SLAB_OVERHEAD;
    return (run_t){size, SLAB_OVERHEAD, least,
                   max_size(least, 2 * earned_run(tables->demand[kind] - (size_t)POPULAR, size))};
}

static void *refill_bare(unsigned kind, run_t run, block_t *hole) {
    block_t *slab = take_run(run, hole);
    if (!slab)
        return NULL;
    if (!slab_open(slab, kind)) {
        fit_release(slab);
        return NULL;
    }
    link_t first = link_to(payload_of(slab));
    list_run(kind, first + (link_t)run.size,
             first + (link_t)((uint32_t)slab_room(slab) / (uint32_t)run.size * run.size));
    return payload_of(slab);
}

static inline void count_demand(unsigned kind) {
    tables->demand[kind] = (uint8_t)(tables->demand[kind] + (tables->demand[kind] < UINT8_MAX));
}

static inline bool deserves_slab(unsigned kind) {
    return tables->demand[kind] > POPULAR + (page_count ? 0 : link_to(top) / MAP_SHARE);
}

/* A bare request takes a tagged block, one unit larger, until its kind has earned a slab. It also
 * does while there are holes too small for a slab, which would otherwise stay empty. */
SLOW_PATH static void *refill(unsigned kind, bool wants_slab) {
    unsigned tagged = kind + is_bare(kind);
    release_recent();
    if (wants_slab) {
        run_t run = slab_run(kind);
        block_t *hole = fit_find(run.least, 1);
        void *object =
            hole || !fit_find(size_of_kind(tagged), 1) ? refill_bare(kind, run, hole) : NULL;
        if (object)
            return object;
        if (tables->lists[tagged])
            return take_spare(tagged);
    }
    if (is_bare(kind))
        count_demand(tagged);
    return refill_tagged(tagged, fit_find(size_of_kind(tagged), 1));
}

SLOW_PATH static void *miss(unsigned kind) {
    count_demand(kind);
    bool wants_slab = is_bare(kind) && deserves_slab(kind);
    unsigned tagged = kind + is_bare(kind);
    return !wants_slab && tables->lists[tagged] ? take_spare(tagged) : refill(kind, wants_slab);
}

/* ---- Large blocks, and all blocks while the heap is young ---- */

SLOW_PATH static void make_tables(void) {
    block_t *block = fit_allocate(size_for(sizeof *tables, TAG_SIZE));
    if (!block)
        return;
    tables = memset(payload_of(block), 0, sizeof *tables);
    fit_use_table(tables->bins);
    small_limit = MAX_SMALL;
    kind_limit = KINDS;
}

SLOW_PATH static void *search_for_block(size_t size) {
    release_recent();
    if (!tables && young_blocks > YOUTH)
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
    return recent && block_size(block_of(link_at(recent))) == size ? pop(&recent)
                                                                   : search_for_block(size);
}

static inline void free_block(void *payload) {
    young_blocks--;
    push(&recent, payload);
}

/* A block that grows at the end of the heap will likely grow again, so it gets a little extra. */
static inline bool resize_block(block_t *block, size_t size) {
    if (next_block(block) != top)
        release_recent();
    else if (size > block_size(block) && fit_resize(block, size + share_of(size, REALLOC_SHARE)))
        return true;
    return fit_resize(block, size);
}

SLOW_PATH static void *reallocate(void *payload, size_t capacity, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    /* A block that is cut to half or less would leave a hole too short for the next like it. Moving
     * it keeps the hole whole. */
    bool should_move = max_size(capacity, request) <= small_limit || request <= capacity / 2;
    if (!should_move && !slab_kind(payload) &&
        resize_block(block_of(payload), size_for(request, TAG_SIZE)))
        return payload;
    void *moved = move_payload(payload, capacity, request);
    return moved || request > capacity ? moved : payload;
}

/* ---- The interface ---- */

int mm_init(void) {
    tables = NULL;
    small_limit = kind_limit = young_blocks = recent = 0;
    weight_in = weight_out = weight_kept = 0;
    respite_end = 0;
    slabs_init();
    return fit_init() ? 0 : -1;
}

void *mm_malloc(size_t request) {
    if (request - 1 >= small_limit)
        return allocate_block(request);
    unsigned kind = kind_for(request);
    return tables->lists[kind] ? take_spare(kind) : miss(kind);
}

void mm_free(void *payload) {
    unsigned kind = slab_kind(payload);
    if (kind || (payload && (kind = kind_of_block(block_of(payload))) < kind_limit))
        put_spare(kind, payload);
    else if (payload)
        free_block(payload);
}

void *mm_realloc(void *payload, size_t request) {
    size_t capacity = size_of_kind(slab_kind(payload));
    if (!capacity && payload)
        capacity = block_size(block_of(payload)) - TAG_SIZE;
    bool fits_snugly =
        request - 1 < capacity && capacity - request < MIN_BLOCK + capacity / REALLOC_SHARE;
    return fits_snugly ? payload : reallocate(payload, capacity, request);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    fit_walk(visit);
    for (link_t link = recent; link; link = *link_at(link))
        visit(block_of(link_at(link)), block_size(block_of(link_at(link))), WALK_SPARE);
    for (unsigned kind = FIRST_KIND; kind < kind_limit; kind++)
        for (link_t link = tables->lists[kind]; link; link = *link_at(link))
            visit(link_at(link), size_of_kind(kind), WALK_SPARE);
}

/* `kind` is 0 for `recent`, whose blocks may have any size. */
static bool is_spare_of_kind(link_t link, unsigned kind) {
    if (link % ALIGNMENT != 0 || link >= link_to(top))
        return false;
    if (is_bare(kind))
        return slab_kind(link_at(link)) == kind &&
               (link - link_to(payload_of(slab_of(link)))) % size_of_kind(kind) == 0;
    const block_t *block = block_of(link_at(link));
    return !slab_kind(link_at(link)) && is_used(block) &&
           (kind == 0 || kind_of_block(block) == kind);
}

static bool spares_are_sound(link_t link, unsigned kind, uint32_t *weight) {
    for (size_t most = mem_heapsize() / ALIGNMENT; link; link = *link_at(link), *weight += kind)
        if (most-- == 0 || !is_spare_of_kind(link, kind)) /* a longer list must be a cycle */
            return false;
    return true;
}

bool mm_checkheap(int line) {
    (void)line;
    uint32_t weight = 0;
    if (!fit_is_sound() || !slabs_are_sound() || !spares_are_sound(recent, 0, &weight))
        return false;
    for (unsigned kind = FIRST_KIND; kind < kind_limit; kind++)
        if (!spares_are_sound(tables->lists[kind], kind, &weight))
            return false;
    return weight == weight_in - weight_out;
}
