/* What the tests in C share. They print the same lines as those in sh. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "driver/base/random.h"
#include "runner/arena.h"

#include <stdio.h>
#include <string.h>

static const char *test_subject = "";

static inline void check(bool passed, const char *name) {
    printf("%s - %s%s\n", passed ? "ok" : "not ok", test_subject, name);
    fflush(stdout);
}

/* An empty heap, with old bytes in it that nothing may rely on. */
static inline void reset_heap(size_t limit) {
    enum { LARGEST_HEAP = 256 << 20, DIRTY_AHEAD = 1 << 16 };
    if (!mem_arena.start)
        mem_arena_open(LARGEST_HEAP);
    memset(mem_arena.start, 0xdb, mem_arena.size + DIRTY_AHEAD);
    mem_arena = (struct arena){.start = mem_arena.start, .limit = limit ? limit : LARGEST_HEAP};
}

static inline bool holds(const void *payload, int byte, size_t size) {
    const unsigned char *bytes = payload;
    return size == 0 ||
           (bytes[0] == (unsigned char)byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Sizes of every magnitude up to 2^most_log2, with the round ones that allocators treat apart. */
static inline size_t random_size(uint64_t *random, unsigned most_log2) {
    size_t size = random_between(random, 1, 1U << random_between(random, 3, most_log2));
    return random_between(random, 0, 2) == 0 ? (size + 15) / 16 * 16 : size;
}

#endif
