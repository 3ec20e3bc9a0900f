/* Stands in for a course's memlib.h: everything that any of them offers to an allocator. */
#ifndef MDRIVER_STAND_IN_MEMLIB_H
#define MDRIVER_STAND_IN_MEMLIB_H

#include "../../memlib.h"

#include <unistd.h>

/* CMU 2016 on */
void *mem_memcpy(void *target, const void *source, size_t size);
void *mem_memset(void *target, int byte, size_t size);
uint64_t mem_read(const void *address, size_t size);
void mem_write(void *address, uint64_t value, size_t size);
void *mem_get_max_addr(void);

/* Penn State */
void *mm_sbrk(intptr_t increment);
void *mm_heap_lo(void);
void *mm_heap_hi(void);
size_t mm_heapsize(void);
size_t mm_pagesize(void);
void *mm_memcpy(void *target, const void *source, size_t size);
void *mm_memset(void *target, int byte, size_t size);

#endif
