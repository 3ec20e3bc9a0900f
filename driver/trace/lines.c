#include "driver/trace/lines.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 16 };

/* Keeps what is unread and adds a chunk to it. Returns false at the end of the file. */
static bool refill(struct lines *lines) {
    size_t kept = (size_t)(lines->end - lines->at);
    char *fresh = (char *)memmove(lines->buffer, lines->at, kept) + kept;
    size_t length = fread(fresh, 1, CHUNK, lines->file);
    if (ferror(lines->file))
        fatal("cannot read %s: %s", lines->path, strerror(errno));
    lines->at = lines->buffer;
    lines->end = fresh + length;
    *lines->end = '\0';
    return length > 0;
}

struct lines lines_open(const char *path) {
    FILE *file = open_text_file(path);
    if (!file)
        fatal("cannot read %s: %s", path, strerror(errno));
    char *buffer = allocate(MAX_LINE_LENGTH + CHUNK + 1, 1);
    return (struct lines){path, 0, file, buffer, buffer, buffer, false};
}

static size_t line_length(struct lines *lines) {
    for (;;) {
        if (lines->after_return && lines->at < lines->end) {
            lines->at += *lines->at == '\n';
            lines->after_return = false;
        }
        size_t length = strcspn(lines->at, "\r\n");
        if (length > MAX_LINE_LENGTH)
            fatal("%s: line %u is longer than %s, which is the limit", lines->path,
                  lines->number + 1, human_bytes(MAX_LINE_LENGTH));
        if (lines->at + length < lines->end && lines->at[length] == '\0')
            fatal("%s: line %u is not text; is this a trace?", lines->path, lines->number + 1);
        if (lines->at + length < lines->end || !refill(lines))
            return length;
    }
}

char *lines_next(struct lines *lines) {
    size_t length = line_length(lines);
    char *line = lines->at;
    if (line == lines->end)
        return NULL;
    if (++lines->number > MAX_LINES)
        fatal("%s: more than %s lines, which is the limit", lines->path, with_commas(MAX_LINES));
    lines->after_return = line[length] == '\r';
    lines->at += length + (line + length < lines->end);
    line[length] = '\0';
    return line;
}

void lines_close(struct lines *lines) {
    fclose(lines->file);
    free(lines->buffer);
}
