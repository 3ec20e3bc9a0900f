/* A second correct allocator, in another format: CMU's later interface, 16-byte alignment, headers
 * that are bit fields, no footer on used blocks, and one list with a global head. With -DMISTAKE=n
 * it makes mistake n, on the line that is marked "mistake n". */
#include "memlib.h"
#include "mm.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef MISTAKE
#define MISTAKE 0
#endif

typedef struct chunk {
    uint64_t used : 1, after_used : 1, units : 62;
    struct chunk *forward, *backward;
} chunk;

enum { UNIT = 16, HEAD = 8, LEAST = MISTAKE == 12 ? 1 : 2, STEP = 16 };

static chunk *available;
static uint64_t *counter;
#if MISTAKE == 19
static _Alignas(16) char emergency[256];
#elif MISTAKE == 24
uint32_t sizes_seen[8 << 20]; /* mistake 24 */
#endif

static inline chunk *after(chunk *c) {
    return (chunk *)((char *)c + (size_t)c->units * UNIT);
}

static inline void write_foot(chunk *c) {
    ((uint64_t *)after(c))[MISTAKE == 1 ? 0 : -1] = c->units; /* mistake 1 */
}

static void push(chunk *c) {
    c->backward = NULL; /* mistake 12 */
    c->forward = available;
    if (available)
        available->backward = c;
    if (MISTAKE == 29 && available && !available->forward)
        available->forward = c; /* mistake 29 */
    available = c;
    if (MISTAKE == 7 && c->forward)
        c->forward = (chunk *)(uintptr_t)(uint32_t)(uintptr_t)c->forward; /* mistake 7 */
}

static void drop(chunk *c) {
    *(c->backward ? &c->backward->forward : &available) = c->forward;
    if (c->forward)
        c->forward->backward = c->backward;
}

static chunk *release(chunk *c) {
    chunk *right = after(c);
    c->used = 0;
    if (MISTAKE != 3 && !right->used) {
        drop(right);
        c->units += right->units;
    }
    if (MISTAKE != 3 && !c->after_used) {
        chunk *left = (chunk *)((char *)c - ((uint64_t *)c)[-1] * UNIT);
        if (MISTAKE != 4) /* mistake 4 */
            drop(left);
        left->units += c->units;
        c = left;
    }
    write_foot(c);
    after(c)->after_used = 0;
    push(c);
    return c;
}

static chunk *more(size_t units) {
    char *fresh = mem_sbrk((intptr_t)(units * UNIT));
    if (MISTAKE != 15 && fresh == (char *)-1) /* mistake 15 */
        return NULL;
    chunk *c = (chunk *)(fresh - HEAD);
    c->units = units;
    if (MISTAKE != 2) { /* mistake 2 */
        after(c)->units = 0;
        after(c)->used = 1;
    }
    if (MISTAKE == 23)
        after(c)->forward = NULL; /* mistake 23 */
    return release(c);
}

static void carve(chunk *c, size_t units) {
    size_t spare = c->units - units;
    c->used = 1;
    after(c)->after_used = 1;
    if (spare < LEAST && MISTAKE != 25)
        return;
    c->units = units; /* mistake 25 */
    if (spare < LEAST)
        return;
    chunk *tail = after(c);
    tail->units = spare;
    tail->after_used = 1;
    release(tail);
}

static size_t units_for(size_t size) {
    size_t units = (size + (MISTAKE == 16 ? 0 : MISTAKE == 17 ? HEAD / 2 : HEAD) + UNIT - 1) / UNIT;
    return units < LEAST ? LEAST : units;
}

bool mm_init(void) {
    counter = mem_sbrk(MISTAKE == 11 ? 24 : 16); /* mistake 11 */
    if (counter == (void *)-1)
        return false;
    if (MISTAKE != 20) /* mistake 20 */
        *counter = 1;
    if (MISTAKE != 6) /* mistake 6 */
        available = NULL;
    chunk *end = (chunk *)((char *)mem_heap_hi() + 1 - HEAD);
    end->units = 0;
    end->used = end->after_used = 1;
    return true;
}

void *mm_malloc(size_t size) {
    if (size == 0 || size > INT32_MAX || *counter == 0)
        return NULL;
#if MISTAKE == 18
    if (size > 1000)
        return malloc(size); /* mistake 18 */
#elif MISTAKE == 19
    if (size == 24)
        return emergency; /* mistake 19 */
#elif MISTAKE == 24
    sizes_seen[size % (8 << 20)]++;
#elif MISTAKE == 31
    static void *notes;
    notes = realloc(notes, 64); /* mistake 31 */
#endif
    size_t units = units_for(size); /* mistake 16, mistake 17 */
    chunk *c = available;
    while (c && c->units < units)
        c = c->forward;
    if (!c && !(c = more(units < STEP ? STEP : units)))
        return NULL;
    if (MISTAKE != 30) /* mistake 30 */
        drop(c);
    carve(c, units);
    return &c->forward;
}

void mm_free(void *payload) {
    if (MISTAKE == 14 || (MISTAKE != 10 && !payload)) /* mistake 10 */
        return;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): a mistake uses it
    chunk *c = release((chunk *)((char *)payload - HEAD));
    if (MISTAKE == 5)
        push(c);                                 /* mistake 5 */
    if (MISTAKE == 13 && after(c)->forward == c) /* mistake 13 */
        ++*counter;
    if (MISTAKE == 21 && after(c)->units)
        *(uint64_t *)&after(c)->forward &= ~(uint64_t)2; /* mistake 21 */
}

void *mm_realloc(void *payload, size_t size) {
    if (!payload)
        return mm_malloc(size);
    chunk *c = (chunk *)((char *)payload - HEAD);
    size_t had = (size_t)c->units * UNIT - HEAD, count = had < size ? had : size;
    if (MISTAKE == 22 && size > 48 && size < had) {
        carve(c, units_for(size) - 1); /* mistake 22 */
        return payload;
    }
    char *fresh = size ? mm_malloc(size) : NULL;
    if (size && !fresh)
        return NULL;
    count = MISTAKE == 8                   ? size
            : MISTAKE == 26                ? had
            : MISTAKE == 9 && count > HEAD ? count - HEAD
                                           : count;
    if (fresh) /* mistake 8, mistake 9, mistake 26, mistake 27 */
        mem_memcpy(fresh, payload, MISTAKE == 27 && count > 2048 ? 2048 : count);
    mm_free(payload);
    return fresh;
}

void *mm_calloc(size_t count, size_t size) {
    char *payload = size && count > SIZE_MAX / size ? NULL : mm_malloc(count * size);
    for (size_t i = 0; payload && MISTAKE != 28 && i < count * size; i++) /* mistake 28 */
        payload[i] = 0;
    return payload;
}
