/*     file:  [ header, padded to 64 KiB ][ the heap, up to the break ][ spare, up to 64 KiB + ] */
#include "heapfile/heapfile.h"

#include "memory/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FORMAT_VERSION = 1,
    HEADER_SPACE = 64 * 1024, /* a whole number of pages, whatever their size */
    GROWTH_STEP = 64 * 1024,
    SPARE = 4096, /* the driver's checks look a little past the break */
};
static const char MAGIC[8] = "MMHEAP\r\n";
static const uint64_t MAX_LIMIT = (uint64_t)1 << 40;

/* Far from where the kernel puts programs, libraries and stacks, so that it is free next time. */
static const uint64_t PREFERRED_ADDRESS = sizeof(void *) == 8 ? 0x1000000000 : 0x60000000;

struct header {
    char magic[8];
    uint32_t version, alignment, word_size, reserved;
    uint64_t address, limit;
    uint64_t checksum;  /* of all before it */
    uint64_t heap_size; /* one aligned word, so that no kill can tear it */
};

static struct header *header;
static uint64_t file_size;
static int heap_fd = -1;

static uint64_t checksum_of(const struct header *candidate) {
    uint64_t sum = 0;
    for (size_t i = 0; i < offsetof(struct header, checksum); i++)
        sum = (sum + ((const unsigned char *)candidate)[i] + 1) * 0x100000001b3;
    return sum;
}

static size_t mapping_size(uint64_t limit) {
    return (size_t)limit + HEADER_SPACE + SPARE;
}

/* Space is claimed now, so that a full disk is a refusal here and not a SIGBUS at some later store.
 */
static bool reserve_space(uint64_t heap_size) {
    uint64_t needed = HEADER_SPACE + heap_size + SPARE;
    if (needed <= file_size)
        return true;
    needed += GROWTH_STEP - needed % GROWTH_STEP;
    struct rlimit most;
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && needed > most.rlim_cur)
        return false;
    if (posix_fallocate(heap_fd, (off_t)file_size, (off_t)(needed - file_size)) != 0)
        return false;
    file_size = needed;
    return true;
}

static bool grow(size_t heap_size) {
    if (!reserve_space(heap_size))
        return false;
    header->heap_size = heap_size;
    return true;
}

static const char *objection_to(const struct header *found, ssize_t length, unsigned alignment) {
    if (length < 1 || memcmp(found->magic, MAGIC, length < 8 ? (size_t)length : 8) != 0)
        return "it is not a heap file";
    if (length < (ssize_t)sizeof *found)
        return "it is truncated";
    if (found->version != FORMAT_VERSION)
        return "its format version is not one that this program knows";
    if (found->word_size != sizeof(void *))
        return "it was made with another word size";
    if (found->alignment != alignment)
        return "it was made with another alignment";
    if (found->checksum != checksum_of(found) || found->limit > MAX_LIMIT ||
        found->heap_size > found->limit)
        return "its header is damaged";
    if (found->heap_size > 0 && file_size < HEADER_SPACE + found->heap_size + SPARE)
        return "it is truncated";
    return NULL;
}

static const char *map(uint64_t address, uint64_t limit, uint64_t size) {
    void *mapping = mmap((void *)(uintptr_t)address, mapping_size(limit), PROT_READ | PROT_WRITE,
                         MAP_SHARED, heap_fd, 0);
    if (mapping == MAP_FAILED)
        return "there is not enough address space for it";
    header = mapping;
    memory_adopt((struct memory_terms){.limit = (size_t)limit, .before_growth = grow},
                 (char *)mapping + HEADER_SPACE, (size_t)size);
    return NULL;
}

static const char *create(unsigned alignment, size_t limit) {
    const char *problem =
        limit > MAX_LIMIT ? "the limit is too large" : map(PREFERRED_ADDRESS, limit, 0);
    if (problem)
        return problem;
    struct header fresh = {
        {0}, FORMAT_VERSION, alignment, sizeof(void *), 0, (uintptr_t)header, limit, 0, 0};
    memcpy(fresh.magic, MAGIC, sizeof MAGIC);
    fresh.checksum = checksum_of(&fresh);
    return pwrite(heap_fd, &fresh, sizeof fresh, 0) == sizeof fresh ? NULL : strerror(errno);
}

static const char *reopen(unsigned alignment) {
    struct header found;
    const char *problem = objection_to(&found, pread(heap_fd, &found, sizeof found, 0), alignment);
    if (problem || (problem = map(found.address, found.limit, found.heap_size)))
        return problem;
    if ((uintptr_t)header != found.address)
        return "its address is taken in this process";
    /* A copy of the file may have holes, which need space as much as new heap does. */
    return posix_fallocate(heap_fd, 0, (off_t)file_size) == ENOSPC ? strerror(ENOSPC) : NULL;
}

static const char *attach(int fd, unsigned alignment, size_t limit) {
    struct stat status;
    if (fd < 0)
        return strerror(errno);
    if (heap_fd >= 0) {
        close(fd);
        return "this process has attached a heap already";
    }
    heap_fd = fd;
    const char *problem;
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        problem = errno == EWOULDBLOCK ? "another process has it attached" : strerror(errno);
    } else if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        problem = "it is not a heap file";
    } else {
        file_size = (uint64_t)status.st_size;
        problem = file_size == 0 ? create(alignment, limit) : reopen(alignment);
    }
    if (problem)
        mem_detach();
    return problem;
}

const char *mem_attach_file(const char *path, unsigned alignment, size_t limit) {
    return attach(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600), alignment, limit);
}

const char *mem_attach_shared(const char *name, unsigned alignment, size_t limit) {
    return attach(shm_open(name, O_RDWR | O_CREAT, 0600), alignment, limit);
}

void mem_detach(void) {
    if (header) {
        munmap(header, mapping_size(memory_limit()));
        memory_adopt((struct memory_terms){0}, NULL, 0);
    }
    close(heap_fd);
    header = NULL;
    heap_fd = -1;
}
