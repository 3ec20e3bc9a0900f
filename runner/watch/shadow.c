#include "runner/watch/shadow.h"

#include "runner/runner.h"

#include <string.h>

enum { MAX_PROBES = 64 };

static struct stack *stacks; /* number 0 stays empty: "unknown" */

void stacks_open(struct stack *table) {
    stacks = table;
}

void shadow_open(struct shadow *shadow, uintptr_t start, size_t size) {
    uint64_t padded = (uint64_t)size + 64; /* an access may start inside and end outside */
    *shadow = (struct shadow){start, size, reserve(padded),
                              reserve(padded / SHADOW_WORD * sizeof(struct writer))};
}

void shadow_mark(struct shadow *shadow, uintptr_t address, size_t size, enum word_origin origin,
                 struct writer writer) {
    size_t offset = address - shadow->start;
    if (size == 0)
        return;
    memset(shadow->origins + offset, (int)origin, size);
    for (size_t i = offset / SHADOW_WORD; i <= (offset + size - 1) / SHADOW_WORD; i++)
        shadow->writers[i] = writer;
}

size_t shadow_find(const struct shadow *shadow, uintptr_t address, size_t size, uint8_t origin) {
    const uint8_t *origins = shadow->origins + (address - shadow->start);
    const uint8_t *found = memchr(origins, origin, size);
    return found ? (size_t)(found - origins) : size;
}

struct word shadow_describe(const struct shadow *shadow, uintptr_t address, size_t size) {
    size_t offset = address - shadow->start;
    struct writer writer = shadow->writers[offset / SHADOW_WORD];
    struct word word = {address, size, 0, shadow->origins[offset], writer.op, {{0}}};
    word.writer = numbered_stack(writer.stack);
    memcpy(&word.value, (void *)address, size < sizeof word.value ? size : sizeof word.value);
    return word;
}

/* On every supported processor, a frame starts with the caller's frame and the return address. */
struct stack stack_capture(void *const *frame, const void *outermost) {
    struct stack stack = {{0}};
    for (int depth = 0; depth < STACK_DEPTH && (const void *)frame < outermost; depth++) {
        stack.pc[depth] = (uint32_t)(uintptr_t)frame[1];
        if ((void *const *)frame[0] <= frame)
            break;
        frame = frame[0];
    }
    return stack;
}

uint32_t stack_number(const struct stack *stack) {
    uint32_t hash = 0;
    for (int depth = 0; depth < STACK_DEPTH; depth++)
        hash = (hash + stack->pc[depth]) * 0x9e3779b1U;
    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t number = ((hash >> 16) + probe) % (MAX_STACKS - 1) + 1;
        if (stacks[number].pc[0] == 0)
            stacks[number] = *stack;
        if (memcmp(&stacks[number], stack, sizeof *stack) == 0)
            return number;
    }
    return 0;
}

struct stack numbered_stack(uint32_t number) {
    return stacks[number % MAX_STACKS];
}
