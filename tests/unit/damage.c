/* A checker must object to free lists that are damaged while every tag is right. Both allocators
 * that this is linked with keep two 4-byte links at the start of a free block's payload. */
#include "mm.h"
#include "tests/unit/unit.h"

enum { NEXT, BACK };

static uint32_t *blocks[6];

/* Blocks 0, 2 and 4 are free, and of one size. Returns the one in the middle of their list. */
static uint32_t *prepare(void) {
    reset_heap(0);
    mm_init();
    for (int i = 0; i < 6; i++)
        blocks[i] = mm_malloc(40);
    for (int i = 0; i < 6; i += 2)
        mm_free(blocks[i]);
    return blocks[2];
}

static uint32_t link_to_header(const uint32_t *payload) {
    return (uint32_t)((const char *)(payload - 1) - memory_start());
}

int main(int argc, char **argv) {
    test_subject = argc > 1 ? argv[1] : "";
    prepare();
    check(mm_checkheap(0), "an undamaged heap passes");
    prepare()[NEXT] = 0;
    check(!mm_checkheap(0), "a free block that is on no list is noticed");
    prepare()[BACK] += 8;
    check(!mm_checkheap(0), "a wrong back link is noticed");
    uint32_t *middle = prepare();
    middle[NEXT] = link_to_header(middle);
    check(!mm_checkheap(0), "a cycle is noticed");
    middle = prepare();
    middle[NEXT] = link_to_header(blocks[1]);
    blocks[1][NEXT] = 0;
    blocks[1][BACK] = link_to_header(middle) + 4;
    check(!mm_checkheap(0), "a used block in the place of a free one is noticed");
    return 0;
}
