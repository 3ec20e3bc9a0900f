#include "driver/show/pieces.h"

#include "driver/base/message.h"

#include <search.h>
#include <stdlib.h>

void add_piece(struct pieces *pieces, struct piece piece) {
    pieces->items = make_room(pieces->items, &pieces->capacity, pieces->count, sizeof piece);
    pieces->items[pieces->count++] = piece;
}

bool is_same_piece(const struct piece *a, const struct piece *b) {
    return a->start == b->start && a->size == b->size && a->kind == b->kind && a->id == b->id &&
           a->next == b->next;
}

bool lies_within(const struct piece *inner, const struct piece *outer) {
    return inner->start >= outer->start && inner->start + inner->size <= outer->start + outer->size;
}

int outer_piece_first(const void *a, const void *b) {
    const struct piece *x = a, *y = b;
    if (x->start == y->start)
        return (int)x->kind - (int)y->kind;
    return x->start < y->start ? -1 : 1;
}

/* Pieces that overlap count as equal, so a search finds the piece around any byte. */
static int compare_pieces(const void *a, const void *b) {
    const struct piece *x = a, *y = b;
    return (x->start >= y->start + y->size) - (y->start >= x->start + x->size);
}

static struct piece *find(const struct layer *layer, uint64_t start, uint64_t size) {
    struct piece **node = tfind(&(struct piece){start, size}, &layer->root, compare_pieces);
    return node ? *node : NULL;
}

const struct piece *layer_find(const struct layer *layer, uint64_t start, uint64_t size) {
    return find(layer, start, size);
}

/* A piece that came and went between two looks was never there. */
static void note_removal(struct edits *edits, const struct piece *piece) {
    for (size_t i = edits->added.count; i-- > 0;) {
        if (is_same_piece(&edits->added.items[i], piece)) {
            edits->added.items[i] = edits->added.items[--edits->added.count];
            return;
        }
    }
    add_piece(&edits->removed, *piece);
}

void layer_clear(struct layer *layer, uint64_t start, uint64_t size) {
    for (struct piece *old; (old = find(layer, start, size));) {
        note_removal(layer->edits, old);
        tdelete(old, &layer->root, compare_pieces);
        free(old);
    }
}

void layer_put(struct layer *layer, struct piece piece) {
    const struct piece *old = find(layer, piece.start, piece.size);
    if (piece.size == 0 || (old && is_same_piece(old, &piece)))
        return;
    if (old)
        layer_clear(layer, piece.start, piece.size);
    struct piece *copy = allocate(1, sizeof piece);
    *copy = piece;
    if (!tsearch(copy, &layer->root, compare_pieces))
        fatal("out of memory");
    add_piece(&layer->edits->added, piece);
}

static struct pieces listed; /* twalk passes no context */

static void list_node(const void *node, VISIT visit, int depth) {
    (void)depth;
    if (visit == postorder || visit == leaf)
        add_piece(&listed, **(const struct piece *const *)node);
}

struct pieces layer_list(const struct layer *layer) {
    listed = (struct pieces){0};
    twalk(layer->root, list_node);
    return listed;
}
