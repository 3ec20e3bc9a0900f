#include "driver/trace/fit.h"

#include "driver/base/message.h"

#include <stdlib.h>

/* A small heap is soon in pieces, and a correct allocator may then return NULL. So only a small
 * share of it is live at once, in blocks that are smaller still. */
enum { LIVE_SHARE = 4, REQUEST_SHARE = 32, ASSUMED_OVERHEAD = 32 };

static bool fits(const struct trace *trace, struct room room) {
    for (uint32_t i = 0; room.size_step && i < trace->op_count; i++)
        if (op_size(trace->ops[i]) % room.size_step != 0)
            return false;
    uint64_t need = trace->peak_at_16 + ASSUMED_OVERHEAD * (uint64_t)trace->slot_count;
    return (!room.heap_size || 2 * need <= room.heap_size) &&
           (!room.largest_request || trace->largest_request <= room.largest_request);
}

static uint64_t size_within(uint64_t size, struct room room) {
    uint64_t step = room.size_step ? room.size_step : 1,
             most = room.largest_request ? room.largest_request : UINT64_MAX;
    if (room.heap_size && room.heap_size / REQUEST_SHARE < most)
        most = room.heap_size / REQUEST_SHARE;
    size = size > most ? 1 + (size - 1) % most : size;
    return (size + step - 1) / step * step;
}

/* A block that finds no room is left out, with every request on it. */
static struct trace fit(const struct trace *trace, struct room room) {
    struct trace_builder builder = trace_begin(trace->path, 1);
    builder.leniency = DEAD_IS_NULL;
    uint64_t *costs = allocate(trace->slot_count, sizeof *costs), live = 0;
    for (uint32_t i = 0; i < trace->op_count; i++) {
        struct request request = trace_request(trace, i);
        uint64_t *cost = &costs[op_slot(trace->ops[i])];
        bool is_new = request.letter == 'a' || request.letter == 'c' ||
                      op_kind(trace->ops[i]) == OP_REALLOC_NULL;
        request.size = size_within(request.size, room);
        uint64_t wanted = request.letter == 'f'   ? 0
                          : request.letter == 'w' ? *cost
                                                  : request.size + ASSUMED_OVERHEAD;
        if ((!is_new && !*cost) ||
            (room.heap_size && wanted > *cost && live + wanted > room.heap_size / LIVE_SHARE))
            continue;
        live += wanted - *cost;
        *cost = wanted;
        trace_add(&builder, request);
    }
    free(costs);
    struct trace smaller = trace_end(&builder);
    smaller.name = trace->name;
    smaller.scores_space = trace->scores_space;
    smaller.scores_speed = trace->scores_speed;
    return smaller.op_count ? smaller : *trace;
}

struct suite fitted(struct suite suite, struct room room) {
    struct trace *traces = allocate(suite.count, sizeof *traces);
    for (size_t i = 0; i < suite.count; i++) {
        bool is_fine = fits(&suite.traces[i], room);
        traces[i] = is_fine ? suite.traces[i] : fit(&suite.traces[i], room);
        suite.fitted_count += !is_fine;
    }
    suite.traces = traces;
    suite.capacity = suite.count;
    return suite;
}
