/* What can be learnt from a student's file without compiling it. */
#ifndef DRIVER_BUILD_SCAN_H
#define DRIVER_BUILD_SCAN_H

#include "driver/base/text.h"

/* Those of the `wanted` names that preprocessed `text` has at file scope. */
struct names {
    struct strings declared;
    struct strings with_body; /* the functions among them that it also defines */
};
struct names find_names(const char *text, const struct strings *wanted);

/* The files that went into preprocessed `text`. */
struct strings included_files(const char *text);

bool includes_header(const char *source, const char *header);

/* Whether the source has `type name`, with any blanks between. */
bool has_declaration(const char *source, const char *type, const char *name);

#endif
