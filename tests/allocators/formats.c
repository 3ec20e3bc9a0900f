/* One small allocator in five block formats: -DFORMAT=N. Only with -DWALKS does it tell its blocks.
 *
 *   1  a header and a footer of 4 bytes, with the lowest bit for "used"
 *   2  a header of 8 bytes, with the lowest bit for "free"
 *   3  the size in words, shifted left by one
 *   4  the size of the payload alone, and a word of its own for "free"
 *   5  the highest bit for "used" */
#include "memlib.h"
#include "mm.h"

#include <stdint.h>
#include <string.h>

#ifndef FORMAT
#define FORMAT 1
#endif
enum {
    HEADER = FORMAT == 4   ? 16
             : FORMAT == 2 ? 8
                           : 4,
    FOOTER = FORMAT == 1 ? 4 : 0,
    SMALLEST = 24,
    CHUNK = 512
};

static char *first, *limit;

static void set_block(char *block, uint32_t size, uint32_t is_used) {
    uint32_t tags[] = {0,
                       size | is_used,
                       size | !is_used,
                       size / 4 << 1 | is_used,
                       size - HEADER,
                       size | is_used << 31};
    *(uint32_t *)block = tags[FORMAT];
    if (FORMAT == 4)
        *(uint32_t *)(block + 8) = !is_used;
    if (FOOTER)
        *(uint32_t *)(block + size - FOOTER) = tags[FORMAT];
}

static uint32_t size_of(const char *block) {
    uint32_t tag = *(const uint32_t *)block;
    return FORMAT == 3 ? (tag >> 1) * 4 : FORMAT == 4 ? tag + HEADER : tag & 0x7ffffff8;
}

static int is_free(const char *block) {
    uint32_t tag = *(const uint32_t *)(block + (FORMAT == 4 ? 8 : 0));
    return FORMAT == 5 ? !(tag >> 31) : (tag & 1) == (FORMAT % 2 == 0);
}

int mm_init(void) {
    first = limit = (char *)mem_sbrk(16 + HEADER % 8) + 16 + HEADER % 8;
    return 0;
}

static char *find_fit(uint32_t size) {
    for (char *block = first; block < limit; block += size_of(block)) {
        while (is_free(block) && block + size_of(block) < limit && is_free(block + size_of(block)))
            set_block(block, size_of(block) + size_of(block + size_of(block)), 0);
        if (is_free(block) && size_of(block) >= size)
            return block;
    }
    char *fresh = mem_sbrk((int)size + CHUNK);
    if (fresh == (char *)-1)
        return NULL;
    limit += size + CHUNK;
    set_block(fresh, size + CHUNK, 0);
    return fresh;
}

void *mm_malloc(size_t request) {
    uint32_t size = (uint32_t)(request + HEADER + FOOTER + 7) / 8 * 8;
    char *block = request ? find_fit(size) : NULL;
    if (!block)
        return NULL;
    uint32_t rest = size_of(block) - size;
    if (rest >= SMALLEST)
        set_block(block + size, rest, 0);
    set_block(block, rest >= SMALLEST ? size : size + rest, 1);
    return block + HEADER;
}

void mm_free(void *payload) {
    if (payload)
        set_block((char *)payload - HEADER, size_of((char *)payload - HEADER), 0);
}

void *mm_realloc(void *payload, size_t request) {
    void *moved = mm_malloc(request);
    size_t held = payload ? size_of((char *)payload - HEADER) - HEADER - FOOTER : 0;
    if (moved && payload)
        memcpy(moved, payload, held < request ? held : request);
    mm_free(payload);
    return moved;
}

#ifdef WALKS
void mm_heapwalk(void (*visit)(void *start, size_t size, int state)) {
    for (char *block = first; block < limit; block += size_of(block))
        visit(block, size_of(block), !is_free(block));
}
#endif
