/* The map is a grid of a fixed size, however long the trace. A cell is one byte: the percentage of
 * its addresses that hold payload, or BEYOND_BREAK. */
#include "driver/base/outputs.h"
#include "driver/report/report.h"

#include <inttypes.h>
#include <math.h>

enum { COLUMNS = 480, ROWS = 240, BEYOND_BREAK = 255 };

/* A block may cover many rows. Noting only where its cover starts and stops makes an op O(1). */
struct cover {
    double row_size;
    double steps[ROWS + 2]; /* how much fuller each row is than the one below */
};

static void add_edge(struct cover *cover, uint64_t offset, double sign) {
    double position = fmin((double)offset / cover->row_size, ROWS), row = floor(position);
    cover->steps[(size_t)row] += sign * (row + 1 - position);
    cover->steps[(size_t)row + 1] += sign * (position - row);
}

static void add_extent(struct cover *cover, struct extent extent, double sign) {
    if (extent.size == 0)
        return;
    add_edge(cover, extent.offset, sign);
    add_edge(cover, extent.offset + extent.size, -sign);
}

static void shade_column(unsigned char *column, const struct cover *cover, uint64_t heap_size) {
    double fullness = 0;
    for (size_t row = 0; row < ROWS; row++) {
        fullness += cover->steps[row];
        bool is_beyond = (double)row * cover->row_size >= (double)heap_size;
        column[row * COLUMNS] =
            is_beyond ? BEYOND_BREAK : (unsigned char)lround(100 * fmin(1, fmax(0, fullness)));
    }
}

const char *write_heap_map(const struct report *report, const char *stem, struct layout *layout) {
    uint64_t ops = layout->trace->op_count, heap_size = layout->run.outcome.heap_size;
    struct cover cover = {.row_size = fmax(1, (double)heap_size) / ROWS};
    static unsigned char grid[ROWS * COLUMNS];
    layout_rewind(layout);
    for (uint64_t column = 0; column < COLUMNS; column++) {
        while (layout->next_op <= (2 * column + 1) * ops / (2 * (uint64_t)COLUMNS)) {
            struct change change = layout_step(layout);
            add_extent(&cover, change.before, -1);
            add_extent(&cover, change.after, 1);
        }
        shade_column(grid + column, &cover, layout->heap_size);
    }
    write_in_folder(report->folder, format("data/%s.bin", stem), grid, sizeof grid);
    return format("columns = %d; rows = %d; ops = %" PRIu64 "; heap = %" PRIu64 ".", COLUMNS, ROWS,
                  ops, heap_size);
}
