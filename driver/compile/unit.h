/* The translation unit that is compiled for a student: their text between our two headers, in a
 * scratch folder. That way their folder is only ever read, and any path will do. */
#ifndef DRIVER_BUILD_UNIT_H
#define DRIVER_BUILD_UNIT_H

#include "driver/compile/adapter.h"
#include "driver/compile/build.h"
#include "driver/compile/project.h"
#include "driver/compile/toolchain.h"

enum { MAX_STAND_INS = STAND_IN_CALTECH };

struct unit {
    const struct recipe *recipe;
    const char *text;
    const char *scratch, *path;
    struct code code;                  /* before preprocessing, */
    const struct interface *likeliest; /* and the interface that it suggests */

    struct project *project;

    /* The variants of our stand-in for mm.h that are worth trying, the likeliest first. */
    int stand_ins[MAX_STAND_INS];
    size_t stand_in_count;
};

struct unit unit_prepare(const struct recipe *recipe, const char *text, const char *scratch);

/* Writes the unit, with this after the student's text. */
void unit_write(const struct unit *unit, const char *adapter);

/* A compiler command with all the flags that the unit needs, but no inputs or outputs yet. */
struct command unit_command(const struct unit *unit, const struct compiler *compiler, int stand_in);

/* Why a submission may not be built, or NULL: it borrows code, or hides from the count of accesses.
 */
const char *objection_to_submission(const struct unit *unit, const struct code *preprocessed);

#endif
