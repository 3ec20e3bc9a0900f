/* CMU 2011 to 2015, and Peking. */
#include "contracts.h"
#include "memlib.h"
#include "mm.h"
#include "simple.h"

#ifdef DRIVER
#define malloc mm_malloc
#define free mm_free
#define realloc mm_realloc
#endif

static void *grow(size_t bytes) {
    return or_null(mem_sbrk((int)bytes));
}

int mm_init(void) {
    int status = simple_init(grow);
    mm_checkheap(0);
    return status;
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

void mm_checkheap(int verbose) {
    (void)verbose;
    REQUIRES(simple_lists != NULL);
}
