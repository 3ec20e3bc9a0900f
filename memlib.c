/* The simulated heap: one mapping, reserved whole, in which mem_sbrk only moves a number. */
#include "courses/include/memlib.h" /* not memlib.h, which a student may have replaced with theirs */

#include "memory/memory.h"
#include "platform/platform.h"

#include <errno.h>
#include <unistd.h>

/* CMU's drivers put the heap here and some allocators have come to rely on it. It also lies
 * above 4 GiB, so that a pointer cut to 32 bits fails at once rather than by luck. */
static const uint64_t PREFERRED_START = 0x800000000;

static struct heap {
    struct memory_terms terms;
    char *start;
    size_t size;            /* up to the break */
    size_t earlier_peak;    /* the most that it was before the allocator last emptied it */
    size_t highest_payload; /* the end of it, as an offset */
    struct memory_calls calls;
} heap;

/* ---- The host's side ---- */

void memory_adopt(struct memory_terms terms, void *start, size_t size) {
    heap = (struct heap){.terms = terms, .start = start, .size = size};
}

bool memory_open(struct memory_terms terms) {
    uintptr_t hint = sizeof(void *) == 8 ? (uintptr_t)(PREFERRED_START - MEMORY_SLACK) : 0;
    char *mapping = platform_reserve((void *)hint, terms.limit + 2 * (size_t)MEMORY_SLACK);
    if (mapping)
        memory_adopt(terms, mapping + MEMORY_SLACK, 0);
    return mapping != NULL;
}

void memory_reset(void) {
    heap.size = heap.terms.kind == MEMORY_SEGMENT ? heap.terms.limit : 0;
    heap.earlier_peak = 0;
}

void memory_clear(void) {
    platform_zero(heap.start, memory_charged() + MEMORY_SLACK / 2);
    memory_reset();
}

char *memory_start(void) {
    return heap.start;
}

size_t memory_limit(void) {
    return heap.terms.limit;
}

size_t memory_extent(void) {
    return heap.size;
}

struct memory_calls memory_calls(void) {
    return heap.calls;
}

bool memory_contains(uintptr_t address, size_t size) {
    size_t offset = address - (uintptr_t)heap.start;
    return offset <= heap.size && size <= heap.size - offset;
}

size_t memory_peak(void) {
    return heap.size > heap.earlier_peak ? heap.size : heap.earlier_peak;
}

size_t memory_charged(void) {
    return heap.terms.kind == MEMORY_SEGMENT ? heap.highest_payload : memory_peak();
}

void memory_note_payload(uintptr_t address, size_t size) {
    size_t end = address + size - (uintptr_t)heap.start;
    heap.highest_payload = end > heap.highest_payload ? end : heap.highest_payload;
}

/* ---- The allocator's side ---- */

static void *refuse(intptr_t increment) {
    heap.calls.any_refused = true;
    heap.calls.last_refused = increment;
    errno = ENOMEM;
    return heap.terms.fails_with_null ? NULL : (void *)-1;
}

void *mem_sbrk(intptr_t increment) {
    size_t old_size = heap.size;
    heap.calls.count++;
    if (increment < 0 || (size_t)increment > heap.terms.limit - old_size)
        return refuse(increment);
    if (heap.terms.refuse_from && heap.calls.count >= heap.terms.refuse_from)
        return refuse(increment);
    if (heap.terms.before_growth && !heap.terms.before_growth(old_size + (size_t)increment))
        return refuse(increment);
    heap.size = old_size + (size_t)increment;
    return heap.start + old_size;
}

void *mem_heap_lo(void) {
    return heap.start;
}

void *mem_heap_hi(void) {
    return heap.start + heap.size - 1;
}

size_t mem_heapsize(void) {
    return heap.size;
}

size_t mem_pagesize(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

void mem_reset_brk(void) {
    heap.earlier_peak = memory_peak();
    heap.size = 0;
}

void mem_init(void) {
    mem_reset_brk();
}

void mem_deinit(void) {
    /* The mapping belongs to the host program and ends with it. */
}
