/* Virginia Tech: the alignment comes from config.h, and mem_sbrk fails with NULL. */
#include "config.h"
#include "list.h"
#include "memlib.h"
#include "mm.h"
#include "mm_ts.c"
#include "simple.h"

team_t team = {"testers", "first member", "first", "second member", "second"};

static struct list unused;

static void *grow(size_t bytes) {
    return mem_sbrk((int)bytes);
}

int mm_init(void) {
    list_init(&unused);
    return list_empty(&unused) && mem_sbrk(-1) == NULL ? simple_init(grow) : -1;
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
