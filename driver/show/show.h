/* An allocator's heap after each request.
 *
 *   replay.c  keeps the blocks up to date, from the words that each call wrote
 *   view.c    the whole heap and its free lists at one moment
 *   text.c    for the terminal, and as JSON
 *   still.c   as SVG
 *   page.c    as a page, with scripts/show.html and scripts/show.js */
#ifndef DRIVER_SHOW_SHOW_H
#define DRIVER_SHOW_SHOW_H

#include "driver/blocks/reader.h"
#include "driver/show/pieces.h"

#define SHOW_MARK "written by mdriver show"

/* The call that broke the heap. `message` is NULL if none did. */
struct mishap {
    const char *message;
    uint64_t op, offset; /* of the bad word, which may lie outside the heap */
};

enum block_source { FROM_TAGS, FROM_WALK, FROM_PAYLOADS };
enum { CHANGE_GREW = 1, CHANGE_SPLIT = 2, CHANGE_MERGED = 4, CHANGE_MOVED = 8, CHANGE_KINDS = 4 };
extern const char *const CHANGE_NAMES[CHANGE_KINDS];

struct replay {
    struct debugger debugger;
    struct mishap mishap;
    uint32_t first_op, end_op; /* that are to be shown */
    struct image image;
    struct format format;
    enum block_source source;
    const char *shortfall;   /* why it shows less than was asked for, or NULL */
    struct strings comments; /* of the trace's lines */

    struct layer blocks, spares, payloads;
    struct edits edits; /* of the last call */
    unsigned changes;
    uint64_t heap_size, walk_end;
    struct pieces walked; /* the last walk, by address */
    bool has_ended;
};

/* ---- replay.c ---- */

/* Needs `debugger`, `mishap`, `first_op` and `end_op`. Plays all that comes before the first op. */
void replay_open(struct replay *replay, const struct trace *trace);

/* Plays the next op. Returns false if there is none to show. */
bool replay_step(struct replay *replay);

bool is_at_mishap(const struct replay *replay);
bool has_lists(const struct replay *replay);

/* ---- view.c ---- */

/* Of all three layers, by address. The caller frees the items. */
struct pieces all_pieces(const struct replay *replay);

/* Blocks, each followed by the payloads and spare objects in it, unless it is just one payload.
 * Such a block has that payload's id, and the others have NULL_ID. The caller frees the items. */
struct pieces view_heap(const struct replay *replay);

/* Whether it is drawn inside a block, and not as one. */
bool is_inner(const struct replay *replay, const struct piece *piece);
bool holds_bad_word(const struct replay *replay, const struct piece *piece);

/* "0x10 -> 0x420", one for each list; or the free pieces of each size, if links cannot be read. */
struct strings view_lists(const struct replay *replay, const struct pieces *heap);

/* "line 8: f 0", and "grew, split" */
const char *step_title(const struct replay *replay);
const char *step_changes(const struct replay *replay);
const char *step_comment(const struct replay *replay);

/* ---- The forms ---- */

void print_steps(FILE *out, struct replay *replays, size_t count);
const char *steps_as_json(struct replay *replay);
void print_still(FILE *out, struct replay *replays, size_t count);
void print_page(FILE *out, struct replay *replays, size_t count);

#endif
