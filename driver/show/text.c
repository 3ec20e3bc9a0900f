#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/output/output.h"
#include "driver/show/show.h"
#include "driver/trace/write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 80, SMALL_HEAP = 16, SHOWN_CHANGES = 12, SHOWN_LISTS = 10 };

static const char *const KIND_NAMES[] = {"free", "used", "spare", "payload"};

static void print_wrapped(FILE *out, int indent, const char *text) {
    for (size_t room = (size_t)(COLUMNS - indent); *text; text += strspn(text, " ")) {
        size_t length = strlen(text) <= room ? strlen(text) : room;
        while (text[length] && text[length] != ' ' && length > room / 2)
            length--;
        fprintf(out, "%*s%.*s\n", indent, "", (int)length, text);
        text += length;
    }
}

/* A block whose link alone has changed is the same block to a reader. */
static bool is_changed(const struct replay *replay, const struct piece *piece) {
    int balance = 0;
    const struct pieces *lists[] = {&replay->edits.added, &replay->edits.removed};
    for (int side = 0; side < 2; side++) {
        for (const struct piece *edit = lists[side]->items;
             edit < lists[side]->items + lists[side]->count; edit++) {
            if (edit->start == piece->start && edit->size == piece->size &&
                edit->kind == piece->kind)
                balance += side ? -1 : 1;
            else if (!side && edit->kind == PIECE_PAYLOAD && edit->id == piece->id)
                return true;
        }
    }
    return balance > 0;
}

static void print_piece(FILE *out, const struct replay *replay, const struct piece *piece,
                        bool changed) {
    const char *line =
        format("  %c %10s %11s  %s%s%s%s", changed ? '*' : ' ', format("0x%" PRIx64, piece->start),
               with_commas(piece->size), is_inner(replay, piece) ? "  " : "",
               KIND_NAMES[piece->kind], piece->id == NULL_ID ? "" : format("  id %u", piece->id),
               holds_bad_word(replay, piece)
                   ? format("  <- the bad word is at 0x%" PRIx64, replay->mishap.offset)
                   : "");
    fprintf(out, "%s\n", changed ? coloured(out, COLOUR_STRONG, line) : line);
}

/* Of a large heap, only what has changed and its neighbours. */
static void print_pieces(FILE *out, const struct replay *replay, const struct pieces *heap) {
    bool *is_notable = allocate(heap->count + 2, sizeof *is_notable); /* with a margin of one */
    for (size_t i = 0, count = 0; i < heap->count && count < SHOWN_CHANGES; i++)
        count += is_notable[i + 1] =
            is_changed(replay, &heap->items[i]) || holds_bad_word(replay, &heap->items[i]);
    size_t skipped = 0;
    for (size_t i = 0; i <= heap->count; i++) {
        if (i < heap->count && heap->count > SMALL_HEAP && !is_notable[i] && !is_notable[i + 1] &&
            !is_notable[i + 2]) {
            skipped++;
            continue;
        }
        if (skipped)
            fprintf(out, "%14s  %s more\n", "...", with_commas(skipped));
        skipped = 0;
        if (i < heap->count)
            print_piece(out, replay, &heap->items[i], is_changed(replay, &heap->items[i]));
    }
    free(is_notable);
}

static void print_step(FILE *out, const struct replay *replay) {
    const char *changes = step_changes(replay);
    fprintf(out, "\n%s  (%s%s%s)\n", coloured(out, COLOUR_STRONG, step_title(replay)),
            replay->heap_size ? format("heap of %s", counted(replay->heap_size, "byte"))
                              : "nothing from sbrk",
            *changes ? "; " : "", changes);
    print_wrapped(out, 2, step_comment(replay));
    struct pieces heap = view_heap(replay);
    print_pieces(out, replay, &heap);
    struct strings lists = view_lists(replay, &heap);
    for (size_t i = 0; i < lists.count && i < SHOWN_LISTS; i++)
        print_wrapped(out, 4, lists.items[i]);
    if (lists.count > SHOWN_LISTS)
        fprintf(out, "    and %s\n", counted(lists.count - SHOWN_LISTS, "more list"));
    if (is_at_mishap(replay))
        print_wrapped(out, 0, replay->mishap.message);
    free(heap.items);
}

void print_steps(FILE *out, struct replay *replays, size_t count) {
    for (struct replay *replay = replays; replay < replays + count; replay++) {
        fputs(replay > replays ? "\n" : "", out);
        print_wrapped(out, 0,
                      printable(format("%s on %s", replay->debugger.trial->allocator.name,
                                       replay->image.trace->name)));
        fprintf(out, "Each row has an offset, a size%s, and a state. A * marks what changed.\n",
                replay->source == FROM_PAYLOADS ? "" : " with tags");
        if (replay->image.op == NO_OP || is_at_mishap(replay))
            print_step(out, replay);
        while (replay_step(replay))
            print_step(out, replay);
        if (replay->shortfall) {
            fputc('\n', out);
            print_wrapped(out, 0, replay->shortfall);
        }
    }
}

const char *steps_as_json(struct replay *replay) {
    struct text text;
    FILE *out = text_open(&text);
    for (const char *comma = ""; replay_step(replay); comma = ",") {
        struct request request = trace_request(replay->image.trace, (uint32_t)replay->image.op);
        fprintf(out, "%s\n   {\"trace_line\": %u, \"request\": %s, \"blocks\": [", comma,
                request.line, quote_json(request_text(request)));
        struct pieces heap = view_heap(replay);
        const char *separator = "";
        for (const struct piece *piece = heap.items; piece < heap.items + heap.count; piece++) {
            if (is_inner(replay, piece))
                continue;
            fprintf(
                out, "%s{\"offset\": %" PRIu64 ", \"size\": %" PRIu64 ", \"used\": %s, \"id\": ",
                separator, piece->start, piece->size, piece->kind == PIECE_FREE ? "false" : "true");
            fprintf(out, piece->id == NULL_ID ? "null}" : "%u}", piece->id);
            separator = ", ";
        }
        fputs("]}", out);
        free(heap.items);
    }
    return text_close(&text);
}
