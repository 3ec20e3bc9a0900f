#include "driver/explain/cost.h"

#include "driver/base/message.h"
#include "driver/blocks/layout.h"

#include <stdlib.h>

enum { OBJECTS = 1000 };

struct gauge {
    const struct trial *trial;
    uint64_t cost[STEPPED_SIZES + 1];
    bool failed;
};

/* The median ignores the jumps from one slab or chunk to the next. */
static uint64_t median_distance(struct layout *layout) {
    uint64_t distances[OBJECTS - 1];
    size_t count;
    while (layout->next_op < OBJECTS)
        layout_step(layout);
    struct extent *extents = layout_snapshot(layout, &count);
    for (size_t i = 0; i < OBJECTS - 1; i++)
        distances[i] = extents[i + 1].offset - extents[i].offset;
    free(extents);
    qsort(distances, OBJECTS - 1, sizeof *distances, compare_numbers);
    return distances[OBJECTS / 2];
}

static uint64_t measure(struct gauge *gauge, uint32_t size) {
    struct trace_builder builder = trace_begin("equal requests", 1);
    for (uint32_t id = 0; id < OBJECTS; id++)
        trace_add(&builder, (struct request){'a', id, size, id + 1});
    struct trace trace = trace_end(&builder);
    struct layout layout;
    uint64_t cost = 0;
    gauge->failed = gauge->failed || !layout_open(&layout, gauge->trial, &trace);
    if (!gauge->failed) {
        cost = median_distance(&layout);
        layout_close(&layout);
    }
    trace_free(&trace);
    return cost;
}

/* Sizes between two that cost the same cost that too, so only the steps have to be found. */
static void fill_between(struct gauge *gauge, uint32_t low, uint32_t high) {
    uint32_t middle = (low + high) / 2;
    if (middle == low)
        return;
    gauge->cost[middle] =
        gauge->cost[low] == gauge->cost[high] ? gauge->cost[low] : measure(gauge, middle);
    fill_between(gauge, low, middle);
    fill_between(gauge, middle, high);
}

struct costs measure_costs(const struct trial *trial) {
    static const uint32_t larger[] = {512, 1000, 1024, 4096};
    struct gauge gauge = {trial, .failed = trial->allocator.unusable.kind != FAULT_NONE};
    struct costs costs = {.count = 0};
    show_progress("measuring what requests cost in %s", trial->allocator.name);
    gauge.cost[1] = measure(&gauge, 1);
    gauge.cost[STEPPED_SIZES] = measure(&gauge, STEPPED_SIZES);
    fill_between(&gauge, 1, STEPPED_SIZES);
    for (uint32_t size = 1; size <= STEPPED_SIZES; size++) {
        if (size == 1 || gauge.cost[size] != gauge.cost[size - 1])
            costs.steps[costs.count++] = (struct cost_step){size, size, gauge.cost[size]};
        costs.steps[costs.count - 1].last = size;
    }
    for (size_t i = 0; i < sizeof larger / sizeof *larger; i++)
        costs.steps[costs.count++] =
            (struct cost_step){larger[i], larger[i], measure(&gauge, larger[i])};
    costs.count = gauge.failed ? 0 : costs.count;
    return costs;
}
