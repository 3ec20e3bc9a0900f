/* The states of SGI's pool when only 10,000 bytes can be obtained. */
#include "mm-pool.c"
#include "tests/unit/unit.h"

static const struct row {
    size_t request, obtained, pool_left;
    unsigned lengths[LISTS];
} ROWS[] = {
    {32, 1280, 640, {[3] = 19}},
    {64, 1280, 0, {[3] = 19, [7] = 9}},
    {96, 5200, 2000, {[3] = 19, [7] = 9, [11] = 19}},
    {88, 5200, 240, {[3] = 19, [7] = 9, [10] = 19, [11] = 19}},
    {88, 5200, 240, {[3] = 19, [7] = 9, [10] = 18, [11] = 19}},
    {88, 5200, 240, {[3] = 19, [7] = 9, [10] = 17, [11] = 19}},
    {88, 5200, 240, {[3] = 19, [7] = 9, [10] = 16, [11] = 19}},
    {8, 5200, 80, {19, [3] = 19, [7] = 9, [10] = 16, 19}},
    {104, 9688, 2408, {19, [3] = 19, [7] = 9, [9] = 1, 16, 19, 19}},
    {112, 9688, 168, {19, [3] = 19, [7] = 9, [9] = 1, 16, 19, 19, 19}},
    {48, 9688, 24, {19, [3] = 19, [5] = 2, [7] = 9, [9] = 1, 16, 19, 19, 19}},
    {72, 9688, 8, {19, [2] = 1, 19, [5] = 2, [7] = 9, [9] = 0, 16, 19, 19, 19}},
    {72, 9688, 16, {20, [2] = 1, 19, [5] = 2, [7] = 9, [10] = 15, 19, 19, 19}},
    {120, 9688, 0, {20, 1, 1, 19, [5] = 2, [7] = 9, [10] = 15, 19, 19, 19}},
};
enum { ROW_COUNT = sizeof ROWS / sizeof *ROWS, OBTAINABLE = 10000 };

static bool is_in_state(const struct row *row) {
    for (size_t list = 0; list < LISTS; list++) {
        unsigned length = 0;
        for (link_t link = lists[list]; link; link = *link_at(link))
            length++;
        if (length != row->lengths[list])
            return false;
    }
    return obtained == row->obtained && pool_size == row->pool_left && mm_checkheap(__LINE__);
}

static void *hoard;
static int handler_calls;

static void free_the_hoard(void) {
    handler_calls++;
    mm_free(hoard);
    mm_set_oom_handler(NULL);
}

int main(void) {
    reset_heap(0);
    mm_init();
    change_terms(mem_heapsize() + OBTAINABLE, 0);
    for (size_t i = 0; i < ROW_COUNT; i++) {
        char name[80];
        snprintf(name, sizeof name, "pool: row %zu of the table, a request for %zu", i + 1,
                 ROWS[i].request);
        bool served = mm_malloc(ROWS[i].request) != NULL;
        check(served == (i + 1 < ROW_COUNT) && is_in_state(&ROWS[i]), name);
    }
    reset_heap(OBTAINABLE);
    mm_init();
    hoard = mm_malloc(8000);
    mm_set_oom_handler(free_the_hoard);
    check(mm_malloc(6000) && handler_calls == 1,
          "pool: the first level calls the handler and retries");
    void *object = mm_allocate(24);
    mm_deallocate(object, 24);
    check(mm_allocate(17) == object, "pool: the sized calls share a list");
    return 0;
}
