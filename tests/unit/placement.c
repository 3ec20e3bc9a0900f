/* With free blocks of 6, 14, 19, 11 and 13 KB, which does a request for 12 KB take?
 * placement NAME KB KB: the block for that request, and then the one for 5 KB. */
#include "mm.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { KB = 1024, HOLES = 5 };
static const size_t SIZES[HOLES] = {6, 14, 19, 11, 13};
static char *holes[HOLES];

static size_t hole_taken_by(size_t kilobytes) {
    const char *payload = mm_malloc(kilobytes * KB);
    for (size_t i = 0; i < HOLES; i++)
        if (payload >= holes[i] && payload < holes[i] + SIZES[i] * KB)
            return SIZES[i];
    return 0;
}

/* What is left over is just large enough for the smallest block, whatever size that has. */
static bool splits_off_smallest_block(void) {
    reset_heap(0);
    mm_init();
    char *first = mm_malloc(1), *second = mm_malloc(1), *hole = mm_malloc(KB);
    mm_malloc(8 * KB);
    mm_free(hole);
    mm_malloc(KB - (size_t)labs(second - first));
    for (int i = 0; i < KB; i++)
        if ((size_t)((char *)mm_malloc(1) - hole) < KB)
            return true;
    return false;
}

int main(int argc, char **argv) {
    (void)argc;
    test_subject = argv[1];
    reset_heap(0);
    mm_init();
    for (size_t i = 0; i < HOLES; i++) {
        holes[i] = mm_malloc(SIZES[i] * KB);
        mm_malloc(KB); /* keeps them apart */
    }
    for (size_t i = 0; i < HOLES; i++)
        mm_free(holes[i]);
    check(hole_taken_by(12) == strtoul(argv[2], NULL, 10), "places 12 KB as the fit example says");
    check(hole_taken_by(5) == strtoul(argv[3], NULL, 10), "places the next request by its policy");
    check(splits_off_smallest_block(), "splits off a rest that makes the smallest block");
    return 0;
}
