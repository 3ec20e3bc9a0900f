/* Where the space goes, on a heap that was laid out by hand. Every block has an 8-byte tag.
 *
 *   id       0        1         2          3          4          5
 *   payload  8..28    40..64    72..172    184..200   208..216   224..724
 *
 * Block 2 is freed before block 5 makes the peak of 568 bytes, in a heap of 1,000. Rounding takes
 * 4 + 4. The gap from 64 to 184, less one tag, is a hole of 112. The end from 728 on is 272, and
 * what is left is the five tags. */
#include "driver/explain/space.h"
#include "driver/base/message.h"
#include "tests/unit/unit.h"

/* One block grows from 100 bytes to 300 and then shrinks to 50, and it moves both times. */
static void test_moves(void) {
    static const struct placement placements[] = {{8, 112}, {112, 416}, {8, 416}};
    struct trace_builder builder = trace_begin("moves", 1);
    trace_add(&builder, (struct request){'a', 0, 100, 1});
    trace_add(&builder, (struct request){'r', 0, 300, 2});
    trace_add(&builder, (struct request){'r', 0, 50, 3});
    struct trace trace = trace_end(&builder);
    struct layout layout = {&trace,
                            .run.outcome.heap_size = 416,
                            .placements = placements,
                            .alignment = 8,
                            .lowest = 8,
                            .live = allocate(trace.slot_count, sizeof(struct extent))};
    struct space space = analyse_space(&layout);
    check(space.moves == 2 && space.copied_bytes == 150,
          "space: a move copies the smaller of the two sizes");
}

int main(void) {
    test_moves();
    static const struct request requests[] = {{'a', 0, 20}, {'a', 1, 24}, {'a', 2, 100},
                                              {'a', 3, 16}, {'a', 4, 8},  {'f', 2},
                                              {'a', 5, 500}};
    static const struct placement placements[] = {{8, 256},   {40, 256}, {72, 256},  {184, 256},
                                                  {208, 256}, {0, 256},  {224, 1000}};
    struct trace_builder builder = trace_begin("by hand", 1);
    for (uint32_t i = 0; i < 7; i++)
        trace_add(&builder,
                  (struct request){requests[i].letter, requests[i].id, requests[i].size, i + 1});
    struct trace trace = trace_end(&builder);
    struct layout layout = {&trace,
                            .run.outcome.heap_size = 1000,
                            .placements = placements,
                            .alignment = 8,
                            .lowest = 8,
                            .live = allocate(trace.slot_count, sizeof(struct extent))};
    struct space space = analyse_space(&layout);
    const uint64_t *parts = space.waste.parts;
    check(parts[PART_PAYLOAD] == 568 && parts[PART_ALIGNMENT] == 8, "space: payload and alignment");
    check(parts[PART_HOLES] == 112 && space.waste.is_inferred,
          "space: a hole is inferred from the gaps");
    check(parts[PART_UNUSED_END] == 272 && parts[PART_OVERHEAD] == 40,
          "space: the end and the tags");
    check(space.growth.examined == 1 && !space.growth.found,
          "space: no gap had room for the request that grew the heap");
    check(space.frees == 1 && space.reuses == 0, "space: frees and reuses");
    return 0;
}
