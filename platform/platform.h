/* Everything that POSIX does not offer. A port to another system rewrites what is behind this. */
#ifndef PLATFORM_PLATFORM_H
#define PLATFORM_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Zeroed memory that costs nothing until it is touched, at `hint` if that is free. NULL if refused.
 */
void *platform_reserve(void *hint, size_t bytes);

/* Memory that reads as 0 in a child, however the child was forked. NULL if refused. */
void *platform_reserve_unshared(size_t bytes);

/* Has pages mapped in one go, which is cheaper than a fault on each. Only a hint. */
void platform_map_pages(void *start, size_t bytes);

/* Zeroes private memory. Pages that were never touched stay free of
 * cost, and the others stay mapped. */
void platform_zero(void *start, size_t bytes);

/* The bytes of the pages of this range that have been touched; and of all that are this process's
 * alone, or 0 if that cannot be read. */
size_t platform_resident(void *start, size_t bytes);
size_t platform_private_bytes(void);

/* A function of a shared library that is loaded, or with NULL for that, of libc; or NULL. */
void (*platform_library_function(const char *library, const char *name))(void);

/* The size of a block from libc's malloc. */
size_t platform_usable_size(void *block);

/* Whether a process waits of its own accord, and not because it is stopped or has no core. */
bool platform_is_asleep(pid_t pid);

/* A file that lives in memory and has no name, so that it cannot be left behind. -1 on failure. */
int platform_memory_file(void);

/* A path by which other processes can open this one's descriptor. */
void platform_descriptor_path(int fd, char *path, size_t size);

bool platform_program_path(char *path, size_t size);
const char *platform_program_name(void);
unsigned platform_core_count(void);

/* The definition of a libc function that a preloaded library has taken the place of. */
void (*platform_next_function(const char *name))(void);

/* Has this process sent a signal when its parent ends, however that happens. */
void platform_die_with_parent(int signal);

/* Stops libc from giving pages back, so that it is timed as warm as the simulated heap. */
void platform_keep_libc_warm(void);

/* From now on this process can compute, get memory, and use the descriptors that it has. Any other
 * system call ends it with SIGSYS. */
bool platform_confine(void);

/* The program counter and frame pointer in the context that a signal handler is given. */
void platform_signal_frame(const void *context, void **pc, void **frame);

#endif
