/* The core of the small test allocators: a free list for each power of two. It includes no course's
 * header, so that each file can put its own interface around it. */
#include <stdint.h>
#include <string.h>

enum { SIMPLE_HEADER = 16, SIMPLE_LISTS = 26 };

static void **simple_lists;
static void *(*simple_grow)(size_t bytes);

static inline size_t *simple_header(void *payload) {
    return (size_t *)((char *)payload - SIMPLE_HEADER);
}

static inline size_t simple_capacity(size_t list) {
    return (size_t)16 << list;
}

static inline int simple_init(void *(*grow)(size_t bytes)) {
    simple_grow = grow;
    simple_lists = grow(256);
    return simple_lists && memset(simple_lists, 0, 256) ? 0 : -1;
}

static inline void *simple_malloc(size_t size) {
    size_t list = 0;
    while (list < SIMPLE_LISTS && simple_capacity(list) < size)
        list++;
    if (list == SIMPLE_LISTS)
        return NULL;
    char *payload = simple_lists[list];
    if (payload) {
        simple_lists[list] = *(void **)payload;
    } else if ((payload = simple_grow(SIMPLE_HEADER + simple_capacity(list)))) {
        payload += SIMPLE_HEADER;
        *simple_header(payload) = list;
    }
    return payload;
}

static inline void simple_free(void *payload) {
    if (!payload)
        return;
    *(void **)payload = simple_lists[*simple_header(payload)];
    simple_lists[*simple_header(payload)] = payload;
}

static inline void *simple_realloc(void *payload, size_t size) {
    size_t capacity = payload ? simple_capacity(*simple_header(payload)) : 0;
    if (payload && size <= capacity)
        return payload;
    void *moved = simple_malloc(size);
    if (moved && payload) {
        memcpy(moved, payload, capacity);
        simple_free(payload);
    }
    return moved;
}

static inline void *or_null(void *old_break) {
    return old_break == (void *)-1 ? NULL : old_break;
}
