/* The textbook's interface, which Krafton Jungle has too. */
#include "memlib.h"
#include "mm.h"
#include "simple.h"

#define ALIGNMENT 8

team_t team = {"testers", "first member", "first", "", ""};

static void *grow(size_t bytes) {
    return or_null(mem_sbrk((int)bytes));
}

int mm_init(void) {
    return simple_init(grow);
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
