/* Stanford's CS107: all the memory is handed over at the start. */
#include "allocator.h"
#include "debug_break.h"
#include "simple.h"

static char *next, *end;

static void *grow(size_t bytes) {
    return bytes <= (size_t)(end - next) ? (next += bytes) - bytes : NULL;
}

bool myinit(void *start, size_t size) {
    next = start;
    end = next + size;
    return simple_init(grow) == 0;
}

void *mymalloc(size_t size) {
    return simple_malloc(size);
}

void myfree(void *payload) {
    simple_free(payload);
}

void *myrealloc(void *payload, size_t size) {
    return simple_realloc(payload, size);
}

bool validate_heap(void) {
    if (next > end)
        breakpoint();
    return next <= end;
}
