/* The memory that an allocator works in, as its host sees it. memlib.h is the allocator's side, and
 * memlib.c implements both. Every kind but the last lies in one reserved range. The part that
 * only MEMORY_SYSTEM has is in system.h. */
#ifndef MEMORY_MEMORY_H
#define MEMORY_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Mapped on both sides of the range, because courses let an allocator stray a little. */
enum { MEMORY_SLACK = 64 * 1024 };
enum { MEMORY_PAGE = 4096 }; /* the unit of a mapping, whatever the machine's is */

enum memory_kind {
    MEMORY_BREAK,   /* it grows at its end */
    MEMORY_SEGMENT, /* all of it is handed over at the start, and only payloads show what is used */
    MEMORY_SYSTEM,  /* as from the kernel: a break that can shrink, and mapped pages, all zeroed */
    MEMORY_FOREIGN, /* the allocator gets its own, as libc does */
};

struct memory_terms {
    enum memory_kind kind;
    size_t limit;
    uint64_t refuse_from; /* if not 0, this call for more and all later ones fail */
    bool fails_with_null; /* Virginia Tech's convention, in place of (void *)-1 */

    /* If set, has the last word before the break moves: a heap in a file makes room here. */
    bool (*before_growth)(size_t new_size);
    void (*before_release)(uintptr_t address, size_t size);

    void *address; /* where it must lie, or NULL */
    bool is_array; /* and that is an array of the allocator's, so nothing is reserved or zeroed */
    size_t page_size; /* by which a course's own function grows it */
};

/* How the allocator's calls for more have gone. */
struct memory_calls {
    uint64_t count;
    bool any_refused;
    intptr_t last_refused;
};

/* Reserves a zeroed, empty range; or takes up one that has `size` bytes in use at `start`. */
bool memory_open(struct memory_terms terms);
void memory_adopt(struct memory_terms terms, void *start, size_t size);

/* Empties it for a new run. The first leaves its bytes as they are, and the second zeroes them. */
void memory_reset(void);
void memory_clear(void);

char *memory_start(void);
size_t memory_limit(void);
size_t memory_span(void); /* of the whole range */
const struct memory_terms *memory_terms(void);
size_t memory_extent(void); /* from the start to the break */
size_t memory_held(void);   /* that, and the mapped pages */
struct memory_calls memory_calls(void);

/* Whether the allocator holds all of these bytes. */
bool memory_contains(uintptr_t address, size_t size);

/* The most that the allocator has held in this run, and the most that it is charged for. They
 * differ for a segment, which is charged up to the end of the highest payload that was noted. */
size_t memory_peak(void);
size_t memory_charged(void);
void memory_note_payload(uintptr_t address, size_t size);

/* The bytes of the pages that have been touched. */
size_t memory_footprint(void);

#endif
