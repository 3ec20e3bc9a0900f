/* The first call that broke a rule of the allocator's own block format.
 *
 * After each call, every word that breaks a rule becomes a suspect. Most are convicted only when
 * the allocator reads them again, since a footer that nobody reads, say, is a design and no fault.
 *
 *   breach.c  follows the run, and convicts
 *   tags.c    the rules for headers and footers
 *   links.c   the rules for free lists
 *   choices.c what a call took for a free block that fits
 *   waste.c   why the heap ran out */
#ifndef DRIVER_DEBUG_BREACH_H
#define DRIVER_DEBUG_BREACH_H

#include "driver/blocks/reader.h"

/* How far to look past the function that made an access, for the line that chose it. */
enum look_through {
    THROUGH_ACCESSORS, /* such as PUT and set_next */
    THROUGH_HELPERS,   /* short functions with many callers too, such as write_block */
    TO_CALLER,         /* the function itself did as it was asked */
    TO_LOOP,           /* the innermost function that has one */
    TO_ENTRY,          /* the function that the driver called */
};

enum { NEVER_FOLLOWED = 1 }; /* as a target: no read convicts */

struct breach {
    const char *deed; /* follows the function's name; NULL if there is no breach */
    const struct event *culprit;
    enum look_through look_through;
    uint64_t word;   /* the bad one */
    uint64_t target; /* for a link: it convicts only if it is followed to here */
    uint64_t block;  /* that it is about */
    bool is_certain; /* it needs no read */
    bool is_choice;  /* so the bad writes of the same call follow from it */

    /* Filled in by breach.c */
    uint64_t op;
    struct stack stack;
    uint64_t word_offset;       /* into the heap, whose address can differ from run to run */
    const char *before, *after; /* the blocks around it */
};

/* The state after one call, and the suspects so far. */
struct inquiry {
    struct debugger *debugger;
    struct image image;
    struct format format;
    struct blocks blocks, previous; /* `previous` is from before the call */
    struct breach *suspects;
    size_t count, capacity;
    struct map standing, renewed; /* from a word to its suspect, counting from 1 */
    uint64_t
        *roots; /* words outside the blocks that the allocator has written, such as list heads */
    size_t root_count, root_capacity;
    uint64_t previous_end; /* the break before the call */
    struct breach first_leak;
    bool has_links; /* some free block has been seen with one */
};

/* Returns whether the word is no suspect yet. If it is one, it stays one. */
bool is_new_suspect(struct inquiry *inquiry, uint64_t word);
void suspect(struct inquiry *inquiry, struct breach breach);

/* If the word is a suspect, that is now certain. */
void convict(struct inquiry *inquiry, uint64_t word);

/* The breach with the last call's op and blocks filled in; or none, if it has no culprit. */
struct breach dated(const struct inquiry *inquiry, struct breach breach);

/* "heap+0x40" */
const char *place_of(const struct inquiry *inquiry, uint64_t address);

/* The header that the last call wrote at this block or, failing that, nearest before it; or NULL.
 */
const struct event *fresh_header_at(const struct inquiry *inquiry, uint64_t block);

void check_tags(struct inquiry *inquiry);
void check_links(struct inquiry *inquiry);

/* For the last call, which returned a payload that overlaps another, or which crashed. */
void check_block_taken(struct inquiry *inquiry);
void check_block_unlinked(struct inquiry *inquiry);
void check_payload_read(struct inquiry *inquiry);

/* For any call: the free block that it took was large enough. */
void check_block_fits(struct inquiry *inquiry);

/* The last call's first read of a word, or NULL. */
const struct event *first_read_of(const struct inquiry *inquiry, uint64_t word);

/* What wastes most of the heap, if the last call made it grow. */
struct breach find_waste(struct inquiry *inquiry);

/* Runs the plan, which fails, perhaps for lack of heap. `*is_readable` says whether the format
 * could be learnt. */
struct breach find_breach(struct debugger *debugger, struct launch plan, bool runs_out,
                          bool *is_readable);

#endif
