/* CMU from 2016 on: false is failure. */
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
    return or_null(mem_sbrk((int)bytes));
}

bool mm_init(void) {
    return simple_init(grow) == 0 && mem_memset(simple_lists, 0, 8) && mm_checkheap(__LINE__);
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

bool mm_checkheap(int line) {
    return line >= 0 && mem_read(simple_lists + SIMPLE_LISTS, 4) == 0;
}
