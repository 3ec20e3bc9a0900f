#include "driver/explain/space.h"

#include "driver/base/message.h"

#include <stdlib.h>

enum {
    SMALLEST_HOLE = 32, /* a narrower gap is taken for padding: it could hardly be a free block */
    WIDEST_TAGS = 32,   /* the most that a block is assumed to spend on tags */
    GROWTHS_EXAMINED = 16,
};

const char *const PART_NAMES[PARTS] = {"payload", "alignment", "other overhead", "holes",
                                       "unused end"};

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t less(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static uint64_t aligned_end(const struct extent *extent, unsigned alignment) {
    return extent->offset + (extent->size + alignment - 1) / alignment * alignment;
}

/* ---- At the peak ---- */

struct snapshot {
    struct extent *extents;
    size_t count;
    unsigned alignment;
};

static uint64_t gap_after(const struct snapshot *heap, size_t i) {
    return less(heap->extents[i + 1].offset, aligned_end(&heap->extents[i], heap->alignment));
}

/* Most blocks have a live neighbour, so the usual gap is what a block spends on tags. */
static uint64_t usual_gap(const struct snapshot *heap) {
    size_t counts[WIDEST_TAGS + 1] = {0}, usual = 0;
    for (size_t i = 0; i + 1 < heap->count; i++)
        if (gap_after(heap, i) <= WIDEST_TAGS)
            counts[gap_after(heap, i)]++;
    for (size_t gap = 0; gap <= WIDEST_TAGS; gap++)
        usual = counts[gap] > counts[usual] ? gap : usual;
    return usual;
}

static uint64_t infer_holes(const struct snapshot *heap, uint64_t lowest) {
    uint64_t tags = usual_gap(heap), first = heap->count ? heap->extents[0].offset : 0;
    uint64_t holes = less(first, lowest);
    for (size_t i = 0; i + 1 < heap->count; i++)
        if (gap_after(heap, i) >= tags + SMALLEST_HOLE)
            holes += gap_after(heap, i) - tags;
    return holes;
}

static struct waste divide_heap(const struct layout *layout, const struct snapshot *heap) {
    const struct walk_totals *walk = &layout->run.outcome.walk;
    struct waste waste = {.heap_size = layout->run.outcome.heap_size,
                          .heap_at_peak = layout->heap_size,
                          .is_inferred = !walk->done};
    uint64_t rounded = 0,
             last_end =
                 heap->count ? aligned_end(&heap->extents[heap->count - 1], heap->alignment) : 0;
    for (size_t i = 0; i < heap->count; i++)
        rounded += aligned_end(&heap->extents[i], heap->alignment) - heap->extents[i].offset;
    uint64_t wanted[PARTS] = {
        [PART_PAYLOAD] = layout->live_bytes,
        [PART_ALIGNMENT] = rounded - layout->live_bytes,
        [PART_HOLES] = walk->done ? walk->free_bytes : infer_holes(heap, layout->lowest),
        [PART_UNUSED_END] = less(waste.heap_size, walk->done ? walk->end : last_end),
    };
    uint64_t rest = waste.heap_size;
    for (int part = 0; part < PARTS; part++)
        rest -= waste.parts[part] = smaller(wanted[part], rest);
    waste.parts[PART_OVERHEAD] = rest;
    return waste;
}

/* What a size occupies is the median distance from such a payload to the next. */
static struct costly_size costliest_size(const struct snapshot *heap) {
    enum { FEWEST_BLOCKS = 8, DISTANCE_BITS = 32 };
    uint64_t *keys = allocate(heap->count, sizeof *keys); /* the size, then the distance */
    size_t count = 0;
    for (const struct extent *at = heap->extents; at + 1 < heap->extents + heap->count; at++)
        if (at->size <= UINT32_MAX)
            keys[count++] =
                at->size << DISTANCE_BITS | smaller(at[1].offset - at->offset, UINT32_MAX);
    qsort(keys, count, sizeof *keys, compare_numbers);
    struct costly_size worst = {0, 0, 0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t size = keys[first] >> DISTANCE_BITS;
        while (end < count && keys[end] >> DISTANCE_BITS == size)
            end++;
        struct costly_size this = {size, (uint32_t)keys[first + (end - first) / 2], end - first};
        bool is_hole =
            this.occupies > 2 * size + 2 * (uint64_t)WIDEST_TAGS; /* more than any rounding */
        if (this.count >= FEWEST_BLOCKS && !is_hole &&
            this.count * (this.occupies - size) > worst.count * (worst.occupies - worst.size))
            worst = this;
    }
    free(keys);
    return worst;
}

static void examine_peak(struct space *space, const struct layout *layout) {
    struct snapshot heap = {.alignment = layout->alignment};
    heap.extents = layout_snapshot(layout, &heap.count);
    space->waste = divide_heap(layout, &heap);
    space->costly = costliest_size(&heap);
    free(heap.extents);
}

/* ---- Over time ---- */

static struct extent largest_gap(const struct layout *layout) {
    size_t count;
    struct extent *extents = layout_snapshot(layout, &count), largest = {0, 0};
    for (size_t i = 0; i <= count; i++) {
        uint64_t start = i ? aligned_end(&extents[i - 1], layout->alignment) : layout->lowest;
        uint64_t size = less(i < count ? extents[i].offset : layout->heap_size, start);
        if (size > largest.size)
            largest = (struct extent){start, size};
    }
    free(extents);
    return largest;
}

/* Called before an op that makes the heap grow. */
static void examine_growth(struct needless_growth *growth, const struct layout *layout) {
    struct extent gap = largest_gap(layout);
    growth->examined++;
    if (gap.size < op_size(layout->trace->ops[layout->next_op]) + WIDEST_TAGS)
        return;
    growth->found++;
    if (gap.size > growth->gap.size) {
        growth->gap = gap;
        growth->op = layout->next_op;
    }
}

static void count_change(struct space *space, op_t op, struct change change,
                         uint64_t *highest_end) {
    bool is_resize = op_kind(op) == OP_REALLOC && change.before.size && change.after.size;
    bool has_moved =
        change.after.size && (!change.before.size || change.after.offset != change.before.offset);
    space->frees += op_kind(op) == OP_FREE;
    space->reallocs += is_resize;
    space->moves += is_resize && has_moved;
    space->copied_bytes +=
        is_resize && has_moved ? smaller(change.before.size, change.after.size) : 0;
    space->reuses += has_moved && change.after.offset < *highest_end;
    if (change.after.size && change.after.offset + change.after.size > *highest_end)
        *highest_end = change.after.offset + change.after.size;
}

struct space analyse_space(struct layout *layout) {
    const struct trace *trace = layout->trace;
    struct space space = {0};
    uint64_t highest_end = 0, next_look = 0,
             stride = layout->run.outcome.heap_size / GROWTHS_EXAMINED;
    for (layout_rewind(layout); layout->next_op < trace->op_count;) {
        uint32_t index = layout->next_op;
        uint64_t heap_after = layout->placements[index].heap_size;
        /* A look costs a sort, so they are spread evenly over the growth of the heap. */
        if (index > 0 && heap_after > layout->heap_size && heap_after > next_look) {
            examine_growth(&space.growth, layout);
            next_look = heap_after + stride;
        }
        uint64_t moves = space.moves, growth = less(heap_after, layout->heap_size);
        count_change(&space, trace->ops[index], layout_step(layout), &highest_end);
        space.grown_for_moves += space.moves > moves ? growth : 0;
        if (index == trace->peak_op)
            examine_peak(&space, layout);
    }
    return space;
}
