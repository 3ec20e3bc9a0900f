/* A starting point: correct, small, and wasteful.
 *
 * Every request is rounded up to a power of two. A freed block goes on a list of blocks of its
 * size, and is only ever used again for that size. Nothing is split and nothing is merged.
 *
 *     used:  [ header: which list ][ payload ...              unused ]
 *     free:  [ header: which list ][ next free block of this size ]
 *
 * Each step below raises the score. After each, `./mdriver -V` scores it, `./mdriver debug` finds
 * the line of a bug, and `./mdriver explain` says where the space still goes.
 *   1. Keep each block's real size in its header, and round only to ALIGNMENT.
 *   2. Search the free blocks for one that fits, and split off what is left over.
 *   3. Merge a freed block with its free neighbours. How will you find the one before it?
 *   4. Let mm_realloc grow a block where it lies.
 *   5. Make the search fast, and the headers small. */
#include "memlib.h"
#include "mm.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifndef ALIGNMENT
#define ALIGNMENT 8
#endif

enum {
    HEADER_SIZE = ALIGNMENT, /* so that the payload after it is aligned too */
    SMALLEST_BLOCK = 32,
    LISTS = 26, /* the largest block is 1 GiB */
};

/* The lists' heads are the first thing in the heap: courses allow few globals. */
static void **free_lists;

static size_t block_size(size_t list) {
    return (size_t)SMALLEST_BLOCK << list;
}

/* The list whose blocks are the smallest that hold `request` bytes, or LISTS if none does. */
static size_t list_for(size_t request) {
    size_t list = 0;
    while (list < LISTS && block_size(list) - HEADER_SIZE < request)
        list++;
    return list;
}

static size_t *header_of(void *payload) {
    return (size_t *)((char *)payload - HEADER_SIZE);
}

/* mem_sbrk fails with -1, not with NULL. */
static void *grow_heap(size_t bytes) {
    void *start = mem_sbrk((int)bytes);
    return start == (void *)-1 ? NULL : start;
}

/* The driver calls this before every run, on an empty heap: every global must be set here. */
int mm_init(void) {
    size_t table_size = (LISTS * sizeof(void *) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    free_lists = grow_heap(table_size);
    if (free_lists == NULL)
        return -1;
    for (size_t list = 0; list < LISTS; list++)
        free_lists[list] = NULL;
    return 0;
}

void *mm_malloc(size_t request) {
    size_t list = list_for(request);
    if (request == 0 || list == LISTS)
        return NULL;

    void *payload = free_lists[list];
    if (payload != NULL) {
        free_lists[list] = *(void **)payload;
        return payload;
    }

    char *block = grow_heap(block_size(list));
    if (block == NULL)
        return NULL;
    payload = block + HEADER_SIZE;
    *header_of(payload) = list;
    return payload;
}

void mm_free(void *payload) {
    if (payload == NULL)
        return;
    size_t list = *header_of(payload);
    *(void **)payload = free_lists[list];
    free_lists[list] = payload;
}

void *mm_realloc(void *payload, size_t request) {
    if (payload == NULL)
        return mm_malloc(request);
    if (request == 0) {
        mm_free(payload);
        return NULL;
    }

    size_t capacity = block_size(*header_of(payload)) - HEADER_SIZE;
    if (request <= capacity)
        return payload;
    void *moved = mm_malloc(request);
    if (moved == NULL)
        return NULL; /* and the old block stays as it was */
    memcpy(moved, payload, capacity);
    mm_free(payload);
    return moved;
}

void *mm_calloc(size_t count, size_t size) {
    if (size != 0 && count > SIZE_MAX / size)
        return NULL;
    void *payload = mm_malloc(count * size);
    return payload == NULL ? NULL : memset(payload, 0, count * size);
}

/* Whether the heap is as it should be. Test more here with every rule that your design gains. */
bool mm_checkheap(int line) {
    (void)line;
    for (size_t list = 0; list < LISTS; list++)
        if (free_lists[list] != NULL && *header_of(free_lists[list]) != list)
            return false;
    return true;
}
