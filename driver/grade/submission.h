/* One student's work, and what is kept about it under OUT/ between runs. */
#ifndef DRIVER_GRADE_SUBMISSION_H
#define DRIVER_GRADE_SUBMISSION_H

#include "driver/run/trial.h"

struct submission {
    const char *name, *path;                      /* its own folder or file */
    const char *out, *state_name, *feedback_name; /* the names are within that folder */
    uint64_t fingerprint; /* of its files, and of all else that decides its grade */
};

struct submissions {
    struct submission *items;
    size_t count;
};

/* Every NAME.c and every folder NAME in `folder`. `setup` stands for the rules and the traces. */
struct submissions find_submissions(const char *folder, const char *out, uint64_t setup);

/* The file that holds its allocator, or NULL if none does. Stops the program if that is in doubt.
 */
const char *source_of(const struct submission *submission, const struct interface *named);

/* Mixes a file into a hash, or the files under a folder whose names end in `suffix`. */
uint64_t hash_path(uint64_t hash, const char *path, const char *suffix);

enum stage { STAGE_NEW, STAGE_CHECKED, STAGE_GRADED };

/* A state whose fingerprint is another's counts as new. */
struct state {
    enum stage stage;
    unsigned bits;   /* once checked */
    const char *row; /* once graded */
};

struct state load_state(const struct submission *submission);
void save_state(const struct submission *submission, struct state state);

#endif
