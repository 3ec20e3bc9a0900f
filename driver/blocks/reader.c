#include "driver/blocks/reader.h"

#include "driver/base/message.h"

#include <stdlib.h>

/* The live payloads below the break, by address, with the slot in `size`. An entry of 0s ends them.
 */
static struct extent *payloads_of(const struct image *image) {
    struct extent *payloads = allocate(image->trace->slot_count, sizeof *payloads);
    size_t count = 0;
    for (uint32_t slot = 1; slot < image->trace->slot_count; slot++)
        if (image->live[slot].size &&
            image->live[slot].offset - image->start < image->end - image->start)
            payloads[count++] = (struct extent){image->live[slot].offset, slot};
    qsort(payloads, count, sizeof *payloads, compare_numbers);
    return payloads;
}

struct block block_at(const struct image *image, const struct format *format, uint64_t at) {
    struct block block = {at, 0, written(image, at - format->header_before),
                          says_used(image, format->used, at) == 1};
    if (block.header && at - format->header_before + WORD_BYTES <= image->end)
        block.size = size_in(format, block.header->value);
    if (block.size == format->extra && at + block.size > image->end) /* an epilogue */
        block.size = 0;
    return block;
}

/* Adds the block at `blocks->stop_at`, and returns whether the walk goes on. */
static bool read_block(struct blocks *blocks, const struct image *image,
                       const struct format *format, const struct extent **payload) {
    uint64_t at = blocks->stop_at;
    struct block block = block_at(image, format, at);
    blocks->stop = at - format->header_before + WORD_BYTES > image->end ? STOP_AT_END
                   : block.header                                       ? STOP_AT_ZERO
                                                                        : STOP_AT_UNWRITTEN;
    if (block.size == 0)
        return false;
    block.slot = (*payload)->offset == at ? (uint32_t)(*payload)++->size : 0;
    block.is_used |= block.slot && says_used(image, format->used, at) < 0;
    blocks->items = make_room(blocks->items, &blocks->capacity, blocks->count, sizeof block);
    blocks->items[blocks->count++] = block;
    blocks->stop_at += block.size;
    if ((*payload)->size && (*payload)->offset < blocks->stop_at)
        blocks->stop = STOP_OVER_PAYLOAD;
    else if (blocks->stop_at >
             image->end +
                 (format->extra > format->header_before ? format->extra : format->header_before))
        blocks->stop = STOP_PAST_BREAK;
    return blocks->stop == STOP_AT_ZERO;
}

void read_blocks(struct blocks *blocks, const struct image *image, const struct format *format) {
    struct extent *payloads = payloads_of(image);
    const struct extent *next = payloads;
    blocks->count = 0;
    blocks->stop_at = image->start + format->first;
    if (next->size && next->offset < blocks->stop_at)
        blocks->stop_at = next->offset;
    while (read_block(blocks, image, format, &next))
        continue;
    blocks->missed_slot = (uint32_t)next->size;
    free(payloads);
}

const struct block *block_around(const struct blocks *blocks, const struct format *format,
                                 uint64_t address) {
    address += format->header_before;
    for (size_t low = 0, high = blocks->count; low < high;) {
        const struct block *middle = &blocks->items[(low + high) / 2];
        if (address < middle->at)
            high = (size_t)(middle - blocks->items);
        else if (address >= middle->at + middle->size)
            low = (size_t)(middle - blocks->items) + 1;
        else
            return middle;
    }
    return NULL;
}
