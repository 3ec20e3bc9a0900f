/* Fills in the results and the score of each allocator. */
#ifndef DRIVER_RUN_EVALUATE_H
#define DRIVER_RUN_EVALUATE_H

#include "driver/run/trial.h"

/* Finds the width at which a file works, and on the way, its results up to the first failure. */
void settle_width(struct trial *trial);

/* The same, and then the results up to the first failure in any case. */
void run_until_failure(struct trial *trial);

void evaluate(struct trial *trial);

#endif
