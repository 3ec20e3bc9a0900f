#include "mm-buddy.c"
#include "tests/unit/unit.h"

int main(void) {
    bool is_exact = true;
    uint64_t random = 1;
    reset_heap(0);
    mm_init();
    for (int i = 0; i < 500; i++) {
        unsigned order = random_between(&random, MIN_ORDER, 16);
        offset_t offset = offset_of(mm_malloc(order_size(order)));
        is_exact &= offset % order_size(order) == 0 && order_at(offset) == order;
    }
    check(is_exact, "buddy: a power of two wastes nothing, and is aligned to its size");
    return 0;
}
