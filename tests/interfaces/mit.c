/* MIT's 6.172: other names, and macros that keep the file from calling libc's allocator. */
#include "allocator_interface.h"
#include "memlib.h"
#include "simple.h"

#define malloc(...) (USE_MY_MALLOC)

static void *grow(size_t bytes) {
    return or_null(mem_sbrk((int)bytes));
}

int my_init(void) {
    return simple_init(grow);
}

void *my_malloc(size_t size) {
    return simple_malloc(size);
}

void my_free(void *payload) {
    simple_free(payload);
}

void *my_realloc(void *payload, size_t size) {
    return simple_realloc(payload, size);
}
