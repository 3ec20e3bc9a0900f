/* The rules for free lists: a link leads to a free block, and that block links back. */
#include "driver/debug/breach.h"

#include <string.h>

enum { LINK_REACH = 16 }; /* a link may lead to a block's header, or to one of its own links */

static bool leads_to(const struct inquiry *inquiry, const struct block *block, uint64_t target) {
    return block &&
           target + inquiry->format.header_before - block->at <=
               inquiry->format.header_before + (uint64_t)LINK_REACH &&
           target < block->at + block->size - inquiry->format.header_before;
}

/* The block that this word is a link to, in these blocks; or NULL. */
static const struct block *target_in(const struct inquiry *inquiry, const struct blocks *blocks,
                                     const struct event *link) {
    uint64_t target = link ? link_target(&inquiry->image, &inquiry->format, link->value) : 0;
    const struct block *block =
        link && link->value ? block_around(blocks, &inquiry->format, target) : NULL;
    return leads_to(inquiry, block, target) ? block : NULL;
}

static uint64_t link_word(const struct inquiry *inquiry, const struct block *block,
                          unsigned index) {
    const struct format *shape = &inquiry->format;
    unsigned pointer = (unsigned)inquiry->image.run.outcome.facts.pointer_bits / 8;
    if (index < shape->link_count)
        return block->at + (uint64_t)(int)shape->link_offsets[index];
    return block->at + (index == 0 || (shape->link_count && shape->link_offsets[0]) ? 0 : pointer);
}

/* The last call's first access of this kind to the links of a block, or NULL. */
static const struct event *access_to_links(const struct inquiry *inquiry, uint64_t block,
                                           enum event_kind kind) {
    const struct image *image = &inquiry->image;
    for (size_t i = image->first_event; i < image->end_event; i++)
        if (image->events[i].kind == kind && image->events[i].address - block < LINK_REACH &&
            image->events[i].width <= 8)
            return &image->events[i];
    return NULL;
}

static const char *link_name(const struct inquiry *inquiry, uint64_t word) {
    const struct block *owner = block_around(&inquiry->blocks, &inquiry->format, word);
    if (owner)
        return format("the link at %s", place_of(inquiry, word));
    const char *place = place_of(inquiry, word);
    return starts_with(place, "heap")
               ? format("the list head at %s", place)
               : format("the global `%s`", global_at(inquiry->debugger, word));
}

/* A search reads the links of every block that it passes, and an unlink then writes another's. */
static const struct event *attempt_to_unlink(const struct inquiry *inquiry, uint64_t block) {
    const struct image *image = &inquiry->image;
    for (size_t i = image->first_event; i < image->end_event; i++) {
        const struct event *read = &image->events[i];
        for (size_t j = i + 1; read->kind == EVENT_READ && read->address - block < LINK_REACH &&
                               j < image->end_event && j < i + LINK_REACH;
             j++)
            if (image->events[j].kind == EVENT_WRITE &&
                memcmp(image->stacks[read->stack].pc + 1,
                       image->stacks[image->events[j].stack].pc + 1, sizeof(uint32_t)) == 0)
                return read;
    }
    return NULL;
}

/* A link that led to a free block before the call, and that the call left as it was. */
static void check_old_link(struct inquiry *inquiry, uint64_t word, const struct block *was,
                           const struct block *now) {
    const struct event *header = fresh_header_at(inquiry, was->at),
                       *attempt = attempt_to_unlink(inquiry, was->at);
    const char *where = place_of(inquiry, was->at), *link = link_name(inquiry, word);
    /* If the header changed first, the unlink has likely looked in the wrong list. */
    if (attempt && (!header || attempt < header || !now))
        suspect(inquiry, (struct breach){format("took the block at %s off its list, and should "
                                                "have changed %s too, which still leads to it",
                                                where, link),
                                         attempt, THROUGH_ACCESSORS, word, was->at, was->at});
    else
        suspect(inquiry,
                (struct breach){format(now ? "marked the block at %s as used, and should have "
                                             "changed %s too, which still leads to it"
                                           : "merged the block at %s into the one before it, and "
                                             "should have changed %s too, which still leads to it",
                                       where, link),
                                header, THROUGH_HELPERS, word, was->at, was->at});
}

/* The write that gave a free block both its links anew before anything took it off its list. */
static const struct event *relisting_of(const struct inquiry *inquiry, const struct block *was) {
    const struct image *image = &inquiry->image;
    if (!was || was->is_used || inquiry->format.link_count < 2)
        return NULL;
    const struct event *unlink = attempt_to_unlink(inquiry, was->at);
    unsigned seen = 0;
    for (const struct event *event = image->events + image->first_event;
         event < (unlink ? unlink : image->events + image->end_event); event++) {
        for (unsigned index = 0; index < 2 && event->kind == EVENT_WRITE; index++)
            if (event->address == link_word(inquiry, was, index))
                seen |= 1U << index;
        if (seen == 3)
            return event;
    }
    return NULL;
}

static void check_target(struct inquiry *inquiry, uint64_t word, const struct block *owner) {
    const struct event *link = written(&inquiry->image, word);
    const struct block *now = target_in(inquiry, &inquiry->blocks, link),
                       *was = target_in(inquiry, &inquiry->previous, link);
    uint64_t target = link ? link_target(&inquiry->image, &inquiry->format, link->value) : 0;
    bool is_inside = link && link->value && target % WORD_BYTES == 0 &&
                     block_around(&inquiry->blocks, &inquiry->format, target);
    /* Without lists, a pointer to a used block is only where the next search starts. */
    if (!is_inside ||
        (now && (!now->is_used || (!now->slot && !was) || (!owner && !inquiry->has_links))) ||
        !is_new_suspect(inquiry, word))
        return;
    if (!is_fresh(&inquiry->image, link) && was && (!was->is_used || !now))
        check_old_link(inquiry, word, was, now);
    else if (relisting_of(inquiry, was))
        suspect(inquiry,
                (struct breach){format("put the free block at %s on a list that it was on already, "
                                       "so %s now leads to a block that is not free",
                                       place_of(inquiry, was->at), link_name(inquiry, word)),
                                relisting_of(inquiry, was), TO_CALLER, word, target, target});
    else if (now && is_fresh(&inquiry->image, link) &&
             now->header > link) /* listed, and then allocated */
        check_old_link(inquiry, word, now, now);
    else if (is_fresh(&inquiry->image, link) &&
             (was || access_to_links(inquiry, target, EVENT_WRITE))) {
        const struct event *insert = access_to_links(inquiry, was ? was->at : target, EVENT_WRITE);
        suspect(inquiry,
                (struct breach){
                    format("left %s leading to %s, which is %s", link_name(inquiry, word),
                           place_of(inquiry, target),
                           now ? "a block in use" : "not the start of a block"),
                    link, insert && inquiry->format.link_count ? TO_CALLER : THROUGH_ACCESSORS,
                    word, target, target});
    }
}

static void check_link(struct inquiry *inquiry, const struct block *block, unsigned index) {
    const struct image *image = &inquiry->image;
    uint64_t word = link_word(inquiry, block, index);
    const struct event *link = written(image, word),
                       *other = written(image, link_word(inquiry, block, !index));
    const struct block *target = target_in(inquiry, &inquiry->blocks, link);
    const char *where = place_of(inquiry, block->at);
    if (!link) {
        if (inquiry->has_links && is_new_suspect(inquiry, word))
            suspect(inquiry,
                    is_fresh(image, other)
                        ? (struct breach){format("put the free block at %s on a list, and should "
                                                 "have written its link at %s too",
                                                 where, place_of(inquiry, word)),
                                          other, THROUGH_ACCESSORS, word, 0, block->at}
                        : (struct breach){format("made the free block at %s, and did not put it on "
                                                 "a list: its link at %s was never written",
                                                 where, place_of(inquiry, word)),
                                          fresh_header_at(inquiry, block->at), THROUGH_HELPERS,
                                          word, 0, block->at});
    } else if (target == block && inquiry->format.link_count && !inquiry->format.links_form_ring) {
        if (is_new_suspect(inquiry, word) && is_fresh(image, link))
            suspect(inquiry, (struct breach){format("put the free block at %s on a list that it "
                                                    "was on already, so it now links to itself",
                                                    where),
                                             link, TO_CALLER, word, 0, block->at});
    } else {
        check_target(inquiry, word, block);
    }
}

static void check_back_link(struct inquiry *inquiry, const struct block *block, unsigned index) {
    const struct event *link = written(&inquiry->image, link_word(inquiry, block, index));
    const struct block *target = target_in(inquiry, &inquiry->blocks, link);
    uint64_t word = target ? link_word(inquiry, target, !index) : 0;
    const struct event *back = target ? written(&inquiry->image, word) : NULL;
    if (!back || target->is_used || target == block ||
        target_in(inquiry, &inquiry->blocks, back) == block || !is_new_suspect(inquiry, word))
        return;
    const struct event *later = back > link ? back : link;
    /* A block that is listed again while it is on a list has both its links written, and leaves a
     * neighbour behind. */
    const struct block *was = block_around(&inquiry->previous, &inquiry->format, target->at);
    bool is_relisted =
        later == back && was && was->at == target->at && !was->is_used &&
        !attempt_to_unlink(inquiry, target->at) &&
        is_fresh(&inquiry->image, written(&inquiry->image, link_word(inquiry, target, index)));
    if (is_fresh(&inquiry->image, later))
        suspect(
            inquiry,
            (struct breach){
                format(
                    is_relisted
                        ? "left the block at %s linking to the one at %s, which it listed again "
                          "without taking it off the list first"
                        : "left the block at %s linking to the one at %s, which does not link back",
                    place_of(inquiry, block->at), place_of(inquiry, target->at)),
                later, is_relisted ? TO_CALLER : THROUGH_ACCESSORS, word, 0, target->at});
}

static bool shows_links(const struct inquiry *inquiry) {
    for (const struct block *block = inquiry->blocks.items;
         block < inquiry->blocks.items + inquiry->blocks.count; block++)
        if (!block->is_used && block->size >= LINK_REACH &&
            written(&inquiry->image, link_word(inquiry, block, 0)))
            return true;
    return false;
}

void check_links(struct inquiry *inquiry) {
    inquiry->has_links = inquiry->has_links || inquiry->format.link_count || shows_links(inquiry);
    for (size_t i = 0; i < inquiry->root_count; i++)
        check_target(inquiry, inquiry->roots[i], NULL);
    for (int pass = 0; pass < 1 + inquiry->format.links_are_mutual; pass++) {
        for (size_t i = 0; i < inquiry->blocks.count; i++) {
            const struct block *block = &inquiry->blocks.items[i];
            for (unsigned index = 0; index < 2 && !block->is_used && !block->slot; index++)
                if (link_word(inquiry, block, index) + WORD_BYTES + inquiry->format.footer_before <=
                    block->at + block->size)
                    (pass ? check_back_link : check_link)(inquiry, block, index);
        }
    }
}
