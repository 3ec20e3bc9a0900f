/* Which traces a run uses: those that the user names, or the bundled ones. */
#ifndef DRIVER_TRACE_SUITE_H
#define DRIVER_TRACE_SUITE_H

#include "driver/base/files.h"
#include "driver/trace/trace.h"

struct suite {
    struct trace *traces;
    size_t count, capacity;
    bool is_bundled;     /* no trace was named */
    size_t fitted_count; /* of traces that were cut down to suit an allocator */
    const char *folder;  /* if it is a course's own list, where that was found */
};

struct variation {
    double scale;
    bool reseeds; /* makes the bundled synthetic traces afresh */
    uint64_t seed;
    bool takes_giants; /* scales an unscored trace down if no address space could hold it */
};

/* Each path is a file, a folder, or the name of a bundled trace. With none, it is all of those. */
struct suite suite_load(const struct strings *paths, struct variation variation);

/* A copy in which every trace counts for both measures. */
struct suite without_weights(struct suite suite);

/* Those of `names` that lie in the folder, as paths. The others are added to `missing`. */
struct strings listed_in(const char *folder, const struct strings *names, struct strings *missing);

/* The bundled traces, in order, from traces/INDEX. */
const struct listing *bundled_traces(void);

/* The path of the bundled trace with this name, with or without .rep; or NULL. */
const char *bundled_path(const char *name);

#endif
