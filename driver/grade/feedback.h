#ifndef DRIVER_GRADE_FEEDBACK_H
#define DRIVER_GRADE_FEEDBACK_H

#include "driver/run/trial.h"

/* All that a student is told: the compiler's messages, the table, the formula, and after a failure
 * the debugger's report. Nothing that the allocator printed is in it. */
const char *feedback_for(const struct trial *trial);

#endif
