/* What hybrid does when the heap is at its limit, and what it does not do over and over. */
#include "mm-hybrid.c"
#include "tests/unit/unit.h"

enum { LIMIT = 1 << 20, ROUNDS = 1000 };

static void *objects[LIMIT / 32];

static void start(size_t limit) {
    reset_heap(limit);
    mm_init();
    for (int i = 0; i < 2 * YOUTH; i++)
        mm_malloc(24);
}

static size_t fill_with(size_t size) {
    size_t count = 0;
    while ((objects[count] = mm_malloc(size)))
        count++;
    return count;
}

static bool resizes_over_spares(void) {
    start(LIMIT);
    void *block = mm_malloc(LIMIT / 2);
    for (size_t count = fill_with(500); count > 0; count--)
        mm_free(objects[count - 1]);
    return mm_realloc(block, LIMIT / 2 + LIMIT / 4) == block && mm_checkheap(__LINE__);
}

/* Leaves the heap full of slabs that are half empty. */
static void riddle(void) {
    size_t count = fill_with(32);
    for (size_t i = 0; i < count; i += 2)
        mm_free(objects[i]);
    mm_malloc(4096);
}

static bool rations_sweeps_at_the_limit(void) {
    int sweeps = 0, served = 0;
    start(LIMIT);
    riddle();
    for (int round = 0; round < ROUNDS; round++) {
        mm_free(mm_malloc(32));
        served += mm_malloc(4096) != NULL;
        sweeps += weight_out == 0;
    }
    return served == 0 && sweeps < ROUNDS / 100;
}

static bool reuses_a_lone_spare_at_the_limit(void) {
    start(LIMIT);
    void *block = mm_malloc(400);
    riddle();
    while (mm_malloc(300))
        continue;
    mm_free(block);
    return mm_malloc(300) && mm_checkheap(__LINE__);
}

static void take_and_free(size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        objects[i] = mm_malloc(size);
    for (size_t i = 0; i < count; i++)
        mm_free(objects[i]);
}

/* Making a map takes time in proportion to the heap, so a few objects must not be enough. */
static bool pays_for_each_map(void) {
    int maps = 0;
    start(0);
    mm_malloc((size_t)8 * LIMIT);
    take_and_free(20000, 16);
    bool had_map = page_count != 0;
    for (int round = 0; round < ROUNDS; round++) {
        sweep();
        take_and_free(40, 16);
        maps += page_count != 0;
    }
    return had_map && maps < ROUNDS / 50;
}

int main(void) {
    test_subject = "hybrid ";
    check(resizes_over_spares(), "resizes over spares when there is nowhere to move");
    check(rations_sweeps_at_the_limit(), "does not sweep for each request that fails");
    check(reuses_a_lone_spare_at_the_limit(), "still reuses a lone spare of another size");
    check(pays_for_each_map(), "does not make its map again for a few objects");
    return 0;
}
