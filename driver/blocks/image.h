/* A run played again in the driver: every word that the allocator has written, one call at a time.
 */
#ifndef DRIVER_BLOCKS_IMAGE_H
#define DRIVER_BLOCKS_IMAGE_H

#include "driver/blocks/layout.h"
#include "driver/run/debugger.h"

enum { WORD_BYTES = 4, MOST_WALKED_BLOCKS = 8 << 20 };

struct image {
    const struct trace *trace;
    struct run run;
    const struct event *events;
    const struct stack *stacks;

    /* The last call that was played: its op or NO_OP, and its events. */
    uint64_t op;
    size_t first_event, end_event;
    uint64_t start, end; /* of the heap, up to the break */
    struct extent *live; /* by slot; `offset` is an address here */
    struct map writes;   /* from an address to its last write, counting from 1 */
};

/* Runs the plan once, with its writes logged and perhaps its reads. */
struct image image_open(struct launch plan, bool with_reads);
void image_close(struct image *image);
/* The op that is played next, or NO_OP for init. */
uint64_t next_op(const struct image *image);

/* Plays the next call, starting with init. Returns false if there is none that returned. */
bool image_step(struct image *image);

/* Plays what there is of a call that never returned. */
void image_finish(struct image *image);

/* The write that a word has its value from, or NULL if the allocator never wrote it or the program
 * has written over it. */
const struct event *written(const struct image *image, uint64_t address);

/* Whether the last call made this write. */
bool is_fresh(const struct image *image, const struct event *write);

#endif
