/* One request of a trace, packed into 8 bytes so that the timed loop reads as little as it can.
 *
 *     [ size: 37 bits, signed ][ slot: 24 bits ][ kind: 3 bits ]
 *
 * A slot is a small number that stands for a block while it lives. Slot 0 is always NULL. A
 * negative size becomes one near SIZE_MAX; only the debugger's contract checks use those. */
#ifndef RUNNER_OP_H
#define RUNNER_OP_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t op_t;

enum op_kind {
    OP_MALLOC,
    OP_FREE,
    OP_REALLOC,
    OP_REALLOC_NULL,
    OP_CALLOC,
    OP_WRITE,
    OP_END,
    OP_MOVE /* stands in for OP_REALLOC where there is no realloc to time */
};
enum { OP_KIND_BITS = 3, OP_SLOT_BITS = 24, OP_SIZE_SHIFT = OP_KIND_BITS + OP_SLOT_BITS };
enum { MAX_SLOTS = 1 << OP_SLOT_BITS };
static const uint64_t MAX_OP_SIZE = ((uint64_t)1 << (63 - OP_SIZE_SHIFT)) - 1;

static inline op_t make_op(enum op_kind kind, uint32_t slot, uint64_t size) {
    return size << OP_SIZE_SHIFT | (op_t)slot << OP_KIND_BITS | kind;
}

static inline enum op_kind op_kind(op_t op) {
    return (enum op_kind)(op & ((1 << OP_KIND_BITS) - 1));
}

static inline uint32_t op_slot(op_t op) {
    return (uint32_t)op >> OP_KIND_BITS & (MAX_SLOTS - 1);
}

static inline bool op_passes_null(op_t op) {
    return op_slot(op) == 0 || op_kind(op) == OP_REALLOC_NULL;
}

static inline uint64_t op_size(op_t op) {
    return (uint64_t)((int64_t)op >> OP_SIZE_SHIFT);
}

#endif
