/* The logs that glibc's mtrace(3) writes. */
#ifndef DRIVER_TRACE_MTRACE_H
#define DRIVER_TRACE_MTRACE_H

#include "driver/trace/lines.h"
#include "driver/trace/trace.h"

bool is_mtrace_line(const char *line);

/* Reads `line` and all that follow it. */
void read_mtrace(struct lines *lines, const char *line, struct trace_builder *builder);

#endif
