#ifndef DRIVER_GRADE_FEEDBACK_H
#define DRIVER_GRADE_FEEDBACK_H

#include "driver/run/lab.h"

/* All that a student is told: the compiler's messages, the table, the formula, and after a failure
 * the debugger's report. Nothing that the allocator printed is in it. */
const char *feedback_for(const struct lab *lab, const struct allocator *allocator);

/* The index of the first trace that failed, or SIZE_MAX. */
size_t first_failure(const struct lab *lab, const struct allocator *allocator);

#endif
