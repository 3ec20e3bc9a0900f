/* The calls by which an allocator can get memory that is not the simulated heap. */
#ifndef RUNNER_SIDE_H
#define RUNNER_SIDE_H

#include <stdint.h>
#include <sys/types.h>
#include <unistd.h>

#define SIDE_CALLS                                                                                 \
    "malloc calloc realloc reallocarray free memalign aligned_alloc valloc posix_memalign strdup " \
    "sbrk brk mmap mmap64 munmap"

void *side_malloc(size_t size);
void *side_calloc(size_t number, size_t size);
void *side_realloc(void *block, size_t size);
void *side_reallocarray(void *block, size_t number, size_t size);
void side_free(void *block);
void *side_memalign(size_t alignment, size_t size);
void *side_aligned_alloc(size_t alignment, size_t size);
void *side_valloc(size_t size);
int side_posix_memalign(void **result, size_t alignment, size_t size);
char *side_strdup(const char *text);
void *side_sbrk(intptr_t increment);
int side_brk(void *new_break);
void *side_mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset);
void *side_mmap64(void *hint, size_t size, int protection, int flags, int fd, int64_t offset);
int side_munmap(void *mapping, size_t size);

/* Enters in the job what was taken before main. */
void count_side_memory(void);

#endif
