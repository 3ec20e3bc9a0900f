/* The simulated heap, as an allocator sees it: one run of bytes that grows at its high end. */
#ifndef MDRIVER_MEMLIB_H
#define MDRIVER_MEMLIB_H

#include <stddef.h>
#include <stdint.h>

/* Grows the heap and returns the old break, which is the first new byte. Returns (void *)-1 and
 * sets errno to ENOMEM if `increment` is negative or the heap would pass its limit. */
void *mem_sbrk(intptr_t increment);

void *mem_heap_lo(void); /* the first byte, which is aligned to a page */
void *mem_heap_hi(void); /* the last byte, so mem_heap_lo() - 1 while the heap is empty */
size_t mem_heapsize(void);
size_t mem_pagesize(void);

/* The driver sets the heap up, so an allocator needs none of these. The first two empty it. */
void mem_init(void);
void mem_reset_brk(void);
void mem_deinit(void);

#endif
