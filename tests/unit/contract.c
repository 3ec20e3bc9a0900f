/* The contract of mm.h, for whichever allocator this is linked with: contract NAME [OPS] */
#include "memlib.h"
#include "mm.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { SLOTS = 1500, FILLED = 2048, ROUND = 0 };

static struct slot {
    char *payload;
    size_t size;
    int fill;
} slots[SLOTS];

static bool start(void) {
    reset_heap(0);
    memset(slots, 0, sizeof slots);
    return mm_init() == 0;
}

/* ---- A random workload that checks each result ---- */

static bool is_well_placed(const char *payload, size_t size) {
    return (uintptr_t)payload % ALIGNMENT == 0 && payload >= (char *)mem_heap_lo() &&
           payload + size - 1 <= (char *)mem_heap_hi();
}

/* Magnitude ROUND gives a few round sizes, for which an allocator may set up pools. */
static size_t pick_size(uint64_t *random, unsigned most_log2) {
    return most_log2 == ROUND ? (size_t)8 << random_between(random, 0, 4)
                              : random_size(random, most_log2);
}

static bool step(uint64_t *random, size_t slot_count, unsigned most_log2) {
    struct slot *slot = &slots[random_between(random, 0, (uint32_t)slot_count - 1)];
    size_t size = pick_size(random, most_log2), kept = size < slot->size ? size : slot->size;
    if (!holds(slot->payload, slot->fill, slot->size))
        return false;
    if (slot->payload && random_between(random, 0, 3) > 0) {
        mm_free(slot->payload);
        *slot = (struct slot){NULL, 0, 0};
        return true;
    }
    char *payload = slot->payload ? mm_realloc(slot->payload, size) : mm_malloc(size);
    if (!payload)
        return memory_calls().any_refused && holds(slot->payload, slot->fill, slot->size);
    if (!is_well_placed(payload, size) || !holds(payload, slot->fill, kept))
        return false;
    *slot = (struct slot){payload, size, (int)random_between(random, 1, 255)};
    memset(payload, slot->fill, size);
    return true;
}

static bool all_are_intact(void) {
    for (size_t i = 0; i < SLOTS; i++)
        if (!holds(slots[i].payload, slots[i].fill, slots[i].size))
            return false;
    return mm_checkheap(__LINE__);
}

static bool churn(uint64_t seed, long ops, size_t slot_count, unsigned most_log2,
                  long check_every) {
    for (long op = 0; op < ops; op++)
        if (!step(&seed, slot_count, most_log2) ||
            (op % check_every == 0 && !mm_checkheap(__LINE__)))
            return false;
    return all_are_intact();
}

static void free_all(void) {
    for (size_t i = 0; i < SLOTS; i++)
        mm_free(slots[i].payload);
    memset(slots, 0, sizeof slots);
}

/* Phases of different sizes, with everything freed in between, make allocators give space back. */
static bool survives_phases(long ops) {
    static const unsigned magnitudes[] = {5, 9, 4, 14, 7, 12, ROUND, 14, ROUND};
    bool ok = start();
    for (size_t i = 0; ok && i < sizeof magnitudes / sizeof *magnitudes; i++) {
        ok = churn(i, ops / 6, SLOTS, magnitudes[i], 97);
        if (i % 2 == 0)
            free_all();
    }
    return ok;
}

static bool survives_each_refusal(unsigned magnitude) {
    enum { OPS = 500, FEW = 200 };
    bool ok = start() && churn(7, OPS, FEW, magnitude, OPS);
    uint64_t calls = memory_calls().count;
    for (uint64_t call = 1; ok && call <= calls; call++) {
        reset_heap(0);
        memset(slots, 0, sizeof slots);
        change_terms(memory_limit(), call);
        if (mm_init() != 0)
            continue;
        ok = churn(7, OPS, FEW, magnitude, 50) && memory_calls().any_refused;
        change_terms(memory_limit(), 0);
        ok = ok && churn(8, OPS / 5, FEW, magnitude, OPS);
    }
    return ok && calls > 2;
}

/* ---- Edge cases ---- */

static bool handles_null_and_zero(void) {
    bool ok = start();
    mm_free(NULL);
    mm_free(mm_malloc(0));
    void *payload = mm_realloc(NULL, 24);
    return ok && payload && mm_realloc(payload, 0) == NULL && mm_checkheap(__LINE__);
}

static bool refuses_huge_sizes(void) {
    static const size_t sizes[] = {SIZE_MAX,         SIZE_MAX - 7, SIZE_MAX - 4096,
                                   SIZE_MAX / 2 + 1, INT32_MAX,    INT32_MAX - 200};
    bool ok = start();
    char *payload = memset(mm_malloc(100), 7, 100);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        ok =
            ok && !mm_malloc(sizes[i]) && !mm_realloc(payload, sizes[i]) && !mm_calloc(sizes[i], 1);
    return ok && !mm_calloc(SIZE_MAX / 2 + 2, 2) && holds(payload, 7, 100) &&
           mm_checkheap(__LINE__);
}

static bool calloc_zeroes(void) {
    bool ok = start();
    mm_free(memset(mm_malloc(FILLED), 0xff, FILLED));
    return ok && holds(mm_calloc(FILLED / 8, 8), 0, FILLED) && holds(mm_calloc(3, 7), 0, 21);
}

/* ---- The walk and the checker ---- */

static struct {
    const char *end;
    size_t used, covered;
    bool is_ordered;
    char *unused; /* some free block, or spare object */
    bool is_spare;
} walk;

static void visit(void *start_of, size_t size, int state) {
    char *at = start_of;
    bool is_better = !walk.unused || (state == 2 && !walk.is_spare);
    if (state != 1 && is_better && at + size < (char *)mem_heap_hi()) {
        walk.unused = at;
        walk.is_spare = state == 2;
    }
    if (state == 2)
        return;
    walk.is_ordered &= at >= walk.end;
    walk.end = at + size;
    for (size_t i = 0; state == 1 && i < SLOTS; i++)
        walk.covered += slots[i].payload >= at && slots[i].payload + slots[i].size <= at + size;
}

static bool walk_covers_every_payload(void) {
    size_t live = 0;
    bool ok = start() && churn(3, 2000, 300, 10, 2000);
    for (size_t i = 0; i < SLOTS; i++)
        live += slots[i].payload != NULL;
    memset(&walk, 0, sizeof walk);
    walk.is_ordered = true;
    mm_heapwalk(visit);
    return ok && walk.is_ordered && walk.covered == live && walk.end <= (char *)mem_heap_hi() + 1;
}

/* Every allocator keeps a tag or a link in the first word of what is free. */
static bool checker_objects_to(uint32_t damage) {
    uint32_t word;
    if (!walk_covers_every_payload() || !walk.unused)
        return false;
    memcpy(&word, walk.unused, sizeof word);
    memcpy(walk.unused, &(uint32_t){word ^ damage}, sizeof word);
    bool objects = !mm_checkheap(__LINE__);
    memcpy(walk.unused, &word, sizeof word);
    return objects && mm_checkheap(__LINE__);
}

static bool heap_grows_to_its_limit(void) {
    reset_heap(4096);
    return mem_sbrk(4096) != (void *)-1 && mem_sbrk(1) == (void *)-1;
}

int main(int argc, char **argv) {
    test_subject = argv[1];
    check(heap_grows_to_its_limit(), "has a heap that grows to its limit and no further");
    check(handles_null_and_zero(), "handles NULL and size 0");
    check(refuses_huge_sizes(), "refuses huge sizes and keeps the old block");
    check(calloc_zeroes(), "calloc zeroes");
    check(start() && churn(1, 3000, 40, 17, 1), "is sound after each of 3,000 random ops");
    check(survives_phases(argc > 2 ? strtol(argv[2], NULL, 10) : 30000),
          "is sound through phases of different sizes");
    check(survives_each_refusal(12), "survives mem_sbrk failing at each call");
    check(survives_each_refusal(ROUND), "survives the same with a few round sizes");
    check(walk_covers_every_payload(), "walks the heap in order, over every payload");
    check(checker_objects_to(1) && checker_objects_to(0x40000000),
          "has a checker that objects to damage");
    return 0;
}
