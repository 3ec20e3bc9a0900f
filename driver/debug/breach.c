#include "driver/debug/breach.h"

#include "driver/base/message.h"
#include "driver/run/fault.h"

#include <inttypes.h>
#include <stdlib.h>

/* Every call costs a walk of the heap, so a trace that would not shrink is followed only so far. */
enum { MOST_BLOCKS_READ = 4000000, SHOWN_BLOCKS = 4, FOLLOWED_WITHIN = 12, LINK_BYTES = 24 };

const char *place_of(const struct inquiry *inquiry, uint64_t address) {
    return describe_address(&inquiry->image.run, address);
}

const struct event *fresh_header_at(const struct inquiry *inquiry, uint64_t block) {
    for (size_t i = inquiry->blocks.count; i-- > 0;)
        if (inquiry->blocks.items[i].at <= block &&
            is_fresh(&inquiry->image, inquiry->blocks.items[i].header))
            return inquiry->blocks.items[i].header;
    return NULL;
}

const struct event *first_read_of(const struct inquiry *inquiry, uint64_t word) {
    const struct image *image = &inquiry->image;
    for (size_t i = image->first_event; i < image->end_event; i++)
        if (image->events[i].kind == EVENT_READ && image->events[i].address == word)
            return &image->events[i];
    return NULL;
}

static const char *blocks_around(const struct inquiry *inquiry, const struct blocks *blocks,
                                 uint64_t address) {
    size_t first = 0;
    while (first + 2 < blocks->count && blocks->items[first + 2].at <= address)
        first++;
    struct strings parts = {0};
    for (size_t i = first; i < blocks->count && i < first + SHOWN_BLOCKS; i++) {
        const struct block *block = &blocks->items[i];
        add_string(&parts,
                   format("[%#" PRIx64 ": %" PRIu64 " %s]", block->at - inquiry->image.start,
                          block->size, block->is_used ? "used" : "free"));
    }
    return parts.count ? joined(&parts, " ") : "none";
}

bool is_new_suspect(struct inquiry *inquiry, uint64_t word) {
    uint32_t number = map_get(&inquiry->standing, word);
    if (number)
        map_put(&inquiry->renewed, word, number);
    return !number && !map_get(&inquiry->renewed, word);
}

struct breach dated(const struct inquiry *inquiry, struct breach breach) {
    if (!breach.culprit)
        return (struct breach){0};
    breach.op = inquiry->image.op;
    breach.word_offset = breach.word - inquiry->image.start;
    breach.stack = inquiry->image.stacks[breach.culprit->stack];
    if (inquiry->format.is_known && !breach.is_choice) {
        breach.before = blocks_around(inquiry, &inquiry->previous, breach.block);
        breach.after = blocks_around(inquiry, &inquiry->blocks, breach.block);
    }
    return breach;
}

void suspect(struct inquiry *inquiry, struct breach breach) {
    if (!breach.culprit)
        return;
    inquiry->suspects =
        make_room(inquiry->suspects, &inquiry->capacity, inquiry->count, sizeof breach);
    inquiry->suspects[inquiry->count++] = dated(inquiry, breach);
    map_put(&inquiry->renewed, breach.word, (uint32_t)inquiry->count);
}

void convict(struct inquiry *inquiry, uint64_t word) {
    uint32_t number = map_get(&inquiry->renewed, word);
    if (number)
        inquiry->suspects[number - 1].is_certain = true;
}

static bool is_followed(const struct inquiry *inquiry, const struct breach *breach, size_t read) {
    const struct image *image = &inquiry->image;
    uint64_t header = breach->target - inquiry->format.header_before;
    for (size_t i = read + 1; i < image->run.outcome.event_count && i <= read + FOLLOWED_WITHIN;
         i++)
        if (image->events[i].kind != EVENT_RETURN &&
            image->events[i].address - header <
                inquiry->format.header_before + (uint64_t)LINK_BYTES)
            return true;
    return false;
}

/* A new header is often made by reading the word, changing some bits and writing it back. */
static bool is_read_for_first_write(const struct image *image, size_t read) {
    uint64_t word = image->events[read].address;
    while (read < image->run.outcome.event_count && image->events[read].address == word &&
           image->events[read].kind == EVENT_READ)
        read++;
    return !written(image, word) && read < image->run.outcome.event_count &&
           image->events[read].address == word && image->events[read].kind == EVENT_WRITE;
}

/* Goes through the next call, which may be the one that never returned. */
static void hear_next_call(struct inquiry *inquiry) {
    const struct image *image = &inquiry->image;
    for (size_t i = image->end_event;
         i < image->run.outcome.event_count && image->events[i].kind != EVENT_RETURN; i++) {
        const struct event *event = &image->events[i];
        uint32_t number = map_get(&inquiry->standing, event->address);
        struct breach *breach = number ? &inquiry->suspects[number - 1] : NULL;
        if (breach && event->kind == EVENT_WRITE)
            map_remove(&inquiry->standing, event->address);
        else if (breach && breach->target != NEVER_FOLLOWED && !is_read_for_first_write(image, i))
            breach->is_certain |= !breach->target || is_followed(inquiry, breach, i);
    }
}

static void note_roots(struct inquiry *inquiry, struct map *known) {
    const struct image *image = &inquiry->image;
    uint64_t first_header = image->start + inquiry->format.first - inquiry->format.header_before;
    for (size_t i = image->first_event; i < image->end_event; i++) {
        uint64_t address = image->events[i].address;
        if (image->events[i].kind != EVENT_WRITE ||
            address - first_header < image->run.outcome.heap_span || map_get(known, address))
            continue;
        map_put(known, address, 1);
        inquiry->roots =
            make_room(inquiry->roots, &inquiry->root_capacity, inquiry->root_count, sizeof address);
        inquiry->roots[inquiry->root_count++] = address;
    }
}

static void examine_call(struct inquiry *inquiry) {
    struct blocks spare = inquiry->previous;
    inquiry->previous = inquiry->blocks;
    inquiry->blocks = spare;
    read_blocks(&inquiry->blocks, &inquiry->image, &inquiry->format);
    check_block_fits(inquiry);
    check_tags(inquiry);
    check_links(inquiry);
    map_free(&inquiry->standing);
    inquiry->standing = inquiry->renewed;
    inquiry->renewed = (struct map){0};
}

/* Returns the waste that the last growth of the heap showed, if that is why the run fails. */
static struct breach follow_run(struct inquiry *inquiry, bool runs_out) {
    struct image *image = &inquiry->image;
    const struct run *run = &image->run;
    struct breach waste = {0};
    struct map roots = {0};
    for (size_t work = 0; work < MOST_BLOCKS_READ && image_step(image);
         work += inquiry->blocks.count + 1) {
        if (run_fault(run) == FAULT_OVERLAP && image->op == run->progress.op)
            check_block_taken(inquiry);
        if (!inquiry->format.is_known)
            continue;
        note_roots(inquiry, &roots);
        examine_call(inquiry);
        struct breach found = runs_out ? find_waste(inquiry) : (struct breach){0};
        waste = found.deed ? found : waste;
        inquiry->previous_end = image->end;
        hear_next_call(inquiry);
    }
    map_free(&roots);
    return waste;
}

struct breach find_breach(struct debugger *debugger, struct launch plan, bool runs_out,
                          bool *is_readable) {
    struct inquiry inquiry = {debugger, image_open(plan, true), learn_format(debugger)};
    *is_readable = inquiry.format.is_known;
    struct breach first = follow_run(&inquiry, runs_out);
    if (run_fault(&inquiry.image.run) == FAULT_CRASH) {
        image_finish(&inquiry.image);
        check_payload_read(&inquiry);
        check_block_unlinked(&inquiry);
    }
    for (size_t i = inquiry.count; i-- > 0;)
        first = inquiry.suspects[i].is_certain ? inquiry.suspects[i] : first;
    image_close(&inquiry.image);
    free(inquiry.suspects);
    return first;
}
