/* Writes seeded requests to a trace, makes them, and prints the true blocks after each: walks TRACE
 */
#include "memlib.h"
#include "mm.h"
#include "tests/unit/unit.h"

enum { SLOTS = 24, OPS = 400, SPARE = 2 };

static void print_block(void *start, size_t size, int state) {
    if (state != SPARE)
        printf("%td,%zu,%s;", (char *)start - (char *)mem_heap_lo(), size,
               state ? "true" : "false");
}

int main(int argc, char **argv) {
    FILE *trace = fopen(argv[argc - 1], "w");
    void *payloads[SLOTS] = {0};
    uint64_t random = 5;
    reset_heap(0);
    mm_init();
    for (int op = 0; op < OPS; op++) {
        uint32_t id = random_between(&random, 0, SLOTS - 1);
        size_t size = random_size(&random, 12);
        if (payloads[id] && random_between(&random, 0, 2) > 0) {
            fprintf(trace, "f %u\n", id);
            mm_free(payloads[id]);
            payloads[id] = NULL;
        } else {
            fprintf(trace, "%c %u %zu\n", payloads[id] ? 'r' : 'a', id, size);
            payloads[id] = payloads[id] ? mm_realloc(payloads[id], size) : mm_malloc(size);
        }
        mm_heapwalk(print_block);
        putchar('\n');
    }
    return fclose(trace);
}
