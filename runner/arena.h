/* The other side of memlib.c: how a host program sets up and inspects the simulated heap. */
#ifndef RUNNER_ARENA_H
#define RUNNER_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Mapped on both sides of the heap, because courses let an allocator stray a little. */
enum { ARENA_SLACK = 64 * 1024 };

struct arena {
    char *start;
    size_t size;         /* up to the break */
    size_t earlier_peak; /* the most that it was before the allocator last emptied it */
    size_t limit;        /* the most that `size` may become */

    uint64_t calls;             /* of mem_sbrk */
    uint64_t refuse_from;       /* if not 0, this call and all later ones fail */
    bool refused;               /* whether a call has failed, */
    intptr_t refused_increment; /* and what the last such call asked for */
    bool fails_with_null;       /* Virginia Tech's convention, in place of (void *)-1 */

    /* If set, has the last word before the break moves: a heap in a file makes room here. */
    bool (*before_growth)(size_t new_size);
};

extern struct arena mem_arena;

/* The high-water mark, by which utilization is measured. */
static inline size_t mem_arena_peak(void) {
    return mem_arena.size > mem_arena.earlier_peak ? mem_arena.size : mem_arena.earlier_peak;
}

/* Maps a zeroed, empty heap that may grow to `limit` bytes. */
bool mem_arena_open(size_t limit);

#endif
