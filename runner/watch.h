/* How the checked replay tells the debugger's instrumentation what is going on. Each of these does
 * nothing unless the task asks for watching. */
#ifndef RUNNER_WATCH_H
#define RUNNER_WATCH_H

#include "runner/protocol.h"

#include <stdbool.h>
#include <stddef.h>

void watch_start(void);
bool watch_has_budget(void);
void watch_new_heap(void);
void watch_end_of_pass(void);

/* The allocator's code runs between these two. */
void watch_call(void);
void watch_return(const void *result);

/* A block goes back to the allocator: for good, or for the length of a realloc. */
void watch_release(const struct live_block *block, bool resizing);
void watch_admit(const struct live_block *block);

/* Gives the fault the stack of the allocator's call that the runner is serving. */
void watch_blame_caller(void);

/* Adds to the job's fault what was seen on the way to it. */
void watch_gather_evidence(void);

#endif
