#include "driver/base/message.h"
#include "driver/show/show.h"
#include "driver/trace/write.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LISTED_BLOCKS = 6 };

const char *const CHANGE_NAMES[CHANGE_KINDS] = {"grew", "split", "merged", "moved"};

const char *step_title(const struct replay *replay) {
    const struct image *image = &replay->image;
    if (image->op == NO_OP)
        return "after init";
    struct request request = trace_request(image->trace, (uint32_t)image->op);
    return format("line %u: %s", request.line, request_text(request));
}

const char *step_changes(const struct replay *replay) {
    struct strings names = {0};
    for (unsigned i = 0; i < CHANGE_KINDS; i++)
        if (replay->changes >> i & 1)
            add_string(&names, CHANGE_NAMES[i]);
    return joined(&names, ", ");
}

const char *step_comment(const struct replay *replay) {
    uint32_t line =
        replay->image.op == NO_OP ? 0 : replay->image.trace->origins[replay->image.op].line;
    return line > 0 && line <= replay->comments.count ? replay->comments.items[line - 1] : "";
}

/* ---- The heap ---- */

struct pieces all_pieces(const struct replay *replay) {
    struct pieces all = {0};
    const struct layer *layers[] = {&replay->blocks, &replay->spares, &replay->payloads, NULL};
    for (size_t i = 0; layers[i]; i++) {
        struct pieces some = layer_list(layers[i]);
        for (size_t j = 0; j < some.count; j++)
            add_piece(&all, some.items[j]);
        free(some.items);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, outer_piece_first);
    return all;
}

struct pieces view_heap(const struct replay *replay) {
    struct pieces all = all_pieces(replay);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct piece *block = &all.items[i];
        bool holds_one = block->kind == PIECE_USED && i + 1 < all.count &&
                         block[1].kind == PIECE_PAYLOAD && lies_within(&block[1], block) &&
                         (i + 2 == all.count || !lies_within(&block[2], block));
        if (block->kind != PIECE_PAYLOAD)
            block->id = holds_one ? block[1].id : NULL_ID;
        all.items[kept++] = *block;
        i += holds_one;
    }
    all.count = kept;
    return all;
}

bool is_inner(const struct replay *replay, const struct piece *piece) {
    return piece->kind > PIECE_USED && replay->source != FROM_PAYLOADS;
}

bool holds_bad_word(const struct replay *replay, const struct piece *piece) {
    return is_at_mishap(replay) && replay->mishap.offset - piece->start < piece->size;
}

/* ---- The lists ---- */

static const char *list_text(const struct pieces *list, const char *separator) {
    struct strings places = {0};
    for (size_t i = 0; i < list->count && i < LISTED_BLOCKS; i++)
        add_string(&places, format("0x%" PRIx64, list->items[i].start));
    return format("%s%s", joined(&places, separator),
                  list->count > LISTED_BLOCKS ? format(" and %zu more", list->count - LISTED_BLOCKS)
                                              : "");
}

static const struct piece *next_on_list(const struct replay *replay, const struct piece *block) {
    const struct piece *next = block->next ? layer_find(&replay->blocks, block->next - 1, 1) : NULL;
    return next && next->kind == PIECE_FREE ? next : NULL;
}

/* A list starts at a block that no other leads to. What is left after those lies on rings. */
static void add_linked_lists(const struct replay *replay, const struct pieces *heap,
                             struct strings *lines) {
    struct map is_led_to = {0}, is_listed = {0};
    for (size_t i = 0; i < heap->count; i++)
        if (next_on_list(replay, &heap->items[i]))
            map_put(&is_led_to, next_on_list(replay, &heap->items[i])->start, 1);
    for (size_t i = 0; i < 2 * heap->count; i++) {
        const struct piece *block = &heap->items[i % heap->count];
        if (block->kind != PIECE_FREE || (i < heap->count && map_get(&is_led_to, block->start)))
            continue;
        struct pieces list = {0};
        for (; block && !map_get(&is_listed, block->start); block = next_on_list(replay, block)) {
            map_put(&is_listed, block->start, 1);
            add_piece(&list, *block);
        }
        if (list.count)
            add_string(lines, format("list: %s", list_text(&list, " -> ")));
        free(list.items);
    }
    map_free(&is_led_to);
    map_free(&is_listed);
}

static int by_size(const void *a, const void *b) {
    const struct piece *x = a, *y = b;
    return x->size == y->size ? compare_numbers(a, b) : compare_numbers(&x->size, &y->size);
}

static void add_lists_by_size(const struct pieces *heap, enum piece_kind kind,
                              struct strings *lines) {
    struct pieces all = {0};
    for (size_t i = 0; i < heap->count; i++)
        if (heap->items[i].kind == kind)
            add_piece(&all, heap->items[i]);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_size);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].size == all.items[first].size)
            end++;
        add_string(lines, format("%s, %" PRIu64 " bytes: %s", kind == PIECE_FREE ? "free" : "spare",
                                 all.items[first].size,
                                 list_text(&(struct pieces){all.items + first, end - first}, " ")));
    }
    free(all.items);
}

struct strings view_lists(const struct replay *replay, const struct pieces *heap) {
    struct strings lines = {0};
    if (has_lists(replay))
        add_linked_lists(replay, heap, &lines);
    else if (!replay->format.is_known ||
             replay->format.link_count) /* an implicit list has none to show */
        add_lists_by_size(heap, PIECE_FREE, &lines);
    add_lists_by_size(heap, PIECE_SPARE, &lines);
    return lines;
}
