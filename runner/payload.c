#include "runner/payload.h"

#include <stdbool.h>
#include <string.h>

enum { WORD = sizeof(uint64_t) };
static const uint64_t SEED_FACTOR = 0xd1342543de82ef95, OFFSET_FACTOR = 0x9e3779b97f4a7c15;

/* Two words at a time, in whatever vector registers the processor has. */
typedef uint64_t pair_t __attribute__((vector_size(2 * WORD), aligned(1), may_alias));
enum { STRIDE = 2 * sizeof(pair_t) };

static uint64_t word_at(uint32_t seed, size_t offset) {
    return (seed + (uint64_t)1) * SEED_FACTOR + offset / WORD * OFFSET_FACTOR;
}

static unsigned char byte_at(uint32_t seed, size_t offset) {
    uint64_t word = word_at(seed, offset);
    return ((unsigned char *)&word)[offset % WORD];
}

static size_t fill_strides(unsigned char *bytes, uint32_t seed, size_t at, size_t end) {
    pair_t low = {word_at(seed, at), word_at(seed, at + WORD)}, high = low + 2 * OFFSET_FACTOR;
    for (; end - at >= STRIDE; at += STRIDE, low += 4 * OFFSET_FACTOR, high += 4 * OFFSET_FACTOR) {
        ((pair_t *)(bytes + at))[0] = low;
        ((pair_t *)(bytes + at))[1] = high;
    }
    return at;
}

/* Moves `*at` past the whole strides, and returns the bits in which any of them differs. */
static uint64_t compare_strides(const unsigned char *bytes, uint32_t seed, size_t *at, size_t end) {
    pair_t low = {word_at(seed, *at), word_at(seed, *at + WORD)}, high = low + 2 * OFFSET_FACTOR,
           difference = {0, 0};
    const pair_t *found = (const pair_t *)(bytes + *at);
    size_t strides = (end - *at) / STRIDE;
    for (*at += strides * STRIDE; strides > 0;
         strides--, found += 2, low += 4 * OFFSET_FACTOR, high += 4 * OFFSET_FACTOR)
        difference |= (found[0] ^ low) | (found[1] ^ high);
    return difference[0] | difference[1];
}

static void fill_span(unsigned char *bytes, uint32_t seed, size_t at, size_t end) {
    for (; at % WORD != 0 && at < end; at++)
        bytes[at] = byte_at(seed, at);
    at = fill_strides(bytes, seed, at, end);
    for (uint64_t word = word_at(seed, at); end - at >= WORD; at += WORD, word += OFFSET_FACTOR)
        memcpy(bytes + at, &word, WORD);
    for (; at < end; at++)
        bytes[at] = byte_at(seed, at);
}

static bool span_is_intact(const unsigned char *bytes, uint32_t seed, size_t at, size_t end) {
    uint64_t difference = 0, found;
    for (; at % WORD != 0 && at < end; at++)
        difference |= bytes[at] ^ byte_at(seed, at);
    difference |= compare_strides(bytes, seed, &at, end);
    for (uint64_t word = word_at(seed, at); end - at >= WORD; at += WORD, word += OFFSET_FACTOR) {
        memcpy(&found, bytes + at, WORD);
        difference |= found ^ word;
    }
    for (; at < end; at++)
        difference |= bytes[at] ^ byte_at(seed, at);
    return difference == 0;
}

static struct coverage { size_t whole, period, sample; } cover = {4 << 20, 16 << 20, 4096};

static bool is_uniform;

void payload_imitate(struct payload_checks checks) {
    if (checks.head)
        cover = (struct coverage){(size_t)checks.head, SIZE_MAX / 2, (size_t)checks.tail};
    is_uniform = checks.fills_with_id;
}

/* Moves `*at` to the next covered byte of a block of `size` and returns where that span ends. */
static size_t next_span(size_t size, size_t *at) {
    if (size <= cover.whole)
        return size;
    size_t tail = size - cover.sample;
    if (*at >= cover.whole && *at < tail && *at % cover.period >= cover.sample) {
        *at += cover.period - *at % cover.period;
        *at = *at < tail ? *at : tail;
    }
    if (*at >= tail)
        return size;
    return *at < cover.whole ? cover.whole : *at - *at % cover.period + cover.sample;
}

void payload_fill(const struct live_block *block, size_t from) {
    size_t size = (size_t)block->size;
    if (size > cover.whole && from > size - cover.sample)
        from = size - cover.sample; /* the tail is covered now, though it may not have been */
    for (size_t at = from, end; at < size; at = end) {
        end = next_span(size, &at);
        unsigned char *bytes = (unsigned char *)(uintptr_t)block->address;
        if (is_uniform)
            memset(bytes + at, (int)block->seed, end - at);
        else
            fill_span(bytes, block->seed, at, end);
    }
}

struct damage payload_compare(const struct live_block *block, size_t from, size_t to) {
    const unsigned char *bytes = (unsigned char *)(uintptr_t)block->address;
    struct damage damage = {0, 0};
    for (size_t at = from, end; at < to; at = end) {
        end = next_span((size_t)block->size, &at);
        end = end < to ? end : to;
        if (at >= end || (!is_uniform && span_is_intact(bytes, block->seed, at, end)))
            continue;
        for (; at < end; at++)
            if (bytes[at] != (is_uniform ? block->seed : byte_at(block->seed, at)) &&
                damage.count++ == 0)
                damage.first = at;
    }
    return damage;
}
