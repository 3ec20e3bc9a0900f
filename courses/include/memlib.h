/* Stands in for a course's memlib.h: everything that any of them offers to an allocator. It
 * includes no more than theirs do, since a file may define any name that they leave free. */
#ifndef MDRIVER_STAND_IN_MEMLIB_H
#define MDRIVER_STAND_IN_MEMLIB_H

#include <unistd.h>

#if defined(MDRIVER_STAND_IN) && MDRIVER_STAND_IN <= 2 /* see mm.h */
void *mem_sbrk(int increment);
#else
#include <stdint.h>
void *mem_sbrk(intptr_t increment);
#endif
void *mem_heap_lo(void);
void *mem_heap_hi(void);
size_t mem_heapsize(void);
size_t mem_pagesize(void);
void mem_init(void);
void mem_reset_brk(void);
void mem_deinit(void);

/* CMU 2016 on */
void *mem_memcpy(void *target, const void *source, size_t size);
void *mem_memset(void *target, int byte, size_t size);
__UINT64_TYPE__ mem_read(const void *address, size_t size);
void mem_write(void *address, __UINT64_TYPE__ value, size_t size);
void *mem_get_max_addr(void);

/* Utah */
void *mem_map(size_t size);
void mem_unmap(void *start, size_t size);

/* Penn State */
void *mm_sbrk(__INTPTR_TYPE__ increment);
void *mm_heap_lo(void);
void *mm_heap_hi(void);
size_t mm_heapsize(void);
size_t mm_pagesize(void);
void *mm_memcpy(void *target, const void *source, size_t size);
void *mm_memset(void *target, int byte, size_t size);

#endif
