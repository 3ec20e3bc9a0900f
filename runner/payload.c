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

/* Moves `*at` to the next covered byte of a block of `size` and returns where that span ends. */
static size_t next_span(size_t size, size_t *at) {
    if (size <= PAYLOAD_WHOLE)
        return size;
    size_t tail = size - PAYLOAD_SAMPLE;
    if (*at >= PAYLOAD_WHOLE && *at < tail && *at % PAYLOAD_PERIOD >= PAYLOAD_SAMPLE) {
        *at += PAYLOAD_PERIOD - *at % PAYLOAD_PERIOD;
        *at = *at < tail ? *at : tail;
    }
    if (*at >= tail)
        return size;
    return *at < PAYLOAD_WHOLE ? PAYLOAD_WHOLE : *at - *at % PAYLOAD_PERIOD + PAYLOAD_SAMPLE;
}

void payload_fill(const struct live_block *block, size_t from) {
    size_t size = (size_t)block->size;
    if (size > PAYLOAD_WHOLE && from > size - PAYLOAD_SAMPLE)
        from = size - PAYLOAD_SAMPLE; /* the tail is covered now, though it may not have been */
    for (size_t at = from, end; at < size; at = end) {
        end = next_span(size, &at);
        fill_span((unsigned char *)(uintptr_t)block->address, block->seed, at, end);
    }
}

struct damage payload_compare(const struct live_block *block, size_t from, size_t to) {
    const unsigned char *bytes = (unsigned char *)(uintptr_t)block->address;
    struct damage damage = {0, 0};
    for (size_t at = from, end; at < to; at = end) {
        end = next_span((size_t)block->size, &at);
        end = end < to ? end : to;
        if (at >= end || span_is_intact(bytes, block->seed, at, end))
            continue;
        for (; at < end; at++)
            if (bytes[at] != byte_at(block->seed, at) && damage.count++ == 0)
                damage.first = at;
    }
    return damage;
}
