/* Memory that an allocator takes on the side, from libc or from the system. The driver renames its
 * calls to these, which pass them on and keep count. */
#include "runner/side.h"

#include "platform/platform.h"
#include "runner/runner.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *memalign(size_t alignment, size_t size);
void *sbrk(intptr_t increment);

static int64_t held;

/* A checker is a debugging aid, and what leaks from one run into the next is not needed by either.
 */
static void count(int64_t change) {
    if (!job || job->progress.phase == PHASE_CHECKER || job->progress.pass > 0 ||
        job->progress.phase == PHASE_TIMING) {
        held += job ? 0 : change; /* a constructor runs before there is a job */
        return;
    }
    held += change;
    if (held > (int64_t)job->outcome.side_bytes)
        job->outcome.side_bytes = (uint64_t)held;
}

void count_side_memory(void) {
    count(0);
}

static void *counted(void *block) {
    count((int64_t)platform_usable_size(block));
    return block;
}

void *side_malloc(size_t size) {
    return counted(malloc(size));
}

void *side_calloc(size_t number, size_t size) {
    return counted(calloc(number, size));
}

void *side_realloc(void *block, size_t size) {
    int64_t before = (int64_t)platform_usable_size(block);
    void *resized = realloc(block, size ? size : 1);
    count(resized ? -before : 0);
    return counted(resized);
}

void *side_reallocarray(void *block, size_t number, size_t size) {
    return size && number > SIZE_MAX / size ? NULL : side_realloc(block, number * size);
}

void side_free(void *block) {
    count(-(int64_t)platform_usable_size(block));
    free(block);
}

void *side_memalign(size_t alignment, size_t size) {
    return counted(memalign(alignment, size));
}

void *side_aligned_alloc(size_t alignment, size_t size) {
    return side_memalign(alignment, size);
}

void *side_valloc(size_t size) {
    return side_memalign((size_t)sysconf(_SC_PAGESIZE), size);
}

int side_posix_memalign(void **result, size_t alignment, size_t size) {
    int error = posix_memalign(result, alignment, size);
    counted(error ? NULL : *result);
    return error;
}

char *side_strdup(const char *text) {
    return counted(strdup(text));
}

void *side_sbrk(intptr_t increment) {
    void *old_break = sbrk(increment);
    count(old_break == (void *)-1 ? 0 : increment);
    return old_break;
}

int side_brk(void *new_break) {
    return side_sbrk((char *)new_break - (char *)sbrk(0)) == (void *)-1 ? -1 : 0;
}

void *side_mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
    void *mapping = mmap(hint, size, protection, flags, fd, offset);
    count(mapping == MAP_FAILED ? 0 : (int64_t)size);
    return mapping;
}

void *side_mmap64(void *hint, size_t size, int protection, int flags, int fd, int64_t offset) {
    return side_mmap(hint, size, protection, flags, fd, (off_t)offset);
}

int side_munmap(void *mapping, size_t size) {
    int result = munmap(mapping, size);
    count(result == 0 ? -(int64_t)size : 0);
    return result;
}
