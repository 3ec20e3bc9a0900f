/* A list that outlives the program. Each run adds its arguments, and prints all that is there:
 *
 *     cc -I. -o journal examples/journal.c mm-binned.c heapfile/heapfile.c memlib.c \
 *         platform/linux.c -lrt -ldl
 *     ./journal notes.heap first second
 *     ./journal notes.heap third */
#include "heapfile/heapfile.h"
#include "memlib.h"
#include "mm.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { ALIGNMENT_OF_HEAP = 8, HEAP_LIMIT = 1 << 30 };

/* ---- A library that takes allocation callbacks, as zlib, SQLite and Lua do ---- */

struct memory {
    void *(*allocate)(void *context, size_t size);
    void *context;
};

struct entry {
    struct entry *next;
    char text[];
};

static int list_append(const struct memory *memory, struct entry **list, const char *text) {
    size_t size = strlen(text) + 1;
    struct entry *entry = memory->allocate(memory->context, sizeof *entry + size);
    if (!entry)
        return -1;
    entry->next = NULL;
    memcpy(entry->text, text, size);
    while (*list)
        list = &(*list)->next;
    atomic_signal_fence(
        memory_order_seq_cst); /* link it last, so a kill never leaves half of one */
    *list = entry;
    return 0;
}

/* ---- The program ---- */

static void *allocate_in_heap(void *context, size_t size) {
    (void)context;
    return mm_malloc(size);
}

static const char *open_heap(const char *path) {
    const char *problem = mem_attach_file(path, ALIGNMENT_OF_HEAP, HEAP_LIMIT);
    if (problem)
        return problem;
    if (mem_heapsize() == 0)
        return mm_init() == 0 ? NULL : "there is no room for it";
    return mm_resume() == 0 ? NULL : mm_resume_problem();
}

int main(int argc, char **argv) {
    const char *problem = argc > 1 ? open_heap(argv[1]) : "usage: journal FILE [TEXT...]";
    if (problem) {
        fprintf(stderr, "%s: %s\n", argv[argc > 1], problem);
        return 1;
    }
    /* Code moves from run to run, so function pointers stay out of the heap. Data does not move. */
    const struct memory memory = {allocate_in_heap, NULL};
    struct entry **list = (struct entry **)mm_root();
    for (int i = 2; i < argc; i++) {
        if (list_append(&memory, list, argv[i]) != 0) {
            fprintf(stderr, "%s: the heap is full\n", argv[1]);
            return 1;
        }
    }
    for (const struct entry *entry = *list; entry; entry = entry->next)
        puts(entry->text);
    return 0;
}
