#include "driver/blocks/image.h"

#include "driver/base/message.h"

#include <stdlib.h>
#include <string.h>

/* Deep inside a large payload, a word that is taken for the allocator's does no harm. */
enum { FORGOTTEN_END = 1024, EVENTS_PER_OP = 256, SPARE_EVENTS = 4 << 20 };

struct image image_open(struct launch plan, bool with_reads) {
    plan.task.event_room = SPARE_EVENTS + (with_reads ? 0 : EVENTS_PER_OP * plan.task.op_count);
    plan.task.logs_reads = with_reads;
    plan.task.event_room += plan.task.logs_walk_from ? 2 * MOST_WALKED_BLOCKS : 0;
    plan.task.access_budget =
        with_reads ? plan.task.event_room : 0; /* what follows would not be logged */
    plan.task.passes = 1;
    plan.task.checker_period = 0;
    struct image image = {plan.trace, launch(&plan),
                          .live = allocate(plan.trace->slot_count, sizeof *image.live)};
    image.stacks = run_appendix(&image.run);
    image.events = (const struct event *)(image.stacks + MAX_STACKS);
    image.op = NO_OP;
    image.start = image.end = image.run.outcome.heap_start;
    return image;
}

void image_close(struct image *image) {
    run_close(&image->run);
    map_free(&image->writes);
    free(image->live);
}

static void forget_under(struct image *image, struct extent payload) {
    uint64_t end = payload.offset + payload.size;
    for (uint64_t at = payload.offset / WORD_BYTES * WORD_BYTES; at < end; at += WORD_BYTES) {
        if (at > payload.offset + FORGOTTEN_END && end - at > 2 * (uint64_t)FORGOTTEN_END)
            at = (end - FORGOTTEN_END) / WORD_BYTES * WORD_BYTES;
        map_remove(&image->writes, at);
    }
}

/* An allocator without realloc gets two calls for one op. */
static int calls_in(const struct image *image, op_t op) {
    return op_kind(op) == OP_REALLOC && !image->run.outcome.facts.has_realloc && op_size(op) ? 2
                                                                                             : 1;
}

uint64_t next_op(const struct image *image) {
    if (image->end_event == 0)
        return NO_OP;
    return image->op == NO_OP ? 0 : image->op + 1;
}

static void play_writes(struct image *image, size_t end) {
    image->op = next_op(image);
    image->first_event = image->end_event;
    image->end_event = end;
    for (size_t i = image->first_event; i < end; i++)
        if (image->events[i].kind == EVENT_WRITE)
            map_put(&image->writes, image->events[i].address, (uint32_t)i + 1);
}

void image_finish(struct image *image) {
    play_writes(image, (size_t)image->run.outcome.event_count);
}

bool image_step(struct image *image) {
    uint64_t index = next_op(image), result = 0;
    if (index != NO_OP && index >= image->run.task.op_count)
        return false;
    op_t op = index == NO_OP ? make_op(OP_FREE, 0, 0) : image->trace->ops[index];
    size_t end = image->end_event;
    for (int left = calls_in(image, op); left > 0;
         left -= image->events[end++].kind == EVENT_RETURN) {
        if (end == image->run.outcome.event_count)
            return false;
        if (image->events[end].kind == EVENT_RETURN && !result)
            result = image->events[end].address;
    }
    play_writes(image, end);
    image->end = image->start + image->events[end - 1].value;
    if (op_kind(op) != OP_WRITE && (result || op_kind(op) == OP_FREE || op_size(op) == 0)) {
        image->live[op_slot(op)] = (struct extent){result, result ? op_size(op) : 0};
        forget_under(image, image->live[op_slot(op)]);
    }
    return true;
}

const struct event *written(const struct image *image, uint64_t address) {
    uint32_t number = map_get(&image->writes, address);
    return number ? &image->events[number - 1] : NULL;
}

bool is_fresh(const struct image *image, const struct event *write) {
    return write && write >= image->events + image->first_event;
}
