/* Grades one submission. Each of the two steps runs in a process of its own. */
#ifndef DRIVER_GRADE_MARK_H
#define DRIVER_GRADE_MARK_H

#include "driver/grade/submission.h"

extern const char GRADES_HEADING[];

/* What is the same for a whole class. */
struct class {
    struct settings settings;
    struct suite suite;
};

/* Builds and checks it, which many can do at once. That is the end for one that needs no timing. */
void check_submission(const struct class *class, const struct submission *submission);

/* Times it, which only one may do at a time. */
void time_submission(const struct class *class, const struct submission *submission);

/* The row of one that could not be graded at all. */
const char *row_without_result(const struct submission *submission, const char *score,
                               const char *status, const char *reason);

#endif
