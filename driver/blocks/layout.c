#include "driver/blocks/layout.h"

#include "driver/base/message.h"

#include <stdlib.h>
#include <string.h>

bool layout_open(struct layout *layout, const struct trial *trial, const struct trace *trace) {
    struct launch plan = trial_launch(trial, trace);
    plan.task.keeps_placements = true;
    plan.task.skip_payloads = true;
    plan.task.walk_after = trace->peak_op;
    *layout =
        (struct layout){.trace = trace, .run = launch(&plan), .alignment = trial->rules.alignment};
    if (run_fault(&layout->run)) {
        run_close(&layout->run);
        return false;
    }
    layout->placements = run_appendix(&layout->run);
    layout->live = allocate(trace->slot_count, sizeof *layout->live);
    layout->lowest = UINT64_MAX;
    for (uint32_t i = 0; i < trace->op_count; i++)
        if (op_size(trace->ops[i]) && layout->placements[i].offset < layout->lowest)
            layout->lowest = layout->placements[i].offset;
    return true;
}

void layout_close(struct layout *layout) {
    run_close(&layout->run);
    free(layout->live);
}

void layout_rewind(struct layout *layout) {
    memset(layout->live, 0, layout->trace->slot_count * sizeof *layout->live);
    layout->next_op = 0;
    layout->live_bytes = layout->heap_size = 0;
}

struct change layout_step(struct layout *layout) {
    op_t op = layout->trace->ops[layout->next_op];
    struct placement placement = layout->placements[layout->next_op++];
    struct extent *extent = &layout->live[op_slot(op)];
    struct change change = {*extent, *extent};
    if (op_kind(op) != OP_WRITE)
        change.after = *extent = (struct extent){placement.offset, op_size(op)};
    layout->live_bytes += change.after.size - change.before.size;
    layout->heap_size = placement.heap_size;
    return change;
}

int compare_numbers(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

struct extent *layout_snapshot(const struct layout *layout, size_t *count) {
    struct extent *extents = allocate(layout->trace->slot_count, sizeof *extents);
    *count = 0;
    for (uint32_t slot = 1; slot < layout->trace->slot_count; slot++)
        if (layout->live[slot].size)
            extents[(*count)++] = layout->live[slot];
    qsort(extents, *count, sizeof *extents, compare_numbers); /* the offset comes first */
    return extents;
}
