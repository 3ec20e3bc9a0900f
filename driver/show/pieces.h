/* Stretches of the heap that do not overlap, in a search tree. */
#ifndef DRIVER_SHOW_PIECES_H
#define DRIVER_SHOW_PIECES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first three are the states of mm_heapwalk. */
enum piece_kind { PIECE_FREE, PIECE_USED, PIECE_SPARE, PIECE_PAYLOAD };

struct piece {
    uint64_t start, size; /* from the start of the heap */
    enum piece_kind kind;
    uint32_t id;   /* of a payload */
    uint64_t next; /* 1 + where a free block's forward link leads, or 0 */
};

struct pieces {
    struct piece *items;
    size_t count, capacity;
};
void add_piece(struct pieces *pieces, struct piece piece);
bool is_same_piece(const struct piece *a, const struct piece *b);
bool lies_within(const struct piece *inner, const struct piece *outer);

/* By address, for qsort. */
int outer_piece_first(const void *a, const void *b);

/* What has happened to some layers since the counts were last set to 0. */
struct edits {
    struct pieces removed, added;
};

struct layer {
    void *root;
    struct edits *edits;
};

/* Some piece that overlaps these bytes, or NULL. */
const struct piece *layer_find(const struct layer *layer, uint64_t start, uint64_t size);
void layer_clear(struct layer *layer, uint64_t start, uint64_t size);

/* It takes the place of all that it overlaps. */
void layer_put(struct layer *layer, struct piece piece);

/* In order of address. The caller frees the items. */
struct pieces layer_list(const struct layer *layer);

#endif
