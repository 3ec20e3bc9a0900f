/* The one reader for every course's trace format. docs/traces.md describes them. */
#include "driver/base/message.h"
#include "driver/base/text.h"
#include "driver/trace/lines.h"
#include "driver/trace/mtrace.h"
#include "driver/trace/trace.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_WEIGHT = 3, SHOWN_WORD = 24, END_OF_FILE_MARK = 0x1a };

struct reader {
    struct lines lines;
    struct trace_builder builder;
    const char *at; /* in the current line */

    uint64_t header[HEADER_LINES];
    unsigned header_count;

    bool size_may_repeat; /* CMU's 2012 driver lets it, and one of its traces counts on that */
    uint64_t last_size;
    uint32_t repeats, first_repeat;
};

/* ---- Words ---- */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static size_t blank_length(const char *at) {
    if (*at == ' ' || *at == '\t' || *at == '\f' || *at == END_OF_FILE_MARK)
        return 1;
    return at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0; /* a no-break space, as pasted from a page */
}

static bool ends_word(const char *at) {
    return *at == '\0' || *at == '#' || blank_length(at);
}

/* Skips blanks, and returns whether another word follows on this line. */
static bool has_word(struct reader *reader) {
    for (size_t length; (length = blank_length(reader->at));)
        reader->at += length;
    return !ends_word(reader->at);
}

static const char *current_word(const struct reader *reader) {
    int length = 0;
    while (length < SHOWN_WORD && !ends_word(reader->at + length))
        length++;
    return format("%.*s", length, reader->at);
}

_Noreturn static void reject(const struct reader *reader, const char *problem) {
    fatal("%s: line %u%s", reader->lines.path, reader->lines.number, problem);
}

static uint64_t read_number(struct reader *reader, const char *what, uint64_t most) {
    if (!has_word(reader))
        reject(reader, format(" has no %s", what));
    const char *at = reader->at + (*reader->at == '+');
    if (*at == '-' && is_digit(at[1]))
        reject(reader, format(", the %s is negative", what));
    uint64_t value = 0;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(value, 10U, &value) ||
            __builtin_add_overflow(value, (unsigned)(*at - '0'), &value) || value > most)
            reject(reader, format(", the %s is too large", what));
    if (!ends_word(at) || !is_digit(at[-1]))
        reject(reader, format(", the %s '%s' is not a whole number", what, current_word(reader)));
    reader->at = at;
    return value;
}

/* ---- The header ---- */

static void read_header_line(struct reader *reader) {
    while (has_word(reader)) {
        if (reader->header_count == HEADER_LINES)
            reject(reader, " has a fifth number before the first request; a header has four");
        reader->header[reader->header_count++] = read_number(reader, "header field", UINT64_MAX);
    }
}

static void apply_cmu_header(struct reader *reader) {
    uint64_t weight = reader->header[0];
    reader->builder.trace.scores_space = weight == 1 || weight == 2;
    reader->builder.trace.scores_speed = weight == 1 || weight == 3;
    reader->builder.leniency = UNKNOWN_IS_NULL;
    reader->size_may_repeat = reader->header[3] <= 1;
}

static void apply_header(struct reader *reader) {
    if (reader->header_count % 2 == 1)
        reject(reader, format(" follows a header of %s; a header has four, two or none",
                              counted(reader->header_count, "number")));
    if (reader->header_count == HEADER_LINES && reader->header[0] <= MAX_WEIGHT)
        apply_cmu_header(reader);
    else if (reader->header_count == HEADER_LINES)
        reader->builder.trace.multiplicity = reader->header[3];
    else if (reader->header_count == 0)
        reader->builder.leniency =
            ends_with(reader->lines.path, ".script") ? DEAD_IS_NULL : UNKNOWN_IS_NULL;
}

static void note_oddities(const struct reader *reader) {
    const struct trace *trace = &reader->builder.trace;
    uint64_t promised = reader->header[reader->header_count == HEADER_LINES ? 2 : 1];
    if (reader->header_count && promised != trace->op_count)
        note("%s: the header says %" PRIu64 " requests and the body has %u; %s", trace->path,
             promised, trace->op_count,
             promised > trace->op_count ? "the file may be cut short" : "all are run");
    if (reader->builder.first_unknown && !reader->header_count &&
        reader->builder.leniency != DEAD_IS_NULL)
        note("%s: line %u uses an id that no line has allocated, which is taken for NULL",
             trace->path, reader->builder.first_unknown);
    if (reader->repeats)
        note("%s: %s with no size, from line %u on; the previous size repeats, as in CMU's driver",
             trace->path, counted(reader->repeats, "line"), reader->first_repeat);
}

/* ---- Requests ---- */

static char read_letter(struct reader *reader) {
    char letter = (char)(*reader->at | 0x20); /* in lower case */
    if (!strchr("arfcw", letter) || !ends_word(reader->at + 1))
        reject(reader, format(", unknown request %s", current_word(reader)));
    reader->at++;
    return letter;
}

static uint32_t read_id(struct reader *reader) {
    if (has_word(reader) && reader->at[0] == '-' && reader->at[1] == '1' &&
        ends_word(reader->at + 2)) {
        reader->at += 2;
        return NULL_ID;
    }
    return (uint32_t)read_number(reader, "id", NULL_ID - 1);
}

static uint64_t read_size(struct reader *reader) {
    if (has_word(reader) || !reader->size_may_repeat || reader->last_size == 0)
        return reader->last_size = read_number(reader, "size", UINT64_MAX);
    if (reader->repeats++ == 0)
        reader->first_repeat = reader->lines.number;
    return reader->last_size;
}

static void read_request(struct reader *reader) {
    struct request request = {.letter = read_letter(reader), .line = reader->lines.number};
    if (reader->builder.trace.op_count == 0)
        apply_header(reader);
    request.id = read_id(reader);
    request.size = request.letter == 'f' ? 0 : read_size(reader);
    if (has_word(reader))
        reject(reader, format(" has '%s' after the request; a comment starts with #",
                              current_word(reader)));
    trace_add(&reader->builder, request);
}

struct trace trace_read(const char *path, double scale) {
    struct reader reader = {.lines = lines_open(path), .builder = trace_begin(path, scale)};
    while ((reader.at = lines_next(&reader.lines))) {
        bool before_body = reader.builder.trace.op_count == 0;
        if (!has_word(&reader))
            continue;
        if (before_body && is_digit(*reader.at))
            read_header_line(&reader);
        else if (before_body && is_mtrace_line(reader.at))
            read_mtrace(&reader.lines, reader.at, &reader.builder);
        else
            read_request(&reader);
    }
    if (reader.builder.trace.op_count == 0)
        fatal("%s: no requests", path);
    note_oddities(&reader);
    lines_close(&reader.lines);
    return trace_end(&reader.builder);
}
