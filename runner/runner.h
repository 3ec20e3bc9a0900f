/* A runner is one allocator, the simulated heap, and two replay loops. It does one job and exits.
 */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include "runner/protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* Global because signal handlers and the compiler's hooks are given no context. */
extern struct job *job;
extern const op_t *ops;

extern char etext[], end[]; /* from the linker: all constants and globals lie between them */

/* Ends the run with the allocator at fault. The caller has filled in the other fields. */
_Noreturn void fail(enum fault_kind kind);

/* Ends the run with nobody at fault, because the runner cannot do its job. */
_Noreturn void give_up(const char *reason);

/* Zeroed memory, apart from both libc's heap and the simulated one. */
void *reserve(uint64_t bytes);
bool is_reserved(uintptr_t address);

uint64_t clock_ns(clockid_t clock);

/* check.c: replays the trace, checking every result. */
void replay_checked(void);
struct live_block block_overlapping(uint64_t address, uint64_t size);

void expect_no_payload_in(uintptr_t address, size_t size); /* which is being given back */

/* measure.c: what the checked replay notes beside its checks. */
void measure_start(void);
void measure_request(const struct live_block *slot, uint64_t index, uint64_t live_bytes);
void measure_end(void);

/* timing.c: replays it bare, in turn with libc. A checked replay took `checked_ns`. */
void replay_timed(uint64_t checked_ns);

/* walk.c */
void total_heap_walk(void);

#endif
