/* Fills in the results and the score of each allocator. */
#ifndef DRIVER_RUN_EVALUATE_H
#define DRIVER_RUN_EVALUATE_H

#include "driver/run/lab.h"

/* Finds the width at which a file works, and on the way, its results up to the first failure. */
void settle_width(const struct lab *lab, struct allocator *allocator);

void evaluate(const struct lab *lab, struct allocator *allocator);
void evaluate_all(const struct lab *lab);

#endif
