/* An allocator that runs out of memory has broken no rule of its format. The cause is then whatever
 * takes most of the heap: free blocks, blocks that were never freed, or padding. */
#include "driver/debug/breach.h"

#include <inttypes.h>

static const struct block *block_of_last_call(const struct inquiry *inquiry,
                                              const struct blocks *blocks) {
    uint32_t slot = op_slot(inquiry->image.trace->ops[inquiry->image.op]);
    for (size_t i = blocks->count; slot && i-- > 0;)
        if (blocks->items[i].slot == slot)
            return &blocks->items[i];
    return NULL;
}

static void note_leak(struct inquiry *inquiry) {
    const struct image *image = &inquiry->image;
    const struct block *was = block_of_last_call(inquiry, &inquiry->previous);
    const struct block *now =
        was ? block_around(&inquiry->blocks, &inquiry->format, was->at) : NULL;
    if (now && now->is_used && !now->slot && !inquiry->first_leak.deed &&
        image->end_event - image->first_event > 1)
        inquiry->first_leak = dated(
            inquiry,
            (struct breach){
                format("left the block at %s marked as used, although the program gave it back",
                       place_of(inquiry, now->at)),
                &image->events[image->end_event - 2], TO_ENTRY, .block = now->at});
}

static struct breach passed_over(const struct inquiry *inquiry, const struct block *block) {
    const char *where = place_of(inquiry, block->at);
    const struct event *look = first_read_of(inquiry, block->header->address);
    if (look)
        return (struct breach){format("passed over the free block of %" PRIu64
                                      " bytes at %s, so the heap grew",
                                      block->size, where),
                               look, THROUGH_ACCESSORS, .block = block->at};
    return (struct breach){
        format("made the free block of %" PRIu64
               " bytes at %s, which a later search never looked at, so the heap grew",
               block->size, where),
        block->header, THROUGH_HELPERS, .block = block->at};
}

static struct breach unused_free_space(const struct inquiry *inquiry, uint64_t need) {
    const struct blocks *blocks = &inquiry->previous;
    struct breach unmerged = {0};
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block *block = &blocks->items[i], *next = block + 1;
        if (!block->is_used && block->size >= need)
            return passed_over(inquiry, block);
        if (i + 1 < blocks->count && !block->is_used && !next->is_used && !unmerged.deed)
            unmerged = (struct breach){
                format("left the free blocks at %s and %s unmerged, so the heap grew",
                       place_of(inquiry, block->at), place_of(inquiry, next->at)),
                block->header > next->header ? block->header : next->header, THROUGH_HELPERS,
                .block = block->at};
    }
    return unmerged;
}

/* Unless the program gave back a block that stayed used, the allocator made one for nobody. */
static struct breach leak(const struct inquiry *inquiry) {
    const struct block *block = inquiry->blocks.items + inquiry->blocks.count - 1;
    while (!block->is_used || block->slot)
        block--;
    return inquiry->first_leak.deed
               ? inquiry->first_leak
               : dated(inquiry,
                       (struct breach){format("marked the block of %" PRIu64
                                              " bytes at %s as used, although nobody was given it",
                                              block->size, place_of(inquiry, block->at)),
                                       block->header, THROUGH_HELPERS, .block = block->at});
}

static uint64_t padding_of(const struct inquiry *inquiry, const struct block *block) {
    uint64_t payload = block->slot ? inquiry->image.live[block->slot].size : block->size;
    return payload < block->size ? block->size - payload : 0;
}

/* A function that splits a rest off the block has given it just the size that it was asked for. */
static struct breach oversized(const struct inquiry *inquiry, const struct block *block) {
    const struct event *next = written(&inquiry->image, block->header->address + block->size);
    bool was_asked_for = next && next > block->header;
    return (struct breach){
        format("gave %" PRIu64 " bytes at %s to a payload of %" PRIu64, block->size,
               place_of(inquiry, block->at), inquiry->image.live[block->slot].size),
        block->header, was_asked_for ? TO_ENTRY : THROUGH_HELPERS, .block = block->at};
}

struct breach find_waste(struct inquiry *inquiry) {
    const struct image *image = &inquiry->image;
    if (image->op == NO_OP)
        return (struct breach){0};
    note_leak(inquiry);
    const struct block *placed = block_of_last_call(inquiry, &inquiry->blocks),
                       *most_padded = placed;
    if (!placed || image->end == inquiry->previous_end)
        return (struct breach){0};
    uint64_t free_bytes = 0, leaked = 0, padding = 0, half = (image->end - image->start) / 2;
    for (const struct block *block = inquiry->blocks.items;
         block < inquiry->blocks.items + inquiry->blocks.count; block++) {
        free_bytes += block->is_used ? 0 : block->size;
        leaked += block->is_used && !block->slot ? block->size : 0;
        padding += padding_of(inquiry, block);
        most_padded =
            padding_of(inquiry, block) > padding_of(inquiry, most_padded) ? block : most_padded;
    }
    if (leaked > half)
        return leak(inquiry);
    if (padding > half)
        return dated(inquiry, oversized(inquiry, most_padded));
    return dated(inquiry,
                 free_bytes > half ? unused_free_space(inquiry, placed->size) : (struct breach){0});
}
