#include "driver/trace/write.h"

#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 40, LEAST_HINT = 1 << 20, HINTS = 1 << 30 };

/* The courses' drivers allow no comments, and none uses the header's hint of a heap size. So that
 * number is a checksum of the body, by which we know our own traces from any other. */
static long hint_for(FILE *body, enum trace_source source) {
    uint64_t hash = source;
    char chunk[1 << 16];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, body));)
        hash = hash_bytes(hash, chunk, length);
    return LEAST_HINT + (long)((hash ^ hash >> 32) % HINTS);
}

static bool is_from(FILE *file, enum trace_source source) {
    char lines[HEADER_LINES][LONGEST_LINE];
    for (int i = 0; i < HEADER_LINES; i++)
        if (!fgets(lines[i], LONGEST_LINE, file))
            return false;
    return strtol(lines[0], NULL, 10) == hint_for(file, source);
}

static bool is_generated(FILE *file) {
    return is_from(file, GENERATED);
}

static bool is_recorded(FILE *file) {
    return is_from(file, RECORDED);
}

void expect_trace_replaceable(const char *path, enum trace_source source) {
    if (source == GENERATED)
        expect_replaceable(path, "a generated trace", is_generated);
    else
        expect_replaceable(path, "a recorded trace", is_recorded);
}

/* Writes backwards from `end`. fprintf would be most of the cost of recording. */
static char *put_number(char *end, uint64_t number) {
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    *--end = ' ';
    return end;
}

static char *put_request(char *end, struct request request) {
    if (request.letter != 'f')
        end = put_number(end, request.size);
    if (request.id == NULL_ID) {
        end = put_number(end, 1);
        *end-- = '-';
        *end = ' ';
    } else {
        end = put_number(end, request.id);
    }
    *--end = request.letter;
    return end;
}

const char *request_text(struct request request) {
    char line[LONGEST_LINE] = "";
    return format("%s", put_request(line + sizeof line - 1, request));
}

struct trace_writer writer_open(enum trace_source source) {
    FILE *body = tmpfile();
    if (!body)
        fatal("cannot make a temporary file: %s", strerror(errno));
    fcntl(fileno(body), F_SETFD, FD_CLOEXEC);
    return (struct trace_writer){.source = source, .body = body};
}

void writer_add(void *context, struct request request) {
    struct trace_writer *writer = context;
    char line[LONGEST_LINE], *newline = line + sizeof line - 1;
    *newline = '\n';
    const char *start = put_request(newline, request);
    fwrite(start, 1, (size_t)(newline + 1 - start), writer->body);
    writer->op_count++;
    if (request.id != NULL_ID && request.id >= writer->id_count)
        writer->id_count = (uint64_t)request.id + 1;
}

void writer_close(struct trace_writer *writer, FILE *out) {
    if (out) {
        if (fflush(writer->body) != 0 || ferror(writer->body))
            fatal("cannot write a temporary file: %s", strerror(errno));
        rewind(writer->body);
        long hint = writer->uses_null ? 1 : hint_for(writer->body, writer->source);
        rewind(writer->body);
        fprintf(out, "%ld\n%" PRIu64 "\n%" PRIu64 "\n1\n", hint, writer->id_count,
                writer->op_count);
        char chunk[1 << 16];
        for (size_t length; (length = fread(chunk, 1, sizeof chunk, writer->body));)
            fwrite(chunk, 1, length, out);
    }
    fclose(writer->body);
}
