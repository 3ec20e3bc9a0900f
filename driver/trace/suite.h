/* Which traces a run uses: those that the user names, or the bundled ones. */
#ifndef DRIVER_TRACE_SUITE_H
#define DRIVER_TRACE_SUITE_H

#include "driver/base/files.h"
#include "driver/trace/trace.h"

struct suite {
    struct trace *traces;
    size_t count, capacity;
    bool is_bundled; /* no trace was named */
};

struct variation {
    double scale;
    bool reseeds; /* makes the bundled synthetic traces afresh */
    uint64_t seed;
};

/* Each path is a file, a folder, or the name of a bundled trace. With none, it is all of those. */
struct suite suite_load(const struct strings *paths, struct variation variation);

/* A copy in which every trace counts for both measures. */
struct suite without_weights(struct suite suite);

/* The bundled traces, in order, from traces/INDEX. */
const struct listing *bundled_traces(void);

/* The path of the bundled trace with this name, with or without .rep; or NULL. */
const char *bundled_path(const char *name);

#endif
