/* The simulated heap: one mapping, reserved whole, in which mem_sbrk only moves a number. */
#include "compat/include/memlib.h" /* not memlib.h, which a student may have replaced with theirs */

#include "platform/platform.h"
#include "runner/arena.h"

#include <errno.h>
#include <unistd.h>

/* CMU's drivers put the heap here and some allocators have come to rely on it. It also lies
 * above 4 GiB, so that a pointer cut to 32 bits fails at once rather than by luck. */
static const uint64_t PREFERRED_START = 0x800000000;

struct arena mem_arena;

bool mem_arena_open(size_t limit) {
    uintptr_t hint = sizeof(void *) == 8 ? (uintptr_t)(PREFERRED_START - ARENA_SLACK) : 0;
    char *mapping = platform_reserve((void *)hint, limit + 2 * (size_t)ARENA_SLACK);
    if (!mapping)
        return false;
    mem_arena = (struct arena){.start = mapping + ARENA_SLACK, .limit = limit};
    return true;
}

static void *refuse(intptr_t increment) {
    mem_arena.refused = true;
    mem_arena.refused_increment = increment;
    errno = ENOMEM;
    return mem_arena.fails_with_null ? NULL : (void *)-1;
}

void *mem_sbrk(intptr_t increment) {
    size_t old_size = mem_arena.size;
    mem_arena.calls++;
    if (increment < 0 || (size_t)increment > mem_arena.limit - old_size)
        return refuse(increment);
    if (mem_arena.refuse_from && mem_arena.calls >= mem_arena.refuse_from)
        return refuse(increment);
    if (mem_arena.before_growth && !mem_arena.before_growth(old_size + (size_t)increment))
        return refuse(increment);
    mem_arena.size = old_size + (size_t)increment;
    return mem_arena.start + old_size;
}

void *mem_heap_lo(void) {
    return mem_arena.start;
}

void *mem_heap_hi(void) {
    return mem_arena.start + mem_arena.size - 1;
}

size_t mem_heapsize(void) {
    return mem_arena.size;
}

size_t mem_pagesize(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

void mem_reset_brk(void) {
    mem_arena.earlier_peak = mem_arena_peak();
    mem_arena.size = 0;
}

void mem_init(void) {
    mem_reset_brk();
}

void mem_deinit(void) {
    /* The mapping belongs to the host program and ends with it. */
}
