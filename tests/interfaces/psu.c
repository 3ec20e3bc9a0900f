/* Penn State, with its own names for memlib. */
#include "memlib.h"
#include "mm.h"
#include "simple.h"

#include <stdbool.h>

#ifdef DRIVER
#define malloc mm_malloc
#define free mm_free
#define realloc mm_realloc
#endif

static void *grow(size_t bytes) {
    return or_null(mm_sbrk((intptr_t)bytes));
}

bool mm_init(void) {
    return simple_init(grow) == 0 && mm_heapsize() > 0 && mm_heap_lo() < mm_heap_hi();
}

void *malloc(size_t size) {
    return simple_malloc(size);
}

void free(void *payload) {
    simple_free(payload);
}

void *realloc(void *payload, size_t size) {
    return simple_realloc(payload, size);
}
