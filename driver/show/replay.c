/* Reading the whole heap after every call would take quadratic time, so only the blocks that a call
 * wrote to are read again. */
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/show/show.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMMENTED_TRACE = 2000 };
static const uint64_t EVERYTHING = (uint64_t)1 << 62;

bool is_at_mishap(const struct replay *replay) {
    return replay->mishap.message && replay->mishap.op == replay->image.op;
}

bool has_lists(const struct replay *replay) {
    return replay->format.is_known && replay->source != FROM_PAYLOADS &&
           (replay->format.link_count == 1 || replay->format.links_are_mutual);
}

/* ---- From tags ---- */

static uint64_t forward_link(const struct replay *replay, const struct piece *block) {
    const struct image *image = &replay->image;
    const struct format *shape = &replay->format;
    uint64_t word = block->start + shape->header_before + (uint64_t)(int)shape->link_offsets[0];
    const struct event *link =
        block->kind == PIECE_FREE && has_lists(replay) && word < block->start + block->size
            ? written(image, image->start + word)
            : NULL;
    uint64_t target = link && link->value ? link_target(image, shape, link->value) : image->end;
    return target < image->end ? 1 + target - image->start : 0;
}

/* Reads on from the block that starts here, until the blocks are as they were. */
static void read_from(struct replay *replay, uint64_t start) {
    const struct image *image = &replay->image;
    const struct format *shape = &replay->format;
    for (;;) {
        struct block block = block_at(image, shape, image->start + start + shape->header_before);
        if (block.size == 0) {
            layer_clear(&replay->blocks, start, EVERYTHING);
            replay->walk_end = start;
            return;
        }
        block.is_used |= !shape->used.mask && layer_find(&replay->payloads, start, block.size);
        struct piece piece = {start, block.size, block.is_used ? PIECE_USED : PIECE_FREE};
        piece.next = forward_link(replay, &piece);
        layer_put(&replay->blocks, piece);
        start += block.size;
        const struct piece *known = layer_find(&replay->blocks, start, 1);
        if (known && known->start == start)
            return;
    }
}

static void read_written_blocks(struct replay *replay, struct piece before, struct piece after) {
    const struct image *image = &replay->image;
    uint64_t *offsets = allocate(image->end_event - image->first_event + 2, sizeof *offsets);
    size_t count = 0;
    offsets[count++] = before.start;
    offsets[count++] = after.start;
    for (size_t i = image->first_event; i < image->end_event; i++)
        if (image->events[i].kind == EVENT_WRITE &&
            image->events[i].address - image->start < replay->heap_size)
            offsets[count++] = image->events[i].address - image->start;
    qsort(offsets, count, sizeof *offsets,
          compare_numbers); /* a merge leaves stale headers behind its own */
    uint64_t done = 0;
    for (size_t i = 0; i < count; i++) {
        const struct piece *block =
            offsets[i] < done ? NULL : layer_find(&replay->blocks, offsets[i], 1);
        if (!block)
            continue;
        uint64_t start = block->start;
        read_from(replay, start);
        block = layer_find(&replay->blocks, start, 1);
        done = block ? start + block->size : done;
    }
    read_from(replay, replay->walk_end);
    free(offsets);
}

static void expect_block_around(struct replay *replay, struct piece payload) {
    const struct piece *block = layer_find(&replay->blocks, payload.start, 1);
    if (payload.size == 0 || replay->mishap.message ||
        (block && block->kind == PIECE_USED &&
         block->start + replay->format.header_before == payload.start &&
         lies_within(&payload, block)))
        return;
    layer_clear(&replay->blocks, 0, EVERYTHING);
    replay->source = FROM_PAYLOADS;
    replay->shortfall =
        format("From line %u on, only payloads are shown: not every block has a header that can be "
               "read.%s",
               replay->image.trace->origins[replay->image.op].line,
               replay->image.run.outcome.facts.has_walk
                   ? " For a few lines, chosen with --from and --to, mm_heapwalk is used."
                   : "");
}

/* ---- From mm_heapwalk ---- */

static struct layer *layer_of(struct replay *replay, const struct piece *piece) {
    return piece->kind == PIECE_SPARE ? &replay->spares : &replay->blocks;
}

/* Both are in order. Clears or puts each piece of the first that the second lacks. */
static void apply_difference(struct replay *replay, const struct pieces *these,
                             const struct pieces *others, bool puts) {
    size_t other = 0;
    for (size_t i = 0; i < these->count; i++) {
        const struct piece *piece = &these->items[i];
        while (other < others->count && outer_piece_first(&others->items[other], piece) < 0)
            other++;
        if (other < others->count && is_same_piece(&others->items[other], piece))
            continue;
        if (puts)
            layer_put(layer_of(replay, piece), *piece);
        else
            layer_clear(layer_of(replay, piece), piece->start, piece->size);
    }
}

static void read_walk(struct replay *replay) {
    const struct image *image = &replay->image;
    struct pieces walked = {0};
    bool is_sorted = true;
    for (const struct event *event = image->events + image->first_event;
         event < image->events + image->end_event; event++) {
        if (event->kind != EVENT_BLOCK || event->width > PIECE_SPARE ||
            event->address - image->start >= replay->heap_size)
            continue;
        struct piece piece = {event->address - image->start, event->value,
                              (enum piece_kind)event->width};
        piece.next = forward_link(replay, &piece);
        is_sorted &= walked.count == 0 || walked.items[walked.count - 1].start < piece.start;
        add_piece(&walked, piece);
    }
    if (!is_sorted)
        qsort(walked.items, walked.count, sizeof *walked.items, outer_piece_first);
    apply_difference(replay, &replay->walked, &walked, false);
    apply_difference(replay, &walked, &replay->walked, true);
    free(replay->walked.items);
    replay->walked = walked;
}

/* ---- One call ---- */

/* Whether some block of the first list has several of the second in it. */
static bool covers_several(const struct pieces *outer, const struct pieces *inner) {
    for (size_t i = 0; i < outer->count; i++) {
        size_t count = 0;
        for (size_t j = 0; j < inner->count && outer->items[i].kind <= PIECE_USED; j++)
            count += inner->items[j].kind <= PIECE_USED &&
                     inner->items[j].start - outer->items[i].start < outer->items[i].size;
        if (count > 1)
            return true;
    }
    return false;
}

static struct piece payload_in(const struct replay *replay, uint64_t op) {
    const struct image *image = &replay->image;
    if (op == NO_OP)
        return (struct piece){0};
    struct extent live = image->live[op_slot(image->trace->ops[op])];
    return live.size && live.offset - image->start < EVERYTHING
               ? (struct piece){live.offset - image->start, live.size, PIECE_PAYLOAD,
                                image->trace->origins[op].id}
               : (struct piece){0};
}

static bool play(struct replay *replay) {
    struct image *image = &replay->image;
    uint64_t op = next_op(image);
    struct piece before = payload_in(replay, op);
    replay->edits.added.count = replay->edits.removed.count = 0;
    bool has_returned = image_step(image);
    if (!has_returned && !(replay->mishap.message && replay->mishap.op == op))
        return false;
    if (!has_returned) {
        image_finish(image);
        image->end = image->start + image->run.outcome.heap_size > image->end
                         ? image->start + image->run.outcome.heap_size
                         : image->end;
    }
    struct piece after = payload_in(replay, op);
    replay->changes = image->end - image->start > replay->heap_size ? CHANGE_GREW : 0;
    replay->heap_size = image->end - image->start;
    if (before.size && !is_same_piece(&before, &after))
        layer_clear(&replay->payloads, before.start, before.size);
    layer_put(&replay->payloads, after);
    if (replay->source == FROM_WALK && has_returned)
        read_walk(replay);
    if (replay->source == FROM_TAGS) {
        read_written_blocks(replay, before, after);
        expect_block_around(replay, after);
    }
    replay->changes |=
        (covers_several(&replay->edits.removed, &replay->edits.added) ? CHANGE_SPLIT : 0U) |
        (covers_several(&replay->edits.added, &replay->edits.removed) ? CHANGE_MERGED : 0U) |
        (before.size && after.size && before.start != after.start ? CHANGE_MOVED : 0U);
    replay->has_ended = is_at_mishap(replay);
    return true;
}

bool replay_step(struct replay *replay) {
    if (replay->has_ended || next_op(&replay->image) >= replay->end_op)
        return false;
    if (play(replay))
        return true;
    replay->has_ended = true;
    replay->shortfall = format("It writes too much to be followed past line %u.",
                               replay->image.trace->origins[next_op(&replay->image)].line);
    return false;
}

/* ---- The start ---- */

static struct strings comments_of(const struct trace *trace) {
    struct strings comments = {0};
    char *rest = trace->op_count <= LONGEST_COMMENTED_TRACE && is_file(trace->path)
                     ? read_text_file(trace->path)
                     : NULL;
    rest = rest ? replaced(replaced(rest, "\r\n", "\n"), "\r", "\n") : NULL;
    for (const char *line; (line = next_line(&rest));)
        add_string(&comments, strchr(line, '#') ? printable(trimmed(strchr(line, '#') + 1)) : "");
    return comments;
}

static void choose_source(struct replay *replay, const struct trace *trace) {
    bool has_walk = replay->debugger.trial->allocator.facts.has_walk;
    uint64_t blocks = (uint64_t)(replay->end_op - replay->first_op + 1) * trace->slot_count;
    replay->source = has_walk && blocks <= MOST_WALKED_BLOCKS / 2 && !replay->mishap.message
                         ? FROM_WALK
                     : replay->format.is_known ? FROM_TAGS
                                               : FROM_PAYLOADS;
    if (replay->source == FROM_PAYLOADS)
        replay->shortfall = has_walk ? "Only payloads are shown. To see the blocks, choose fewer "
                                       "lines with --from and --to."
                                     : "Only payloads are shown: its block format could not be "
                                       "learnt, and it has no mm_heapwalk.";
}

void replay_open(struct replay *replay, const struct trace *trace) {
    replay->format = learn_format(&replay->debugger);
    choose_source(replay, trace);
    replay->comments = comments_of(trace);
    replay->blocks.edits = replay->spares.edits = replay->payloads.edits = &replay->edits;
    replay->walk_end = replay->format.first - replay->format.header_before;
    struct launch plan = watched_launch(&replay->debugger, trace);
    plan.task.op_count = replay->end_op;
    plan.task.logs_walk_from = replay->source == FROM_WALK ? replay->first_op + 1 : 0;
    replay->image = image_open(plan, false);
    if (!play(replay))
        replay->has_ended = true;
    while (next_op(&replay->image) < replay->first_op && replay_step(replay))
        continue;
}
