/* What older compilers let through: an argument to mm_init, a plain inline, common symbols, names
 * that libc has too, and size_t with no header for it. */
#include "memlib.h"
#include "simple.h"

typedef struct range range_t;
size_t calls;
size_t calls;

inline int splice(int x) {
    return x + 1;
}

int remove(int x) {
    return splice(x);
}

static void *grow(size_t bytes) {
    return or_null(mem_sbrk((int)bytes));
}

int mm_init(range_t **ranges) {
    calls += ranges == NULL;
    return remove(1) == 2 ? simple_init(grow) : -1;
}

void *mm_malloc(size_t size) {
    return simple_malloc(size);
}

void mm_free(void *payload) {
    simple_free(payload);
}

void *mm_realloc(void *payload, size_t size) {
    return simple_realloc(payload, size);
}
