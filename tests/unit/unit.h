/* What the tests in C share. They print the same lines as those in sh. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "driver/base/random.h"
#include "memory/memory.h"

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
    if (!memory_start())
        memory_open((struct memory_terms){.limit = LARGEST_HEAP});
    memset(memory_start(), 0xdb, memory_extent() + DIRTY_AHEAD);
    memory_adopt((struct memory_terms){.limit = limit ? limit : LARGEST_HEAP}, memory_start(), 0);
}

/* Keeps the heap as it is, under another limit, and with its calls counted from 0. */
static inline void change_terms(size_t limit, uint64_t refuse_from) {
    memory_adopt((struct memory_terms){.limit = limit, .refuse_from = refuse_from}, memory_start(),
                 memory_extent());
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
