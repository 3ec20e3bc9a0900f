/* What every allocator needs: size arithmetic, growth, and the parts of calloc and realloc that
 * do not depend on the block format. */
#ifndef HEAP_BASE_H
#define HEAP_BASE_H

#include "memlib.h"
#ifndef WITHOUT_MM_H /* for builds that must survive a student's own mm.h being copied over ours   \
                      */
#include "mm.h"
#else
void *mm_malloc(size_t size);
void mm_free(void *payload);
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef ALIGNMENT
#define ALIGNMENT 8
#endif

/* Sizes and offsets are kept in 32 bits, and the textbook's mem_sbrk takes an int. */
static const size_t MAX_HEAP_SIZE = 0xffff0000;
static const size_t MAX_REQUEST = 0x7fffffc0;

/* Keeps a slow path, and the registers that it needs, out of the fast path that calls it. */
#define SLOW_PATH __attribute__((noinline))

/* For a step that is only fast as a part of its caller, where its arguments are constants. */
#define ALWAYS_INLINE __attribute__((always_inline)) inline

/* Returns `value`, but makes the compiler put it in a register here and forget its origin. */
static inline size_t computed(size_t value) {
    __asm__("" : "+r"(value));
    return value;
}

/* What mm_heapwalk says of each piece of the heap. A spare object lies inside a used block. */
enum { WALK_FREE, WALK_USED, WALK_SPARE };
typedef void visitor_t(void *start, size_t size, int state);

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t align_up(size_t size) {
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

/* The position of the highest set bit. `size` is not 0. */
static inline unsigned floor_log2(size_t size) {
    return 31 ^ (unsigned)__builtin_clz((uint32_t)size);
}

/* One comparison rejects both ends, because 0 - 1 wraps around. */
static inline bool is_servable(size_t request) {
    return request - 1 < MAX_REQUEST;
}

/* Adds `bytes` to a heap of `heap_size` and returns the first of them, or NULL. */
static inline char *grow_heap_from(size_t heap_size, size_t bytes) {
    if (bytes > INT32_MAX || bytes > MAX_HEAP_SIZE - heap_size)
        return NULL;
    char *old_break = mem_sbrk((int)bytes);
    return old_break == (char *)-1 ? NULL : old_break;
}

static inline char *grow_heap(size_t bytes) {
    return grow_heap_from(mem_heapsize(), bytes);
}

static inline char *heap_end(void) {
    return (char *)mem_heap_hi() + 1;
}

static inline void *allocate_zeroed(size_t count, size_t size) {
    if (size != 0 && count > MAX_REQUEST / size)
        return NULL;
    void *payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

/* Whether a call of realloc really resizes a block. If not, realloc_edge_case answers it. */
static inline bool is_resize(const void *payload, size_t request) {
    return payload && is_servable(request);
}

static inline void *realloc_edge_case(void *payload, size_t request) {
    if (!payload)
        return mm_malloc(request);
    if (request == 0)
        mm_free(payload);
    return NULL;
}

/* The realloc of last resort. The old block has room for `capacity` bytes. */
static inline void *move_payload(void *payload, size_t capacity, size_t request) {
    void *moved = mm_malloc(request);
    if (!moved)
        return NULL;
    memcpy(moved, payload, min_size(capacity, request));
    mm_free(payload);
    return moved;
}

#endif
