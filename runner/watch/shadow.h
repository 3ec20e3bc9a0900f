/* What the debugger knows about each byte of the heap and of the allocator's globals: what it is
 * now, and which line last wrote it in which op. */
#ifndef RUNNER_SHADOW_H
#define RUNNER_SHADOW_H

#include "runner/protocol.h"

#include <stdbool.h>
#include <stddef.h>

enum { SHADOW_WORD = 4 };
enum { GLOBAL_STALE = WORD_OLD_PAYLOAD + 1 }; /* written in an earlier pass, and not since */

struct writer {
    uint32_t op, stack;
};

struct shadow {
    uintptr_t start;
    size_t size;
    uint8_t *origins;       /* enum word_origin, for each byte */
    struct writer *writers; /* for each SHADOW_WORD bytes */
};

void shadow_open(struct shadow *shadow, uintptr_t start, size_t size);

static inline bool shadow_covers(const struct shadow *shadow, uintptr_t address) {
    return address - shadow->start < shadow->size;
}

void shadow_mark(struct shadow *shadow, uintptr_t address, size_t size, enum word_origin origin,
                 struct writer writer);

/* The index of the first of these bytes with that origin, or `size`. */
size_t shadow_find(const struct shadow *shadow, uintptr_t address, size_t size, uint8_t origin);

struct word shadow_describe(const struct shadow *shadow, uintptr_t address, size_t size);

/* Call stacks are numbered, so that a writer fits in 8 bytes. `frame` is a frame pointer in the
 * chain that leads out of the allocator; the walk ends at `outermost`. */
struct stack stack_capture(void *const *frame, const void *outermost);
void stacks_open(struct stack *table); /* of MAX_STACKS */
uint32_t stack_number(const struct stack *stack);
struct stack numbered_stack(uint32_t number);

#endif
