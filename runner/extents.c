/* Each aligned unit of heap has two bits: "a payload starts here" and "a payload ends here". Above
 * that bitmap are smaller ones, with a bit for each word that is not 0, so the next mark is found
 * in a few steps however far away it is. */
#include "runner/extents.h"

#include "runner/runner.h"

#include <search.h>
#include <stdlib.h>

enum { WORD_BITS = 64, MAX_LEVELS = 8 };
static const uint64_t NO_MARK = UINT64_MAX;

static uint64_t *levels[MAX_LEVELS];
static unsigned level_count, unit_log2;

/* Marks that lie gigabytes apart would each take pages of their own, so a giant heap has a tree. */
static const uint64_t LARGEST_MARKED_HEAP = (uint64_t)1 << 40;
static void *tree;

struct span {
    size_t offset, size;
};

/* Spans that overlap compare as equal. */
static int by_place(const void *a, const void *b) {
    const struct span *x = a, *y = b;
    return (x->offset >= y->offset + y->size) - (y->offset >= x->offset + x->size);
}

static struct span *span_across(size_t offset, size_t size) {
    struct span **found = tfind(&(struct span){offset, size}, &tree, by_place);
    return found ? *found : NULL;
}

static void add_span(size_t offset, size_t size) {
    struct span *span = malloc(sizeof *span);
    if (span)
        *span = (struct span){offset, size};
    if (!span || !tsearch(span, &tree, by_place))
        give_up("there is not enough memory for the checks");
}

static uint64_t start_mark(size_t offset) {
    return 2 * (uint64_t)(offset >> unit_log2);
}

static uint64_t end_mark(size_t offset, size_t size) {
    return start_mark(offset + size - 1) + 1;
}

void extents_open(size_t heap_limit, size_t alignment) {
    if (heap_limit > LARGEST_MARKED_HEAP)
        return;
    unit_log2 = (unsigned)__builtin_ctzl(alignment);
    for (uint64_t bits = start_mark(heap_limit) + 2; bits > 1 && !levels[MAX_LEVELS - 1];) {
        bits = (bits + WORD_BITS - 1) / WORD_BITS;
        levels[level_count++] = reserve((bits + 1) * sizeof(uint64_t));
    }
}

static void set_mark(uint64_t mark) {
    for (unsigned level = 0; level < level_count; level++, mark /= WORD_BITS) {
        uint64_t *word = &levels[level][mark / WORD_BITS], before = *word;
        *word |= (uint64_t)1 << mark % WORD_BITS;
        if (before)
            return;
    }
}

static void clear_mark(uint64_t mark) {
    for (unsigned level = 0; level < level_count; level++, mark /= WORD_BITS)
        if (levels[level][mark / WORD_BITS] &= ~((uint64_t)1 << mark % WORD_BITS))
            return;
}

static uint64_t next_mark(uint64_t mark) {
    unsigned level = 0;
    uint64_t rest;
    while (!(rest = levels[level][mark / WORD_BITS] >> mark % WORD_BITS)) {
        if (++level == level_count)
            return NO_MARK;
        mark = mark / WORD_BITS + 1;
    }
    mark += (unsigned)__builtin_ctzll(rest);
    while (level-- > 0)
        mark = mark * WORD_BITS + (unsigned)__builtin_ctzll(levels[level][mark]);
    return mark;
}

void extents_add(size_t offset, size_t size) {
    if (level_count == 0)
        add_span(offset, size);
    set_mark(start_mark(offset));
    set_mark(end_mark(offset, size));
}

void extents_remove(size_t offset, size_t size) {
    struct span *span = level_count ? NULL : span_across(offset, size);
    if (span)
        tdelete(span, &tree, by_place);
    free(span);
    clear_mark(start_mark(offset));
    clear_mark(end_mark(offset, size));
}

bool extents_overlap(size_t offset, size_t size) {
    if (level_count == 0)
        return span_across(offset, size) != NULL;
    uint64_t mark = next_mark(start_mark(offset));
    bool inside_another = mark % 2 == 1; /* an end comes before any start */
    return mark != NO_MARK && (inside_another || mark < end_mark(offset, size));
}

size_t extents_next(size_t offset) {
    uint64_t mark = next_mark(start_mark(offset));
    return mark == NO_MARK ? SIZE_MAX : (size_t)(mark / 2 << unit_log2);
}
