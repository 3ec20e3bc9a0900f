/* From addresses in an instrumented runner to lines of the allocator's source. */
#ifndef DRIVER_DEBUG_LOCATE_H
#define DRIVER_DEBUG_LOCATE_H

#include "driver/base/map.h"
#include "driver/base/text.h"
#include "runner/protocol.h"

enum { MAX_PLACES = 16 };

struct place {
    const char *function, *file;
    unsigned line;
};

/* Innermost first, inlined helpers included, the runner's own frames left out. */
struct places {
    struct place at[MAX_PLACES];
    size_t count;
};

struct locator {
    const char *program;
    struct strings wanted;
    struct map known; /* from a pc to its index in `found`, plus 1 */
    struct places *found;
    size_t found_count, capacity;
};

/* Stacks that are announced beforehand are all looked up with one run of addr2line. */
void locator_expect(struct locator *locator, const struct stack *stack);
struct places locate(struct locator *locator, const struct stack *stack);

/* "place() at mm.c:88" and "place() at mm.c:88 < mm_malloc() at mm.c:120" */
const char *place_text(const struct place *place);
const char *chain_text(const struct places *places, size_t most);

/* A line with its number, and without its indentation. */
void print_source(FILE *out, const struct place *place);

/* Where a file defines that function, or else where it first names it. The line is 0 if nowhere. */
struct place first_mention(const char *file, const char *name);

#endif
