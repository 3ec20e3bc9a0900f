/* pool: the two-level pool of SGI's STL, with no header on small objects
 *
 * Requests above 128 bytes go to the first level, a general allocator. Smaller ones are rounded up
 * to a step and served from a list for each size, linked through the free objects themselves. An
 * empty list is refilled with a run of 20 objects, cut from a pool that comes from the first level.
 *
 *     a chunk:  [ header ][ run: 32 32 32 ... ][ run: 64 64 ... ][ the pool: not cut yet ]
 *     lists:    #3 --> 32 --> 32 --> 0       #7 --> 64 --> 0
 *
 * SGI's deallocate is told the size, but mm_free is not. So a table of marks, in order of address,
 * says where each run starts and what size its objects have. That is 8 bytes a run, not an object.
 *
 * Invariants
 *   - An object's size is that of the last mark at or before it; size 0 means the first level.
 *   - List n holds only objects of (n + 1) * STEP bytes.
 *   - Objects never merge, and a chunk never returns to the first level.
 *
 * Cost of small objects, with r runs
 *   allocate and deallocate O(1)    mm_free O(log r)    a refill O(r) at worst, to insert a mark
 *   space: the rounding, and every object ever cut stays with its size */
#include "heap/fit.h"

enum {
    STEP = ALIGNMENT,
    MAX_SMALL = 128,
    LISTS = MAX_SMALL / STEP,
    RUN_LENGTH = 20,
    MARKS_PER_REFILL = 6, /* both ends of a leftover, a borrowed object and a run */
    FIRST_MARKS = 32,
};

typedef struct {
    link_t start;
    uint32_t object_size;
} mark_t;

static link_t *lists;
static char *pool;
static mark_t *marks;
static uint32_t pool_size, obtained, mark_count, mark_capacity;
static void (*out_of_memory_handler)(void);

/* ---- The first level ---- */

/* The handler is to free some memory, or else to unset itself. Returns the previous one. */
void (*mm_set_oom_handler(void (*handler)(void)))(void);
void (*mm_set_oom_handler(void (*handler)(void)))(void) {
    void (*previous)(void) = out_of_memory_handler;
    out_of_memory_handler = handler;
    return previous;
}

static void *try_first_level(size_t request) {
    block_t *block = fit_allocate(size_for(request, TAG_SIZE));
    return block ? payload_of(block) : NULL;
}

static void *first_level(size_t request) {
    void *payload;
    while (!(payload = try_first_level(request)) && out_of_memory_handler)
        out_of_memory_handler();
    return payload;
}

/* ---- The table of runs ---- */

/* The last mark at or before `link`. The first mark is at 0, so there always is one. */
static mark_t *mark_of(link_t link) {
    mark_t *mark = marks;
    for (uint32_t count = mark_count; count > 1; count -= count / 2)
        mark = mark[count / 2].start <= link ? mark + count / 2 : mark;
    return mark;
}

static void set_mark(link_t start, uint32_t object_size) {
    mark_t *mark = mark_of(start);
    if (mark->start != start) {
        mark++;
        memmove(mark + 1, mark, (size_t)(marks + mark_count++ - mark) * sizeof *mark);
    }
    *mark = (mark_t){start, object_size};
}

static void mark_run(const char *run, size_t bytes, size_t object_size) {
    link_t end = link_to(run + bytes);
    set_mark(end, mark_of(end)->object_size); /* what follows the run keeps its size */
    set_mark(link_to(run), (uint32_t)object_size);
}

static bool reserve_marks(void) {
    if (mark_count + MARKS_PER_REFILL <= mark_capacity)
        return true;
    mark_t *larger = try_first_level(2 * sizeof *marks * mark_capacity);
    if (!larger)
        return false;
    memcpy(larger, marks, mark_count * sizeof *marks);
    fit_release(block_of(marks));
    marks = larger;
    mark_capacity *= 2;
    return true;
}

/* ---- The second level ---- */

static link_t *list_of(size_t size) {
    return &lists[(size - 1) / STEP];
}

static void push(link_t *list, void *object) {
    *(link_t *)object = *list;
    *list = link_to(object);
}

static void *pop(link_t *list) {
    link_t *object = link_at(*list);
    *list = *object;
    return object;
}

static void retire_leftover(void) {
    if (pool_size == 0)
        return;
    mark_run(pool, pool_size, pool_size);
    push(list_of(pool_size), pool);
    pool_size = 0;
}

/* Makes a pool of one free object of `size` or the nearest size above it. */
static bool borrow_pool(size_t size) {
    for (; size <= MAX_SMALL; size += STEP) {
        if (*list_of(size)) {
            pool = pop(list_of(size));
            pool_size = (uint32_t)size;
            mark_run(pool, size, size); /* parts it from the run that it was in */
            return true;
        }
    }
    return false;
}

/* Each chunk is larger by a share of all before it, so that a big heap asks seldom. */
static bool renew_pool(size_t size) {
    size_t bytes = 2 * size * RUN_LENGTH + align_up(obtained / 16);
    char *chunk = try_first_level(bytes);
    if (!chunk && borrow_pool(size))
        return true;
    if (!chunk && !(chunk = first_level(bytes)))
        return false;
    pool = chunk;
    pool_size = (uint32_t)bytes;
    obtained += (uint32_t)bytes;
    return true;
}

/* Cuts up to `*count` objects from the pool and says how many it cut. */
static char *chunk_alloc(size_t size, size_t *count) {
    if (pool_size < size) {
        retire_leftover();
        if (!renew_pool(size))
            return NULL;
    }
    *count = min_size(*count, pool_size / size);
    char *run = pool;
    pool += *count * size;
    pool_size -= (uint32_t)(*count * size);
    mark_run(run, *count * size, size);
    return run;
}

static void *refill(size_t size) {
    size_t count = RUN_LENGTH;
    char *run = reserve_marks() ? chunk_alloc(size, &count) : NULL;
    while (run && --count > 0)
        push(list_of(size), run + count * size);
    return run;
}

/* ---- SGI's interface, in which the caller remembers the size ---- */

void *mm_allocate(size_t size);
void *mm_allocate(size_t size) {
    if (size > MAX_SMALL)
        return first_level(size);
    return *list_of(size) ? pop(list_of(size)) : refill(align_up(size));
}

void mm_deallocate(void *payload, size_t size);
void mm_deallocate(void *payload, size_t size) {
    if (size > MAX_SMALL)
        fit_release(block_of(payload));
    else
        push(list_of(size), payload);
}

/* ---- The interface ---- */

static size_t capacity_of(void *payload) {
    size_t size = mark_of(link_to(payload))->object_size;
    return size ? size : block_size(block_of(payload)) - TAG_SIZE;
}

int mm_init(void) {
    out_of_memory_handler = NULL;
    if (!fit_init() || !(lists = try_first_level((LISTS + BINS) * sizeof *lists)) ||
        !(marks = try_first_level(FIRST_MARKS * sizeof *marks)))
        return -1;
    memset(lists, 0, LISTS * sizeof *lists);
    fit_use_table(lists + LISTS);
    marks[0] = (mark_t){0, 0};
    mark_count = 1;
    mark_capacity = FIRST_MARKS;
    pool = NULL;
    pool_size = obtained = 0;
    return 0;
}

void *mm_malloc(size_t request) {
    return is_servable(request) ? mm_allocate(request) : NULL;
}

void mm_free(void *payload) {
    if (payload)
        mm_deallocate(payload, capacity_of(payload));
}

void *mm_realloc(void *payload, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    size_t capacity = capacity_of(payload);
    bool stays = capacity > MAX_SMALL && request > MAX_SMALL
                     ? fit_resize(block_of(payload), size_for(request, TAG_SIZE))
                     : align_up(request) == capacity;
    return stays ? payload : move_payload(payload, capacity, request);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    fit_walk(visit);
    for (size_t size = STEP; size <= MAX_SMALL; size += STEP)
        for (link_t link = *list_of(size); link; link = *link_at(link))
            visit(link_at(link), size, WALK_SPARE);
    if (pool_size)
        visit(pool, pool_size, WALK_SPARE);
}

static bool objects_are_sound(size_t size) {
    size_t most = obtained / size; /* a longer list must be a cycle */
    for (link_t link = *list_of(size); link; link = *link_at(link)) {
        const mark_t *run = mark_of(link);
        if (most-- == 0 || run->object_size != size || (link - run->start) % size != 0)
            return false;
    }
    return true;
}

bool mm_checkheap(int line) {
    (void)line;
    for (uint32_t i = 1; i < mark_count; i++)
        if (marks[i].start <= marks[i - 1].start || marks[i].start > mem_heapsize())
            return false;
    for (size_t size = STEP; size <= MAX_SMALL; size += STEP)
        if (!objects_are_sound(size))
            return false;
    return marks[mark_count - 1].object_size == 0 && fit_is_sound();
}
