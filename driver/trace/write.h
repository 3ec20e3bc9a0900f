/* Writes requests as a .rep file that the courses' own drivers read too. The header needs totals,
 * so the body waits in a temporary file, and memory stays constant. */
#ifndef DRIVER_TRACE_WRITE_H
#define DRIVER_TRACE_WRITE_H

#include "driver/trace/trace.h"

#include <stdio.h>

enum trace_source { GENERATED = 1, RECORDED, SHRUNK };

struct trace_writer {
    enum trace_source source;
    FILE *body;
    uint64_t op_count, id_count;
    bool uses_null; /* which only CMU's header allows */
};

/* Stops the program unless `path` is free, or holds a trace from this source that nobody has
 * edited.
 */
void expect_trace_replaceable(const char *path, enum trace_source source);

struct trace_writer writer_open(enum trace_source source);
void writer_add(void *writer, struct request request); /* a request_fn */

/* Copies the trace to `out`, or with NULL drops it. */
void writer_close(struct trace_writer *writer, FILE *out);

/* "a 4 16" */
const char *request_text(struct request request);

#endif
