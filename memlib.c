/* The simulated heap: one mapping, reserved whole, in which mem_sbrk only moves a number. */
#include "courses/include/memlib.h" /* not memlib.h, which a student may have replaced with theirs */

#include "memory/heap.h"
#include "platform/platform.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* CMU's drivers put the heap here and some allocators have come to rely on it. It also lies
 * above 4 GiB, so that a pointer cut to 32 bits fails at once rather than by luck. */
static const uint64_t PREFERRED_START = 0x800000000;

struct heap simulated_heap;
static struct heap *const heap = &simulated_heap;

/* ---- The host's side ---- */

void memory_adopt(struct memory_terms terms, void *start, size_t size) {
    *heap = (struct heap){.terms = terms, .start = start, .size = size};
}

/* The slack on each side can be written. A fence lies beyond it, so that a copy which runs on and
 * on crashes before it reaches whatever is mapped next. */
static char *map_heap(uintptr_t wanted) {
    size_t fence = MEMORY_SLACK, inside = (memory_span() + 3 * fence - 1) / fence * fence;
    char *mapping =
        platform_reserve(wanted ? (void *)(wanted - 2 * fence) : NULL, inside + 2 * fence);
    if (!mapping)
        return NULL;
    mprotect(mapping, fence, PROT_NONE);
    mprotect(mapping + fence + inside, fence, PROT_NONE);
    return mapping + 2 * fence;
}

bool memory_open(struct memory_terms terms) {
    memory_adopt(terms, terms.address, 0);
    if (terms.is_array)
        return true;
    heap->start = map_heap(terms.address ? (uintptr_t)terms.address : (uintptr_t)PREFERRED_START);
    if (terms.kind == MEMORY_SYSTEM &&
        !(heap->pages = platform_reserve(NULL, memory_span() / MEMORY_PAGE)))
        return false;
    return heap->start && (!terms.address || terms.address == heap->start);
}

void memory_reset(void) {
    if (heap->pages)
        memset(heap->pages, 0, heap->page_peak);
    heap->size = heap->terms.kind == MEMORY_SEGMENT ? heap->terms.limit : 0;
    heap->earlier_peak = heap->mapped = heap->page_peak = heap->break_peak = heap->first_free = 0;
}

static size_t bytes_used_at_start(void) {
    return heap->pages ? (heap->size > heap->break_peak ? heap->size : heap->break_peak)
                       : memory_charged();
}

void memory_clear(void) {
    if (!heap->terms.is_array)
        platform_zero(heap->start, bytes_used_at_start() + MEMORY_SLACK / 2);
    if (heap->pages)
        platform_zero(heap->start + pages_offset(heap), heap->page_peak * MEMORY_PAGE);
    memory_reset();
}

/* Pages that were given back are still there, so what was held at once is a bound. */
size_t memory_footprint(void) {
    size_t bytes = platform_resident(heap->start, bytes_used_at_start());
    if (!heap->pages)
        return bytes;
    bytes += platform_resident(heap->start + pages_offset(heap), heap->page_peak * MEMORY_PAGE);
    size_t most = (memory_peak() + MEMORY_PAGE - 1) / MEMORY_PAGE * MEMORY_PAGE;
    return bytes < most ? bytes : most;
}

const struct memory_terms *memory_terms(void) {
    return &heap->terms;
}

size_t memory_span(void) {
    return heap->terms.kind == MEMORY_SYSTEM ? 3 * pages_offset(heap) : heap->terms.limit;
}

size_t memory_held(void) {
    return heap->size + heap->mapped;
}

char *memory_start(void) {
    return heap->start;
}

size_t memory_limit(void) {
    return heap->terms.limit;
}

size_t memory_extent(void) {
    return heap->size;
}

struct memory_calls memory_calls(void) {
    return heap->calls;
}

bool memory_contains(uintptr_t address, size_t size) {
    size_t offset = address - (uintptr_t)heap->start, end = heap->page_peak * MEMORY_PAGE;
    if (offset <= heap->size)
        return size <= heap->size - offset;
    offset -= pages_offset(heap);
    if (offset >= end || size - 1 >= end - offset)
        return false;
    size_t first = offset / MEMORY_PAGE, last = (offset + size - 1) / MEMORY_PAGE;
    return memchr(heap->pages + first, 0, last - first + 1) == NULL;
}

size_t memory_peak(void) {
    return memory_held() > heap->earlier_peak ? memory_held() : heap->earlier_peak;
}

size_t memory_charged(void) {
    return heap->terms.kind == MEMORY_SEGMENT ? heap->highest_payload : memory_peak();
}

void memory_note_payload(uintptr_t address, size_t size) {
    size_t end = address + size - (uintptr_t)heap->start;
    heap->highest_payload = end > heap->highest_payload ? end : heap->highest_payload;
}

/* ---- The allocator's side ---- */

__attribute__((always_inline)) inline bool heap_may_grow(intptr_t increment) {
    const struct memory_terms *terms = &heap->terms;
    heap->calls.count++;
    if (increment >= 0 && (size_t)increment <= terms->limit - memory_held() &&
        (!terms->refuse_from || heap->calls.count < terms->refuse_from) &&
        (!terms->before_growth || terms->before_growth(heap->size + (size_t)increment)))
        return true;
    heap->calls.any_refused = true;
    heap->calls.last_refused = increment;
    errno = ENOMEM;
    return false;
}

void *mem_sbrk(intptr_t increment) {
    if (!heap_may_grow(increment))
        return heap->terms.fails_with_null ? NULL : (void *)-1;
    heap->size += (size_t)increment;
    return heap->start + heap->size - increment;
}

void *mem_heap_lo(void) {
    return heap->start;
}

void *mem_heap_hi(void) {
    return heap->start + heap->size - 1;
}

size_t mem_heapsize(void) {
    return memory_held();
}

size_t mem_pagesize(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

void mem_reset_brk(void) {
    heap->earlier_peak = memory_peak();
    heap->size = 0;
}

void mem_init(void) {
    mem_reset_brk();
}

void mem_deinit(void) {
    /* The mapping belongs to the host program and ends with it. */
}
