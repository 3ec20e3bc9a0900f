/* The page holds what each call changed, as a string of numbers that scripts/show.js unpacks. */
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/show/show.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_CALLERS = 3, BASE = 45, RECENT = 16 };

struct packer {
    FILE *out;
    struct replay *replay;
    uint64_t last_line, last_heap_size;
    uint64_t recent[RECENT], recent_count;
    struct map writer_numbers;
    uint16_t stacks[MAX_STACKS];
    uint32_t stack_count;
};

/* A digit to a letter, the lowest first. The letters run from # to ~ without < and the backslash,
 * and one from the second half says that more follow. */
static void pack(struct packer *packer, uint64_t number) {
    for (bool has_more = true; has_more; number /= BASE) {
        has_more = number >= BASE;
        int letter = '#' + (int)(number % BASE) + (has_more ? BASE : 0);
        letter += letter >= '<';
        putc_unlocked(letter + (letter >= '\\'), packer->out);
    }
}

/* Sizes come again in tags and offsets in links, but for their low three bits. So a value is 0, or
 * which of the recent ones it is near, or else itself. */
static void pack_value(struct packer *packer, uint64_t value) {
    uint64_t age = 0;
    while (age < RECENT && packer->recent[(packer->recent_count - age) % RECENT] != value / 8)
        age++;
    pack(packer, value == 0 ? 0 : 1 + 8 * age + (age < RECENT ? value % 8 : value));
    if (value && age == RECENT)
        packer->recent[++packer->recent_count % RECENT] = value / 8;
}

static const struct piece *same_place_in(const struct pieces *pieces, const struct piece *piece) {
    for (size_t i = 0; i < pieces->count; i++)
        if (pieces->items[i].start == piece->start && pieces->items[i].kind == piece->kind)
            return &pieces->items[i];
    return NULL;
}

/* Each piece starts with 1 + its kind, or 5 + that if it is added, and a 0 ends them. One that is
 * added takes the place of the one of its kind that started there, and has that one's size if it
 * gives 0. */
static void pack_edits(struct packer *packer, const struct edits *edits) {
    for (size_t i = 0; i < edits->removed.count; i++) {
        const struct piece *piece = &edits->removed.items[i];
        if (same_place_in(&edits->added, piece))
            continue;
        pack(packer, 1 + (uint64_t)piece->kind);
        pack_value(packer, piece->start);
    }
    for (size_t i = 0; i < edits->added.count; i++) {
        const struct piece *piece = &edits->added.items[i],
                           *old = same_place_in(&edits->removed, piece);
        pack(packer, 5 + (uint64_t)piece->kind);
        pack_value(packer, piece->start);
        pack_value(packer, old && old->size == piece->size ? 0 : piece->size);
        if (piece->kind == PIECE_FREE || piece->kind == PIECE_PAYLOAD)
            pack_value(packer, piece->kind == PIECE_FREE ? piece->next : piece->id);
    }
    pack(packer, 0);
}

/* Not what was overwritten or copied, nor the empty upper half of a wide word. */
static bool is_worth_showing(const struct replay *replay, const struct event *event) {
    const struct image *image = &replay->image;
    return event->kind == EVENT_WRITE && event->address - image->start < replay->heap_size &&
           event->width <= 16 && !(event->width == 8 && event->address % 8 != 0) &&
           written(image, event->address) == event;
}

/* Counting from 1. Recursion makes thousands of stacks that differ only in callers which are not
 * shown. */
static uint32_t writer_number(struct packer *packer, uint16_t stack) {
    uint64_t key =
        hash_bytes(0, packer->replay->image.stacks[stack].pc, SHOWN_CALLERS * sizeof(uint32_t));
    if (!map_get(&packer->writer_numbers, key)) {
        packer->stacks[packer->stack_count++] = stack;
        map_put(&packer->writer_numbers, key, packer->stack_count);
    }
    return map_get(&packer->writer_numbers, key);
}

static void pack_words(struct packer *packer, size_t first_event) {
    const struct image *image = &packer->replay->image;
    for (const struct event *event = image->events + first_event;
         event < image->events + image->end_event; event++) {
        if (!is_worth_showing(packer->replay, event))
            continue;
        pack(packer, 2 * (uint64_t)writer_number(packer, event->stack) + (event->width == 8));
        pack_value(packer, event->address - image->start);
        pack_value(packer, event->value);
    }
    pack(packer, 0);
}

static void pack_call(struct packer *packer) {
    const struct replay *replay = packer->replay;
    pack(packer, replay->changes * 2 + (replay->heap_size != packer->last_heap_size));
    if (replay->heap_size != packer->last_heap_size)
        pack(packer, packer->last_heap_size = replay->heap_size);
}

static void pack_steps(struct packer *packer) {
    struct replay *replay = packer->replay;
    struct pieces all = all_pieces(replay);
    pack_call(packer);
    pack_edits(packer, &(struct edits){.added = all});
    pack_words(packer, 0);
    free(all.items);
    while (replay_step(replay)) {
        pack_call(packer);
        pack_edits(packer, &replay->edits);
        pack_words(packer, replay->image.first_event);
    }
}

/* Text in a script element ends at "</", so no "<" may stand in it. */
static const char *quote_in_script(const char *text) {
    return replaced(quote_json(text), "<", "\\u003c");
}

static void print_writers(const struct packer *packer) {
    struct locator *locator = &packer->replay->debugger.locator;
    const struct stack *stacks = packer->replay->image.stacks;
    for (uint32_t i = 0; i < packer->stack_count; i++)
        locator_expect(locator, &stacks[packer->stacks[i]]);
    for (uint32_t i = 0; i < packer->stack_count; i++) {
        struct places places = locate(locator, &stacks[packer->stacks[i]]);
        struct text text;
        text_open(&text);
        for (size_t depth = 0; depth < places.count && depth < SHOWN_CALLERS; depth++) {
            fprintf(text.stream, "%s %s\n", depth ? "called from" : "written by",
                    place_text(&places.at[depth]));
            print_source(text.stream, &places.at[depth]);
        }
        fprintf(packer->out, ",\n%s", quote_in_script(text_close(&text)));
    }
}

static void print_format(FILE *out, const struct replay *replay) {
    const struct format *shape = &replay->format;
    if (!shape->is_known || replay->source == FROM_PAYLOADS)
        return;
    fprintf(out,
            "\"format\": {\"header\": %u, \"footer\": %u, \"usedHaveFooters\": %d, \"shift\": %u, "
            "\"unit\": %u, \"extra\": %u, ",
            shape->header_before, shape->footer_before, shape->used_have_footers, shape->shift,
            shape->unit, shape->extra);
    const struct flag *flags[] = {&shape->used, &shape->previous_used};
    for (int i = 0; i < 2; i++)
        fprintf(out, "\"%s\": [%u, %d], ", i ? "previousUsed" : "used",
                flags[i]->before == shape->header_before ? flags[i]->mask : 0,
                flags[i]->is_set_when_used);
    fprintf(out, "\"links\": [%d, %d], \"linkCount\": %u, \"linkUnit\": %u, \"linkBase\": %u},\n",
            (int)shape->link_offsets[0], (int)shape->link_offsets[1], shape->link_count,
            shape->link_unit ? shape->link_unit : 1,
            shape->link_unit ? shape->link_base : 0 - (uint32_t)replay->image.start);
}

static void print_allocator(FILE *out, struct replay *replay) {
    struct packer *packer = allocate(1, sizeof *packer);
    packer->out = out;
    packer->replay = replay;
    fprintf(out, "{\"name\": %s, \"steps\": \"",
            quote_in_script(replay->debugger.trial->allocator.name));
    pack_steps(packer);
    fprintf(out, "\",\n\"hasLists\": %d, \"note\": %s, \"mishap\": %s, \"badWord\": %" PRId64 ",\n",
            has_lists(replay), quote_in_script(replay->shortfall),
            quote_in_script(is_at_mishap(replay) ? replay->mishap.message : NULL),
            (int64_t)replay->mishap.offset);
    print_format(out, replay);
    fputs("\"writers\": [null", out);
    print_writers(packer);
    fputs("]}", out);
    map_free(&packer->writer_numbers);
    free(packer);
}

static void print_requests(FILE *out, const struct replay *replay) {
    const struct trace *trace = replay->image.trace;
    struct packer *packer = allocate(1, sizeof *packer);
    packer->out = out;
    fprintf(out, "{\"trace\": %s, \"startsAtInit\": %d, \"requests\": \"",
            quote_in_script(trace->name), replay->first_op == 0);
    for (uint32_t op = replay->first_op; op < replay->end_op; op++) {
        struct request request = trace_request(trace, op);
        pack(packer, (request.line - packer->last_line) * 8 +
                         (uint64_t)(strchr("farcw", request.letter) - "farcw"));
        pack(packer, (uint32_t)(request.id + 1));
        if (request.letter != 'f')
            pack(packer, request.size);
        packer->last_line = request.line;
    }
    fputs("\",\n\"comments\": [null", out);
    for (size_t i = 0; i < replay->comments.count; i++)
        fprintf(out, ",%s", quote_in_script(replay->comments.items[i]));
    fputs("], \"changes\": [", out);
    for (int i = 0; i < CHANGE_KINDS; i++)
        fprintf(out, "%s\"%s\"", i ? ", " : "", CHANGE_NAMES[i]);
    fputs("],\n", out);
    free(packer);
}

void print_page(FILE *out, struct replay *replays, size_t count) {
    fprintf(out,
            "<!DOCTYPE html>\n<!-- " SHOW_MARK
            " -->\n%s<script id=\"data\" type=\"application/json\">\n",
            read_needed_file(home_path("scripts/show.html")));
    print_requests(out, replays);
    fputs("\"allocators\": [", out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n" : "", out);
        print_allocator(out, &replays[i]);
    }
    fputs("]}\n</script>\n<script>\n\"use strict\";\n", out);
    fputs(read_needed_file(home_path("scripts/show-data.js")), out);
    fputs(read_needed_file(home_path("scripts/show-draw.js")), out);
    fprintf(out, "%s</script>\n", read_needed_file(home_path("scripts/show.js")));
}
