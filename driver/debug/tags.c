/* The rules for headers and footers: blocks tile the heap, and every tag agrees with its block. */
#include "driver/debug/breach.h"

#include <inttypes.h>

enum { SMALLEST_WITH_FOOTER = 24 }; /* where only free blocks have one, the smallest may lack it */

static const char *state(bool is_used) {
    return is_used ? "used" : "free";
}

/* Of two words that disagree, the one that the last call wrote last. */
static const struct event *later_of(const struct inquiry *inquiry, const struct event *a,
                                    const struct event *b) {
    const struct event *later = !b || (a && a > b) ? a : b;
    return is_fresh(&inquiry->image, later) ? later : NULL;
}

/* A later write of the same size, as when the block is marked as used, only passes it on. */
static const struct event *origin_of_size(const struct inquiry *inquiry, const struct event *header,
                                          size_t from_event) {
    for (const struct event *event = header; event-- > inquiry->image.events + from_event;) {
        if (event->kind != EVENT_WRITE || event->address != header->address)
            continue;
        if (size_in(&inquiry->format, event->value) != size_in(&inquiry->format, header->value))
            break;
        header = event;
    }
    return header;
}

/* If the block was first made for a request, then the size for that request was too small. */
static bool suspect_no_room_for_links(struct inquiry *inquiry, const struct block *block,
                                      uint64_t footer) {
    const struct format *shape = &inquiry->format;
    if (block->is_used || shape->link_count < 2 ||
        block->at + (shape->link_offsets[0] > shape->link_offsets[1] ? shape->link_offsets[0]
                                                                     : shape->link_offsets[1]) <
            footer)
        return false;
    const struct event *origin = origin_of_size(inquiry, block->header, 0);
    bool was_requested = ((origin->value & shape->used.mask) != 0) == shape->used.is_set_when_used;
    suspect(
        inquiry,
        (struct breach){
            format("made a block of %" PRIu64
                   " bytes at %s, which has no room for its links and its footer when it is free",
                   block->size, place_of(inquiry, block->at)),
            origin, was_requested ? TO_ENTRY : THROUGH_HELPERS, footer, 0, block->at});
    return true;
}

static void check_payload(struct inquiry *inquiry, const struct block *block) {
    const struct format *shape = &inquiry->format;
    uint64_t request = inquiry->image.live[block->slot].size,
             header = block->at - shape->header_before;
    uint64_t tags = shape->used_have_footers ? shape->footer_before : shape->header_before;
    const char *where = place_of(inquiry, block->at);
    bool is_new = inquiry->image.op != NO_OP &&
                  op_slot(inquiry->image.trace->ops[inquiry->image.op]) == block->slot;
    const struct event *last = &inquiry->image.events[inquiry->image.end_event - 2];
    const struct event *culprit =
        is_fresh(&inquiry->image, block->header) || !is_new ? block->header : last;
    if (request + tags > block->size && is_new_suspect(inquiry, header))
        suspect(inquiry, (struct breach){
                             format("left the block at %s with a size of %" PRIu64
                                    ", which has no room for its payload of %" PRIu64
                                    " and %" PRIu64 " bytes of tags",
                                    where, block->size, request, tags),
                             culprit, is_new && block->size >= request ? TO_ENTRY : THROUGH_HELPERS,
                             header, 0, block->at, true});
    else if (!block->is_used && is_new_suspect(inquiry, header))
        suspect(inquiry,
                (struct breach){
                    format("left the block at %s marked as free, although it is in use", where),
                    culprit, THROUGH_HELPERS, header, 0, block->at, true});
}

static void check_footer(struct inquiry *inquiry, const struct block *block) {
    const struct format *shape = &inquiry->format;
    if (!shape->footer_before ||
        (!shape->used_have_footers && (block->is_used || block->size < SMALLEST_WITH_FOOTER)))
        return;
    uint64_t word = block->at + block->size - shape->footer_before;
    const struct event *footer = written(&inquiry->image, word);
    uint32_t flag = shape->used_have_footers && shape->used.before == shape->header_before
                        ? shape->used.mask
                        : 0;
    bool same_size = footer && size_in(shape, footer->value) == block->size;
    if ((same_size && !((footer->value ^ block->header->value) & flag)) ||
        !is_new_suspect(inquiry, word) || suspect_no_room_for_links(inquiry, block, word))
        return;
    const char *where = place_of(inquiry, block->at);
    const char *deed =
        !footer     ? format("wrote the header of the block at %s, with a size of %" PRIu64
                             ", and should have written its footer at %s too",
                             where, block->size, place_of(inquiry, word))
        : same_size ? format("left the footer of the block at %s saying %s, and its header says %s",
                             where, state(!block->is_used), state(block->is_used))
                    : format("left the footer of the block at %s saying %" PRIu64
                             ", and its header says %" PRIu64,
                             where, size_in(shape, footer->value), block->size);
    suspect(inquiry, (struct breach){deed, later_of(inquiry, block->header, footer),
                                     THROUGH_HELPERS, word, 0, block->at});
}

static void check_previous_bit(struct inquiry *inquiry, const struct block *block) {
    uint64_t next = block->at + block->size, word = next - inquiry->format.header_before;
    if (says_used(&inquiry->image, inquiry->format.previous_used, next) != !block->is_used ||
        !is_new_suspect(inquiry, word))
        return;
    suspect(
        inquiry,
        (struct breach){
            format(
                "left the header at %s saying that the block before it is %s, and that block is %s",
                place_of(inquiry, word), state(!block->is_used), state(block->is_used)),
            later_of(inquiry, block->header, written(&inquiry->image, word)), THROUGH_HELPERS, word,
            0, block->at});
}

static const char *about_stop(const struct inquiry *inquiry, const struct block *last) {
    const struct blocks *blocks = &inquiry->blocks;
    const char *where = place_of(inquiry, last->at),
               *next = place_of(inquiry, blocks->stop_at - inquiry->format.header_before);
    switch (blocks->stop) {
    case STOP_OVER_PAYLOAD:
        return format("left the block at %s with a size of %" PRIu64
                      ", so it covers the block at %s, which is in use",
                      where, last->size,
                      place_of(inquiry, inquiry->image.live[blocks->missed_slot].offset));
    case STOP_PAST_BREAK:
        return format("left the block at %s with a size of %" PRIu64
                      ", so it runs past the end of the heap at %s",
                      where, last->size, place_of(inquiry, inquiry->image.end));
    case STOP_AT_ZERO:
        return format("left a size of 0 in the header at %s, although the heap goes on to %s", next,
                      place_of(inquiry, inquiry->image.end));
    default:
        return format("left the block at %s with a size of %" PRIu64
                      ", and no header after it: nothing was written at %s",
                      where, last->size, next);
    }
}

static void check_tiling(struct inquiry *inquiry) {
    const struct blocks *blocks = &inquiry->blocks;
    bool is_too_large = blocks->stop == STOP_OVER_PAYLOAD || blocks->stop == STOP_PAST_BREAK;
    if (blocks->count == 0 || blocks->stop == STOP_AT_END ||
        (blocks->stop == STOP_AT_ZERO && blocks->stop_at >= inquiry->image.end))
        return;
    const struct block *last = &blocks->items[blocks->count - 1];
    uint64_t word = (is_too_large ? last->at : blocks->stop_at) - inquiry->format.header_before;
    const struct event *own = written(&inquiry->image, word);
    /* An epilogue before the break does no harm until there are blocks behind it. */
    bool is_early_end = blocks->stop == STOP_AT_ZERO;
    if (is_new_suspect(inquiry, word))
        suspect(inquiry, (struct breach){about_stop(inquiry, last),
                                         is_fresh(&inquiry->image, own)
                                             ? origin_of_size(inquiry, own,
                                                              blocks->stop == STOP_PAST_BREAK
                                                                  ? 0
                                                                  : inquiry->image.first_event)
                                             : fresh_header_at(inquiry, last->at),
                                         THROUGH_HELPERS, word, is_early_end ? NEVER_FOLLOWED : 0,
                                         last->at, is_too_large});
    if (is_early_end && blocks->missed_slot)
        convict(inquiry, word);
}

void check_tags(struct inquiry *inquiry) {
    const struct blocks *blocks = &inquiry->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block *block = &blocks->items[i];
        if (block->slot)
            check_payload(inquiry, block);
        if (i + 1 == blocks->count &&
            (blocks->stop == STOP_OVER_PAYLOAD || blocks->stop == STOP_PAST_BREAK))
            break;
        check_footer(inquiry, block);
        check_previous_bit(inquiry, block);
    }
    check_tiling(inquiry);
}
