/* Each piece of advice states what was seen before it says what might help. */
#include "driver/explain/space.h"
#include "driver/trace/write.h"

#include <inttypes.h>

static const double WORTH_SAYING = 0.03; /* of the heap */

static bool weighs(const struct space *space, uint64_t bytes) {
    return (double)bytes >= WORTH_SAYING * (double)space->waste.heap_size;
}

static uint64_t idle_bytes(const struct space *space) {
    return space->waste.parts[PART_HOLES] + space->waste.parts[PART_UNUSED_END];
}

static const char *about_growth(const struct space *space, const struct trace *trace) {
    const struct needless_growth *growth = &space->growth;
    if (!growth->found || !weighs(space, idle_bytes(space)))
        return NULL;
    struct request request = trace_request(trace, growth->op);
    const char *cause =
        space->reuses == 0 && space->frees > 0
            ? "No freed block was ever reused: does mm_malloc search the free blocks, and split or "
              "merge them to fit?"
            : "Are free neighbours merged (coalesced), and does the search see every free block?";
    return format("the heap grew at line %u (%s) although a gap of %s was free at heap+0x%" PRIx64
                  ". There was such a gap at %u of the %s examined. %s",
                  request.line, request_text(request), human_bytes(growth->gap.size),
                  growth->gap.offset, growth->found, counted(growth->examined, "growth"), cause);
}

static bool moves_cost_space(const struct space *space) {
    return space->grown_for_moves > space->waste.heap_size / 3 && weighs(space, idle_bytes(space));
}

static const char *about_realloc(const struct space *space) {
    bool costs_time =
        space->moves * 4 >= space->reallocs && space->copied_bytes > space->waste.heap_size;
    if (!costs_time && !moves_cost_space(space))
        return NULL;
    return format("realloc moved %s and copied %s, in %s; the moves made the heap grow by %s. It "
                  "can often stay "
                  "in place, by taking in a free neighbour or by growing the heap when its block "
                  "is the last.",
                  counted(space->moves, "time"), human_bytes(space->copied_bytes),
                  counted(space->reallocs, "call"), human_bytes(space->grown_for_moves));
}

static const char *about_size(const struct space *space) {
    const struct costly_size *costly = &space->costly;
    uint64_t lost = costly->count * (costly->occupies - costly->size);
    if (!costly->count || !weighs(space, lost))
        return NULL;
    return format(
        "a request of %s occupies %" PRIu64
        ", and %s of them are live at the peak, which loses %s. "
        "Smaller tags or a smaller least block would win back what alignment does not take.",
        counted(costly->size, "byte"), costly->occupies, with_commas(costly->count),
        human_bytes(lost));
}

static const char *about_holes(const struct space *space) {
    uint64_t holes = space->waste.parts[PART_HOLES];
    if (space->growth.found || !weighs(space, holes))
        return NULL;
    return format("%s lie in holes at the peak, and at the %s examined none was large enough for "
                  "the request. "
                  "A closer fit, or keeping small and large blocks apart, leaves holes that merge.",
                  human_bytes(holes), counted(space->growth.examined, "growth"));
}

static const char *about_end(const struct space *space, const struct trace *trace) {
    const struct waste *waste = &space->waste;
    uint64_t later = waste->heap_size - waste->heap_at_peak;
    if (weighs(space, later))
        return format("the heap grew by %s after the payload had peaked at line %u: what was freed "
                      "did not serve "
                      "the later requests.",
                      human_bytes(later), trace->origins[trace->peak_op].line);
    if (weighs(space, waste->parts[PART_UNUSED_END]) && !moves_cost_space(space))
        return format("the last %s of the heap hold nothing at the peak. Growing by only what is "
                      "missing keeps "
                      "the end short.",
                      human_bytes(waste->parts[PART_UNUSED_END]));
    return NULL;
}

struct strings advise(const struct space *space, const struct trace *trace) {
    const char *all[] = {about_growth(space, trace), about_realloc(space), about_holes(space),
                         about_size(space), about_end(space, trace)};
    struct strings advice = {0};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (all[i])
            add_string(&advice, all[i]);
    return advice;
}
