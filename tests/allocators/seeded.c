/* A correct segregated-list allocator, with pointers for links and a footer on every block. With
 * -DMISTAKE=n it makes mistake n, on the line that is marked "mistake n". */
#include "memlib.h"
#include "mm.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef MISTAKE
#define MISTAKE 0
#endif

enum { WORD = 4, TAGS = 8, LISTS = 12, CHUNK = 512, USED = 1, MARK = 2 };

struct links {
    char *next, *prev;
};

static char **heads;
static char *latest; /* the block that was freed last, which is tried first */
#if MISTAKE == 6
static char *global_heads[LISTS];
#elif MISTAKE == 19
static _Alignas(8) char reserve[1024];
#elif MISTAKE == 24
static char side_table[32 << 20]; /* mistake 24 */
#endif

static uint32_t *header(char *block) {
    return (uint32_t *)(block - WORD);
}

static size_t size_of(char *block) {
    return *header(block) & ~7U;
}

static int is_used(char *block) {
    return (*header(block) & USED) != 0;
}

static struct links *links(char *block) {
    return (struct links *)block;
}

static void set_block(char *block, size_t size, uint32_t flags) {
    *header(block) = (uint32_t)size | flags;
    size_t footer = MISTAKE == 1 ? size - WORD : size - TAGS;
    *(uint32_t *)(block + footer) = (uint32_t)size | flags; /* mistake 1 */
}

static size_t smallest_block(void) {
    return MISTAKE == 12 ? 16 : TAGS + sizeof(struct links);
}

static char **list_for(size_t size) {
    size_t list = 0;
    while (list < LISTS - 1 && size > (size_t)32 << list)
        list++;
    return &heads[list];
}

static void insert(char *block) {
    char **head = list_for(size_of(block));
    links(block)->next = *head;
    links(block)->prev = NULL;
    if (*head)
        links(*head)->prev = block;
    if (MISTAKE == 29 && *head && size_of(block) == size_of(*head))
        links(*head)->next = block;                                               /* mistake 29 */
    *head = MISTAKE == 7 ? (char *)(uintptr_t)(uint32_t)(uintptr_t)block : block; /* mistake 7 */
}

static void take_out(char *block) {
    char *next = links(block)->next, *prev = links(block)->prev;
    if (prev)
        links(prev)->next = next;
    else
        *list_for(size_of(block)) = next;
    if (next)
        links(next)->prev = prev;
    if (latest == block)
        latest = NULL;
}

static char *coalesce(char *block) {
    size_t size = size_of(block);
    char *next = block + size;
    uint32_t before = *(uint32_t *)(block - TAGS);
    if (MISTAKE != 3 && !is_used(next)) {
        if (MISTAKE != 4) /* mistake 4 */
            take_out(next);
        size += size_of(next);
    }
    if (MISTAKE != 3 && !(before & USED)) {
        block -= before & ~7U;
        take_out(block);
        size += size_of(block);
    }
    set_block(block, size, 0);
    insert(block);
    return block;
}

static char *extend(size_t size) {
    char *block = mem_sbrk((int)size);
    if (MISTAKE != 15 && block == (char *)-1) /* mistake 15 */
        return NULL;
    set_block(block, size, 0);
    if (MISTAKE != 2) /* mistake 2 */
        *header(block + size) = USED;
    if (MISTAKE == 13 && *(volatile uint32_t *)(block + size) == 1) /* mistake 13 */
        return NULL;
    if (MISTAKE == 23)
        *(uint32_t *)(block + size) = USED; /* mistake 23 */
    return coalesce(block);
}

static char *find_fit(size_t size) {
    if (latest && size_of(latest) == size && !is_used(latest))
        return latest;
    for (char **head = list_for(size); head < heads + LISTS; head++)
        for (char *block = *head; block; block = links(block)->next)
            if (size_of(block) >= size)
                return block;
    return NULL;
}

static void place(char *block, size_t size) {
    size_t rest = size_of(block) - size;
    if (MISTAKE != 30) /* mistake 30 */
        take_out(block);
    if (rest < smallest_block()) {                                  /* mistake 12 */
        set_block(block, MISTAKE == 25 ? size : size + rest, USED); /* mistake 25 */
        return;
    }
    set_block(block, size, USED);
    set_block(block + size, rest, 0);
    insert(block + size);
}

static size_t block_size_for(size_t request) {
    size_t tags = MISTAKE == 16 ? 0 : MISTAKE == 17 ? WORD : TAGS;
    size_t size = (request + tags + 7) & ~(size_t)7;
    return size < smallest_block() ? smallest_block() : size;
}

int mm_init(void) {
    size_t table = LISTS * sizeof *heads, padding = MISTAKE == 11 ? 0 : WORD;
    char *start = mem_sbrk((int)(table + padding + TAGS + WORD)); /* mistake 11 */
    if (start == (char *)-1)
        return -1;
    heads = (char **)start;
    if (MISTAKE != 20) /* mistake 20 */
        memset(heads, 0, table);
#if MISTAKE == 6
    heads = global_heads; /* mistake 6 */
#endif
    latest = NULL;
    char *prologue = start + table + padding + WORD;
    set_block(prologue, TAGS, USED);
    *header(prologue + TAGS) = USED;
    return 0;
}

void *mm_malloc(size_t request) {
    if (request == 0 || request > 1 << 30)
        return NULL;
#if MISTAKE == 18
    return malloc(request); /* mistake 18 */
#elif MISTAKE == 19
    if (request == 200)
        return reserve; /* mistake 19 */
#elif MISTAKE == 24
    side_table[request % sizeof side_table]++;
#elif MISTAKE == 31
    free(malloc(16)); /* mistake 31 */
#endif
    size_t size = block_size_for(request); /* mistake 16, mistake 17 */
    char *block = find_fit(size);
    if (!block && !(block = extend(size < CHUNK ? CHUNK : size)))
        return NULL;
    place(block, size);
    return block;
}

void mm_free(void *payload) {
    if (MISTAKE == 14 || (MISTAKE != 10 && !payload)) /* mistake 10 */
        return;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): a mistake uses it
    char *block = payload, *next = block + size_of(block);
    if (MISTAKE == 21 && is_used(next) && size_of(next) > 0)
        *(uint32_t *)next |= MARK; /* mistake 21 */
    latest = coalesce(block);
    if (MISTAKE == 5)
        insert(latest); /* mistake 5 */
}

static size_t bytes_to_copy(size_t capacity, size_t request) {
    size_t fits = capacity < request ? capacity : request;
    if (MISTAKE == 9 || MISTAKE == 27)
        return MISTAKE == 9 ? fits / 2 : fits < 2048 ? fits : 2048;
    return MISTAKE == 8 ? request : MISTAKE == 26 ? capacity : fits;
}

void *mm_realloc(void *payload, size_t request) {
    if (!payload)
        return mm_malloc(request);
    if (request == 0) {
        mm_free(payload);
        return NULL;
    }
    char *block = payload;
    size_t size = size_of(block);
    if (MISTAKE == 22 && request > 32 && request + 64 < size) {
        size_t kept = block_size_for(request) - 8;
        set_block(block, kept, USED); /* mistake 22 */
        set_block(block + kept, size - kept, USED);
        mm_free(block + kept);
        return block;
    }
    void *moved = mm_malloc(request);
    if (!moved)
        return NULL;
    /* mistake 8, mistake 9, mistake 26, mistake 27 */
    memcpy(moved, block, bytes_to_copy(size - TAGS, request));
    mm_free(block);
    return moved;
}

void *mm_calloc(size_t count, size_t size) {
    if (size && count > SIZE_MAX / size)
        return NULL;
    void *payload = mm_malloc(count * size);
    return payload && MISTAKE != 28 ? memset(payload, 0, count * size) : payload; /* mistake 28 */
}
