/* The tree against an exhaustive search, and its height with very many free blocks. */
#include "mm-tree.c"
#include "tests/unit/unit.h"

static size_t exhaustive_best(size_t size) {
    size_t best = 0;
    for (block_t *block = first_block; block_size(block); block = next_block(block))
        if (!is_used(block) && block_size(block) >= size && (!best || block_size(block) < best))
            best = block_size(block);
    return best;
}

static bool agrees_with_exhaustive_search(void) {
    static void *payloads[600];
    uint64_t random = 1;
    size_t hits = 0;
    for (int op = 0; op < 40000; op++) {
        void **slot = &payloads[random_between(&random, 0, 599)];
        size_t request = random_size(&random, 12), size = size_for(request, OVERHEAD);
        const block_t *fit = find_fit(size);
        if ((fit ? block_size(fit) : 0) != exhaustive_best(size))
            return false;
        hits += fit != NULL;
        mm_free(*slot);
        *slot = *slot ? NULL : mm_malloc(request);
    }
    return hits > 10000;
}

/* Blocks freed in order would turn a tree that is not balanced into a list. */
static bool stays_low(void) {
    enum { FREE_BLOCKS = 1 << 17, AVL_BOUND = 25 };
    static void *payloads[FREE_BLOCKS];
    for (size_t i = 0; i < FREE_BLOCKS; i++) {
        payloads[i] = mm_malloc(8);
        mm_malloc(8);
    }
    for (size_t i = 0; i < FREE_BLOCKS; i++)
        mm_free(payloads[i]);
    struct survey survey = {NULL, 0};
    int height = sound_height(&root, 0, &survey);
    return survey.count == FREE_BLOCKS && height > 0 && height <= AVL_BOUND;
}

int main(void) {
    reset_heap(0);
    check(mm_init() == 0 && agrees_with_exhaustive_search(),
          "tree: chooses the size that an exhaustive search does");
    reset_heap(0);
    check(mm_init() == 0 && stays_low(), "tree: has a logarithmic height");
    return 0;
}
