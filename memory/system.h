/* The kernel's calls for memory, served from the simulated heap. The driver renames an allocator's
 * calls to these. The break can shrink, what is handed out is zeroed, and one mapping never lies
 * next to another. */
#ifndef MEMORY_SYSTEM_H
#define MEMORY_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SYSTEM_CALLS                                                                               \
    "sbrk brk mmap mmap64 munmap mremap mprotect open open64 malloc calloc realloc free"

void *system_sbrk(intptr_t increment);
void *system_sbrk_int(int increment); /* for a file that declares it so */
int system_brk(void *end);
void *system_mmap(void *hint, size_t size);
void *system_mmap64(void *hint, size_t size);
int system_munmap(void *start, size_t size);
void *system_mremap(void *start, size_t old_size, size_t size, int flags);
int system_mprotect(void);
int system_open(const char *path, int flags, int mode); /* for those that map /dev/zero */
int system_open64(const char *path, int flags, int mode);

/* For a file that gets its pool from libc. Each block is a mapping. */
void *system_malloc(size_t size);
void *system_calloc(size_t count, size_t size);
void *system_realloc(void *block, size_t size);
void system_free(void *block);

/* While this is on, a page that has been unmapped cannot be touched, as in a real process. */
void system_protect_unmapped(bool protects);

/* Where an offset into the range would lie if its unused parts were closed up. For after a run. */
uint64_t system_dense_offset(uint64_t offset);

#endif
