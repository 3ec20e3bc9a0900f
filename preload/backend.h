/* entry.c has libc's whole malloc family, with the locking and the edge cases. It comes down to
 * these few calls, which recorder.c and host.c each implement. They run one at a time. */
#ifndef PRELOAD_BACKEND_H
#define PRELOAD_BACKEND_H

#include "preload/board.h"

#include <stdbool.h>
#include <stddef.h>

/* Called before the first request, and again in the child of a fork. `board` is NULL if the driver
 * is gone; `number` counts from 1. */
void backend_start(struct board *board, struct process_entry *self, uint64_t number, bool forked);

/* The backend may itself come to call malloc. If it can take such a call, it gets it, and
 * is_nested_call tells it so. */
bool backend_is_reentrant(void);
bool is_nested_call(void);

/* `alignment` is a power of two, or 0 for malloc's usual one. */
void *backend_allocate(size_t size, size_t alignment, bool zeroed);
void *backend_resize(void *payload, size_t size); /* neither is 0 */
void backend_release(void *payload);
size_t backend_usable_size(void *payload);

#endif
