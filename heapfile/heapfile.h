/* Backs the simulated heap with a file or with POSIX shared memory, so that it outlives the
 * process. It is mapped at the same address each time, so pointers that are stored in it stay
 * valid.
 *
 * Each of the two returns NULL, or the reason for refusing; a refused file is left untouched. A
 * file that is missing or empty becomes a new heap that may grow to `limit` bytes. Afterwards, call
 * mm_init if mem_heapsize() is 0, and mm_resume otherwise. */
#ifndef HEAPFILE_HEAPFILE_H
#define HEAPFILE_HEAPFILE_H

#include <stddef.h>

const char *mem_attach_file(const char *path, unsigned alignment, size_t limit);
const char *mem_attach_shared(const char *name, unsigned alignment, size_t limit);

/* Lets go of the heap, as the end of the process also does. */
void mem_detach(void);

/* The calls of an allocator that can take up such a heap. mm_resume returns 0, having repaired what
 * a killed process left half done, or -1 for a damaged heap; mm_resume_problem then says what is
 * wrong. mm_root is where a program keeps the pointer from which it finds its data. */
int mm_resume(void);
const char *mm_resume_problem(void);
void **mm_root(void);

#endif
