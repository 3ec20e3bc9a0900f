/* A row for each request and allocator. The colours are Okabe and Ito's, as on the page. */
#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/show/show.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 960,
    MARGIN = 12,
    ROW = 68,
    STRIP = 34,
    TOP = 30,
    LEAST_WIDTH = 44,
    FEW_BLOCKS = 16,
    LETTER = 7
};
static const char *const FILLS[] = {"#f4f4f4", "#56b4e9", "#f0e442", "#0072b2"};

struct scale {
    double least, per_byte; /* the width of a block */
};

static void print_label(FILE *out, double x, double width, int y, const char *text) {
    if (width > LETTER * (double)strlen(text))
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", x + width / 2,
                y, text);
}

static void print_block(FILE *out, const struct replay *replay, const struct piece *piece, double x,
                        double width, int y) {
    bool is_nested = is_inner(replay, piece), is_bad = holds_bad_word(replay, piece);
    fprintf(out,
            "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\" stroke=\"%s\" "
            "stroke-width=\"%s\"/>\n",
            x, y + (is_nested ? STRIP - 14 : 0), width, is_nested ? 14 : STRIP,
            FILLS[piece->kind == PIECE_PAYLOAD && !is_nested ? PIECE_USED : piece->kind],
            is_bad ? "#d55e00" : "#333",
            is_bad      ? "4"
            : width > 4 ? "0.7"
                        : "0");
    if (is_nested)
        return;
    print_label(out, x, width, y + 14,
                piece->id != NULL_ID        ? format("id %u", piece->id)
                : piece->kind == PIECE_FREE ? "free"
                                            : "used");
    if (piece->id != NULL_ID || piece->kind == PIECE_FREE)
        print_label(out, x, width, y + 28, format("%" PRIu64, piece->size));
}

/* Where blocks are few, each gets room for its label, and the rest of the width is shared by size.
 */
static void print_strip(FILE *out, const struct replay *replay, uint64_t full_size, int y) {
    struct pieces heap = view_heap(replay);
    size_t blocks = 0;
    bool is_cramped = false;
    for (size_t i = 0; i < heap.count; i++) {
        blocks += heap.items[i].kind <= PIECE_USED;
        is_cramped |= heap.items[i].kind <= PIECE_USED &&
                      heap.items[i].size * WIDTH < full_size * LEAST_WIDTH;
    }
    struct scale scale = {is_cramped && blocks <= FEW_BLOCKS ? LEAST_WIDTH : 0};
    scale.per_byte = (WIDTH - 2 * MARGIN - scale.least * (double)blocks) / (double)full_size;
    double shift = MARGIN, outer_x = MARGIN, stretch = scale.per_byte;
    uint64_t outer_start = 0;
    for (const struct piece *piece = heap.items; piece < heap.items + heap.count; piece++) {
        if (piece->kind <= PIECE_USED) {
            outer_start = piece->start;
            outer_x = shift + scale.per_byte * (double)piece->start;
            stretch = scale.per_byte + scale.least / (double)piece->size;
            shift += scale.least;
        }
        print_block(out, replay, piece, outer_x + stretch * (double)(piece->start - outer_start),
                    stretch * (double)piece->size, y);
    }
    free(heap.items);
}

static void print_row(FILE *out, const struct replay *replay, uint64_t full_size, int y) {
    const char *changes = step_changes(replay),
               *comment = is_at_mishap(replay) ? replay->mishap.message : step_comment(replay);
    fprintf(out,
            "<text x=\"%d\" y=\"%d\"><tspan font-weight=\"bold\">%s, %s</tspan>%s<tspan dx=\"12\" "
            "fill=\"#555\">%s</tspan></text>\n",
            MARGIN, y + 16, quote_html(replay->debugger.trial->allocator.name), step_title(replay),
            *changes ? format(" (%s)", changes) : "", quote_html(comment));
    print_strip(out, replay, full_size, y + 22);
}

void print_still(FILE *out, struct replay *replays, size_t count) {
    uint64_t full_size = 1;
    for (size_t i = 0; i < count; i++)
        full_size = replays[i].image.run.outcome.heap_size > full_size
                        ? replays[i].image.run.outcome.heap_size
                        : full_size;
    struct text rows;
    text_open(&rows);
    int y = TOP;
    for (int before = 0; y > before;) {
        before = y;
        for (struct replay *replay = replays; replay < replays + count; replay++) {
            if ((before == TOP && is_at_mishap(replay)) || replay_step(replay)) {
                print_row(rows.stream, replay, full_size, y);
                y += ROW;
            }
        }
    }
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" font-family=\"sans-serif\" font-size=\"12\">\n"
            "<!-- " SHOW_MARK " -->\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<text x=\"%d\" y=\"20\" fill=\"#555\">%s. Sizes are in bytes, and small blocks may be "
            "drawn wider than they are. %s</text>\n%s</svg>\n",
            WIDTH, y, WIDTH, y, MARGIN, quote_html(replays->image.trace->name),
            replays->shortfall ? replays->shortfall : "", text_close(&rows));
}
