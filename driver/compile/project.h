/* The files around an allocator's own: where its headers lie, and the sources that it needs. */
#ifndef DRIVER_COMPILE_PROJECT_H
#define DRIVER_COMPILE_PROJECT_H

#include "driver/compile/code.h"

struct project {
    const char *source;
    const char *root; /* NULL if its folder is shared with other students */
    bool is_surveyed;
    struct strings sources;   /* that may be of use, the nearest first, */
    struct linkage *linkages; /* and what each defines */
};

/* Nothing outside `fence` is looked at, unless that is NULL. */
struct project project_of(const char *source, const char *fence);

struct strings header_folders(const struct project *project);

/* The source that defines `name` and not `rival`, which is the allocator's own function; or NULL.
 * `code` is the preprocessed file that needs it. */
const char *source_defining(struct project *project, const char *name, const char *rival,
                            const struct code *code);

/* The C files in a folder and a few levels under it, apart from tests and backups. */
struct strings sources_under(const char *folder);

#endif
