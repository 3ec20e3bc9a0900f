/* For libFuzzer: the input is a list of changes to a good heap file. The file must then be refused
 * and left alone, or else give a heap that is sound and can be used. */
#include "heapfile/heapfile.h"
#include "memlib.h"
#include "mm.h"
#include "platform/platform.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

enum { LIMIT = 1 << 20, MOST = 256 << 10, HEADER_SPACE = 64 << 10, CHANGE_SIZE = 4, BLOCKS = 60 };

static char path[64];
static unsigned char good[MOST], changed[MOST], afterwards[MOST];
static size_t good_size, heap_size;
static int fd;

static void use_heap(void) {
    void *blocks[BLOCKS];
    uint64_t random = 1;
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = mm_calloc(1, random_size(&random, 11));
    for (size_t i = 0; i < BLOCKS; i += 3)
        mm_free(blocks[i]);
}

static void make_good_heap(void) {
    fd = platform_memory_file();
    platform_descriptor_path(fd, path, sizeof path);
    if (mem_attach_file(path, 8, LIMIT) || mm_init() != 0)
        abort();
    use_heap();
    heap_size = mem_heapsize();
    mem_detach();
    good_size = (size_t)pread(fd, good, MOST, 0);
}

/* A change is a region, a 16-bit place and a byte. Returns the size to cut the file to. */
static size_t apply_changes(const uint8_t *bytes, size_t length) {
    size_t size = good_size;
    memcpy(changed, good, good_size);
    for (; length >= CHANGE_SIZE; bytes += CHANGE_SIZE, length -= CHANGE_SIZE) {
        size_t place = (size_t)bytes[1] << 8 | bytes[2];
        if (bytes[0] == 0)
            size = 1 + place * 3 % good_size;
        else if (bytes[0] < 16)
            changed[place % 64] = bytes[3];
        else
            changed[HEADER_SPACE + place % (bytes[0] < 100 ? 1024 : heap_size)] = bytes[3];
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (!good_size)
        make_good_heap();
    size_t size = apply_changes(bytes, length);
    if (ftruncate(fd, (off_t)size) != 0 || pwrite(fd, changed, size, 0) < 0)
        abort();
    bool is_attached = !mem_attach_file(path, 8, LIMIT);
    if (is_attached && (mem_heapsize() == 0 ? mm_init() : mm_resume()) == 0) {
        use_heap();
        if (!mm_checkheap(__LINE__))
            abort();
    } else if (pread(fd, afterwards, MOST, 0) != (ssize_t)size ||
               memcmp(afterwards, changed, size) != 0) {
        abort();
    }
    if (is_attached)
        mem_detach();
    return 0;
}
