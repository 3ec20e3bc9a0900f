/* A call took something for a fitting free block that was none. The line that then crashes, or
 * writes over a payload, only did as it was told. */
#include "driver/debug/breach.h"

#include <inttypes.h>

enum { TAG_REACH = 16, LINK_REACH = 8, LAST_EVENTS = 16, SMALLEST_LISTED = 16 };

static const struct event *write_before_call(const struct image *image, uint64_t word) {
    for (const struct event *event = image->events + image->first_event; event-- > image->events;)
        if (event->kind == EVENT_WRITE && event->address == word)
            return event;
    return NULL;
}

/* Whether this read follows a link, to a word that the allocator has once written. */
static bool follows_link(const struct image *image, const struct event *look, uint64_t word) {
    for (const struct event *read = look;
         read-- > image->events + image->first_event && look - read <= LAST_EVENTS;) {
        const struct event *link = write_before_call(image, read->address);
        if (link && (uint32_t)word - link->value <= LINK_REACH)
            return write_before_call(image, word) != NULL;
    }
    return false;
}

static void suspect_left_on_list(struct inquiry *inquiry, uint64_t block,
                                 const struct event *look) {
    const struct event *header = write_before_call(&inquiry->image, block - WORD_BYTES);
    suspect(inquiry, (struct breach){
                         format("handed out the block at %s, although a list still leads into it",
                                place_of(inquiry, block)),
                         header, THROUGH_HELPERS, look->address, 0, block, true, true});
}

static const struct extent *payload_around(const struct image *image, uint64_t address,
                                           uint32_t ignored_slot) {
    for (uint32_t slot = 1; slot < image->trace->slot_count; slot++)
        if (slot != ignored_slot && address - image->live[slot].offset < image->live[slot].size)
            return &image->live[slot];
    return NULL;
}

void check_block_taken(struct inquiry *inquiry) {
    const struct image *image = &inquiry->image;
    uint32_t slot = op_slot(image->trace->ops[image->op]);
    uint64_t block = image->live[slot].offset;
    const struct extent *other = payload_around(image, block, slot);
    for (size_t i = image->first_event; other && other->offset == block && i + 1 < image->end_event;
         i++) {
        const struct event *look = &image->events[i];
        if (look->kind != EVENT_READ ||
            look->address + LINK_REACH - block >= 2 * (uint64_t)LINK_REACH)
            continue;
        if (follows_link(image, look, block))
            suspect_left_on_list(inquiry, block, look);
        else
            suspect(
                inquiry,
                (struct breach){format("took the block at %s for a free one, although it is in use",
                                       place_of(inquiry, block)),
                                look, THROUGH_ACCESSORS, look->address, 0, block, true, true});
        return;
    }
}

void check_payload_read(struct inquiry *inquiry) {
    const struct image *image = &inquiry->image;
    uint32_t slot = image->op < image->trace->op_count ? op_slot(image->trace->ops[image->op]) : 0;
    for (size_t i = image->end_event;
         i-- > image->first_event && i + LAST_EVENTS >= image->end_event;) {
        const struct event *look = &image->events[i];
        const struct extent *payload =
            look->kind == EVENT_READ ? payload_around(image, look->address, slot) : NULL;
        if (payload && follows_link(image, look, look->address)) {
            suspect_left_on_list(inquiry, payload->offset, look);
            return;
        }
    }
}

void check_block_fits(struct inquiry *inquiry) {
    const struct image *image = &inquiry->image;
    if (image->op == NO_OP || op_kind(image->trace->ops[image->op]) != OP_MALLOC ||
        image->end != inquiry->previous_end)
        return;
    struct extent payload = image->live[op_slot(image->trace->ops[image->op])];
    uint64_t at = payload.offset;
    const struct block *was = block_around(&inquiry->previous, &inquiry->format, at),
                       *now = block_around(&inquiry->blocks, &inquiry->format, at);
    if (!was || !now || was->at != at || now->at != at || was->is_used)
        return;
    /* A block that is only a little too small is more likely a fault in rounding the size. */
    if (now->size <= was->size && payload.size <= was->size + TAG_REACH)
        return;
    /* A search may merge the free blocks that it passes. */
    if (was + 1 < inquiry->previous.items + inquiry->previous.count && !was[1].is_used)
        return;
    suspect(inquiry,
            (struct breach){format("chose the free block of %" PRIu64
                                   " bytes at %s, which is too small for a payload of %" PRIu64,
                                   was->size, place_of(inquiry, at), payload.size),
                            first_read_of(inquiry, was->header->address), THROUGH_ACCESSORS,
                            was->header->address, 0, at, true, true});
}

/* The nearest word before a link that was written and is not the upper half of a long tag. */
static const struct event *header_before_link(const struct image *image, uint64_t link) {
    for (uint64_t back = WORD_BYTES; back <= TAG_REACH + WORD_BYTES; back += WORD_BYTES) {
        const struct event *word = written(image, link - back);
        if (word && (word->value || word->width == WORD_BYTES))
            return word;
    }
    return NULL;
}

static bool looks_free(const struct image *image, const struct event *header) {
    return header->value % 2 == 0 && header->value >= SMALLEST_LISTED &&
           header->value <= image->run.outcome.heap_size;
}

void check_block_unlinked(struct inquiry *inquiry) {
    const struct image *image = &inquiry->image;
    for (size_t i = image->end_event;
         i-- > image->first_event && i + LAST_EVENTS >= image->end_event;) {
        uint64_t link = image->events[i].address;
        if (image->events[i].kind != EVENT_READ || written(image, link) ||
            link - image->start >= image->run.outcome.heap_size)
            continue;
        const struct event *header = header_before_link(image, link);
        if (!is_fresh(image, header) || !looks_free(image, header))
            continue;
        uint64_t block = header->address + header->width;
        suspect(inquiry,
                (struct breach){format("made the free block at %s, and did not put it on a list: "
                                       "its link at %s is read and was never written",
                                       place_of(inquiry, block), place_of(inquiry, link)),
                                header, THROUGH_HELPERS, link, 0, block, true, true});
        return;
    }
}
