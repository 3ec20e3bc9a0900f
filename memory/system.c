#include "memory/system.h"

#include "memory/heap.h"
#include "platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

void *mem_sbrk(intptr_t increment); /* a student may have replaced memlib.h with their course's */

enum { MAY_MOVE = 1, NO_FILE = 1 << 20 };

static struct heap *const heap = &simulated_heap;
static bool is_protecting;
static uint8_t *ever_mapped; /* for each page, while is_protecting */

static void give_back(char *start, size_t size) {
    if (heap->terms.before_release)
        heap->terms.before_release((uintptr_t)start, size);
    heap->earlier_peak = memory_peak();
}

/* ---- The break ---- */

void *system_sbrk(intptr_t increment) {
    size_t size = heap->size, amount = increment < 0 ? -(size_t)increment : (size_t)increment;
    if (increment == 0)
        return heap->start + size;
    if (increment < 0 && amount <= size) {
        give_back(heap->start + size - amount, amount);
        heap->break_peak = size > heap->break_peak ? size : heap->break_peak;
        heap->size -= amount;
        return heap->start + size;
    }
    char *fresh = mem_sbrk(increment);
    if (heap->size > size && size < heap->break_peak)
        platform_zero(fresh, amount < heap->break_peak - size ? amount : heap->break_peak - size);
    return fresh;
}

void *system_sbrk_int(int increment) {
    return system_sbrk(increment);
}

int system_brk(void *end) {
    return system_sbrk((char *)end - (heap->start + heap->size)) == (void *)-1 ? -1 : 0;
}

/* ---- Pages ---- */

static size_t pages_for(size_t size) {
    return size / MEMORY_PAGE + (size % MEMORY_PAGE != 0);
}

static char *address_of(size_t page) {
    return heap->start + pages_offset(heap) + page * MEMORY_PAGE;
}

static size_t page_of(const void *address) {
    return ((uintptr_t)address - (uintptr_t)address_of(0)) / MEMORY_PAGE;
}

/* The first page from `page` on that is mapped, or that is not; or the peak. */
static size_t next_page(size_t page, bool is_mapped) {
    const uint8_t *found = page < heap->page_peak
                               ? memchr(heap->pages + page, is_mapped, heap->page_peak - page)
                               : NULL;
    return found ? (size_t)(found - heap->pages) : heap->page_peak;
}

/* The lowest place for so many pages, with a free one on each side. */
static size_t find_room(size_t count) {
    bool passed_room = false;
    for (size_t gap = heap->first_free;;) {
        size_t end = next_page(gap, true);
        heap->first_free = passed_room ? heap->first_free : gap;
        if (end == heap->page_peak || end - gap >= count + 2)
            return gap + 1;
        passed_room |= end - gap >= 3;
        gap = next_page(end, false);
    }
}

/* A heap of a fixed size is the one mapping of its allocator. One that is wanted elsewhere holds
 * that allocator's own records, and is a real one. */
static void *map_in_segment(void *hint, size_t size) {
    static void *elsewhere;
    if (!hint || (uintptr_t)hint - (uintptr_t)heap->start < heap->terms.limit)
        return size > heap->terms.limit ? MAP_FAILED : hint ? hint : heap->start;
    if (hint != elsewhere)
        elsewhere = platform_reserve(hint, size);
    return elsewhere ? memset(elsewhere, 0, size) : MAP_FAILED;
}

void *system_mmap(void *hint, size_t size) {
    if (!heap->pages)
        return map_in_segment(hint, size);
    size_t count = pages_for(size), bytes = count * MEMORY_PAGE;
    errno = size == 0 ? EINVAL : errno;
    if (size == 0 || !heap_may_grow(size > PTRDIFF_MAX / 2 ? PTRDIFF_MAX : (intptr_t)bytes))
        return MAP_FAILED;
    size_t first = find_room(count), end = first + count;
    if (end * MEMORY_PAGE >= memory_span() - pages_offset(heap) && !heap_may_grow(PTRDIFF_MAX))
        return MAP_FAILED;
    if (is_protecting) {
        mprotect(address_of(first), bytes, PROT_READ | PROT_WRITE);
        memset(ever_mapped + first, 1, count);
    }
    if (first < heap->page_peak)
        platform_zero(address_of(first),
                      ((end < heap->page_peak ? end : heap->page_peak) - first) * MEMORY_PAGE);
    memset(heap->pages + first, 1, count);
    heap->page_peak = end > heap->page_peak ? end : heap->page_peak;
    heap->mapped += bytes;
    return address_of(first);
}

void *system_mmap64(void *hint, size_t size) {
    return system_mmap(hint, size);
}

int system_munmap(void *start, size_t size) {
    if ((uintptr_t)start % MEMORY_PAGE != 0 || size == 0) {
        errno = EINVAL;
        return -1;
    }
    size_t page = page_of(start), end = page + pages_for(size);
    for (page = next_page(page, true); page < end && page < heap->page_peak;
         page = next_page(page, true)) {
        size_t count = (next_page(page, false) < end ? next_page(page, false) : end) - page,
               gap = page;
        give_back(address_of(page), count * MEMORY_PAGE);
        memset(heap->pages + page, 0, count);
        heap->mapped -= count * MEMORY_PAGE;
        if (is_protecting)
            mprotect(address_of(page), count * MEMORY_PAGE, PROT_NONE);
        while (gap > 0 && page - gap < 3 &&
               !heap->pages[gap - 1]) /* a longer gap lies above first_free already */
            gap--;
        heap->first_free = gap < heap->first_free ? gap : heap->first_free;
    }
    return 0;
}

void *system_mremap(void *start, size_t old_size, size_t size, int flags) {
    size_t old_bytes = pages_for(old_size) * MEMORY_PAGE, bytes = pages_for(size) * MEMORY_PAGE;
    if (size > 0 && size <= old_bytes) {
        system_munmap((char *)start + bytes, old_bytes - bytes);
        return start;
    }
    size_t peak = memory_peak();
    void *moved = flags & MAY_MOVE ? system_mmap(NULL, size) : MAP_FAILED;
    if (moved != MAP_FAILED) {
        memcpy(moved, start, old_bytes);
        system_munmap(start, old_bytes);
        heap->earlier_peak = peak; /* the kernel would have moved the pages, and never held both */
    }
    return moved;
}

int system_mprotect(void) {
    return 0;
}

int system_open(const char *path, int flags, int mode) {
    return strcmp(path, "/dev/zero") == 0 ? NO_FILE : open(path, flags, mode);
}

int system_open64(const char *path, int flags, int mode) {
    return system_open(path, flags, mode);
}

/* ---- In place of libc's allocator ---- */

static size_t size_of_mapping(const void *block) {
    return page_of(block) < heap->page_peak
               ? (next_page(page_of(block), false) - page_of(block)) * MEMORY_PAGE
               : 0;
}

void *system_malloc(size_t size) {
    void *block =
        heap->pages ? system_mmap(NULL, size ? size : 1) : platform_reserve(NULL, size + 1);
    return block == MAP_FAILED ? NULL : block;
}

void *system_calloc(size_t count, size_t size) {
    return size && count > SIZE_MAX / size ? NULL : system_malloc(count * size);
}

void *system_realloc(void *block, size_t size) {
    void *moved = block ? system_mremap(block, size_of_mapping(block), size ? size : 1, MAY_MOVE)
                        : system_malloc(size);
    return moved == MAP_FAILED ? NULL : moved;
}

void system_free(void *block) {
    if (size_of_mapping(block))
        system_munmap(block, size_of_mapping(block));
}

/* ---- For the host ---- */

void system_protect_unmapped(bool protects) {
    if (heap->pages && !ever_mapped)
        ever_mapped = platform_reserve(NULL, memory_span() / MEMORY_PAGE);
    if (is_protecting)
        mprotect(address_of(0), heap->page_peak * MEMORY_PAGE, PROT_READ | PROT_WRITE);
    is_protecting = protects && ever_mapped;
}

uint64_t system_dense_offset(uint64_t offset) {
    static uint32_t *ranks;
    size_t page = page_of(heap->start + offset);
    if (!ever_mapped || page >= heap->page_peak)
        return offset;
    if (!ranks && (ranks = platform_reserve(NULL, heap->page_peak * sizeof *ranks)))
        for (size_t i = 1; i < heap->page_peak; i++)
            ranks[i] = ranks[i - 1] + ever_mapped[i - 1];
    size_t break_pages = pages_for(heap->size > heap->break_peak ? heap->size : heap->break_peak);
    return (break_pages + (ranks ? ranks[page] : page)) * MEMORY_PAGE + offset % MEMORY_PAGE;
}
