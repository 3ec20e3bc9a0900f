/* What the courses' drivers offer to an allocator beyond the textbook's memlib. */
#include "courses/include/debug_break.h"
#include "courses/include/memlib.h"
#include "courses/include/segment.h"
#include "memory/memory.h"

#include <string.h>

int verbose;

void *mem_memcpy(void *target, const void *source, size_t size) {
    return memmove(target, source, size); /* theirs copies forward, and files count on that */
}

void *mem_memset(void *target, int byte, size_t size) {
    return memset(target, byte, size);
}

uint64_t mem_read(const void *address, size_t size) {
    uint64_t value = 0;
    memcpy(&value, address, size < sizeof value ? size : sizeof value);
    return value;
}

void mem_write(void *address, uint64_t value, size_t size) {
    memcpy(address, &value, size < sizeof value ? size : sizeof value);
}

void *mem_get_max_addr(void) {
    return memory_start() + memory_limit();
}

/* For a file whose header says that the increment is an int. A negative one would otherwise arrive
 * without its sign. The driver renames such a file's calls. */
void *mem_sbrk_int(int increment);
void *mem_sbrk_int(int increment) {
    return mem_sbrk(increment);
}

void *mm_sbrk(intptr_t increment) {
    return mem_sbrk(increment);
}

void *mm_heap_lo(void) {
    return mem_heap_lo();
}

void *mm_heap_hi(void) {
    return mem_heap_hi();
}

size_t mm_heapsize(void) {
    return mem_heapsize();
}

size_t mm_pagesize(void) {
    return mem_pagesize();
}

void *mm_memcpy(void *target, const void *source, size_t size) {
    return mem_memcpy(target, source, size);
}

void *mm_memset(void *target, int byte, size_t size) {
    return mem_memset(target, byte, size);
}

void *heap_segment_start(void) {
    return memory_start();
}

size_t heap_segment_size(void) {
    return memory_limit();
}

void mdriver_breakpoint(void) {
}
