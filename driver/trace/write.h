/* Writes requests as a .rep file that the courses' own drivers read too. The header needs totals,
 * so the body waits in a temporary file, and memory stays constant. */
#ifndef DRIVER_TRACE_WRITE_H
#define DRIVER_TRACE_WRITE_H

#include "driver/trace/trace.h"

#include <stdio.h>

struct trace_writer {
    FILE *body;
    uint64_t op_count, id_count;
    bool uses_null; /* which only CMU's header allows */
};

struct trace_writer writer_open(void);
void writer_add(void *writer, struct request request); /* a request_fn */

/* Copies the trace to `out`, or with NULL drops it. */
void writer_close(struct trace_writer *writer, FILE *out);

/* "a 4 16" */
const char *request_text(struct request request);

#endif
