/* The functions by which courses outside the textbook's family hand out memory. Each course keeps
 * its own in a file of its handout, which is never compiled. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* the handouts' headers have those */
#include "memory/memory.h"
#include "memory/system.h"

#include <stdio.h>
#include <stdlib.h>

static void *or_null(void *memory) {
    return memory == (void *)-1 ? NULL : memory;
}

static void do_nothing(void) {
}

/* ---- Utah's CS4400, and Google's STEP ---- */

static void expect_whole_pages(const void *start, size_t size) {
    if (((uintptr_t)start | size) % 4096 != 0) {
        fprintf(stderr,
                "memory is mapped and unmapped in whole pages, and %zu bytes at %p are not\n", size,
                start);
        abort();
    }
}

void *mem_map(size_t size) {
    expect_whole_pages(NULL, size);
    return or_null(system_mmap(NULL, size));
}

void mem_unmap(void *start, size_t size) {
    expect_whole_pages(start, size);
    if (!memory_contains((uintptr_t)start, size)) {
        fprintf(stderr, "the %zu bytes at %p are not all mapped\n", size, start);
        abort();
    }
    system_munmap(start, size);
}

void *mmap_from_system(size_t) __attribute__((alias("mem_map")));
void munmap_to_system(void *, size_t) __attribute__((alias("mem_unmap")));

/* ---- UT Austin's CS429, and Georgia Tech's CS2110 ---- */

void *sbrk_blocks; /* the pieces, for a checker to look through */

void *csbrk(intptr_t increment) {
    return increment > 65536 ? NULL : or_null(system_sbrk(increment));
}

void *my_sbrk(int increment) {
    return or_null(system_sbrk(increment));
}

/* ---- Stony Brook's CSE320 ---- */

int sf_errno;

void *sf_sbrk(void) {
    return system_sbrk((intptr_t)memory_terms()->page_size);
}

void *sf_mem_grow(void) {
    return or_null(sf_sbrk());
}

void *sf_mem_start(void) {
    return memory_start();
}

void *sf_mem_end(void) {
    return memory_start() + memory_extent();
}

uint64_t sf_magic(void) {
    return 0x5bd1e9955bd1e990;
}

void *get_heap_start(void) __attribute__((alias("sf_mem_start")));
void *get_heap_end(void) __attribute__((alias("sf_mem_end")));
void sf_mem_init(void) __attribute__((alias("do_nothing")));
void sf_mem_fini(void) __attribute__((alias("do_nothing")));
void sf_set_magic(void) __attribute__((alias("do_nothing")));
void sf_show_block(void) __attribute__((alias("do_nothing")));
void sf_show_blocks(void) __attribute__((alias("do_nothing")));
void sf_show_free_list(void) __attribute__((alias("do_nothing")));
void sf_show_free_lists(void) __attribute__((alias("do_nothing")));
void sf_show_quick_list(void) __attribute__((alias("do_nothing")));
void sf_show_quick_lists(void) __attribute__((alias("do_nothing")));
void sf_show_heap(void) __attribute__((alias("do_nothing")));
void sf_snapshot(void) __attribute__((alias("do_nothing")));
void sf_blockprint(void) __attribute__((alias("do_nothing")));
void sf_varprint(void) __attribute__((alias("do_nothing")));

/* ---- Seoul National University ---- */

void *ds_sbrk(intptr_t increment) {
    return system_sbrk(increment);
}

int ds_getpagesize(void) {
    return 4096;
}

void ds_heap_stat(void **start, void **heap_break, void **end) {
    if (start)
        *start = memory_start();
    if (heap_break)
        *heap_break = sf_mem_end();
    if (end)
        *end = memory_start() + memory_limit();
}
