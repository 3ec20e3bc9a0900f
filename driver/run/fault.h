/* Puts a runner's fault into words. */
#ifndef DRIVER_RUN_FAULT_H
#define DRIVER_RUN_FAULT_H

#include "driver/run/launch.h"
#include "driver/score/result.h"

struct finding describe_fault(const struct run *run, const struct trace *trace);

struct finding describe_slip(const struct run *run, const struct trace *trace,
                             const struct slip *slip);

const char *severity_name(enum severity severity);

/* The `kind` in JSON. */
const char *fault_name(enum fault_kind kind);

/* "heap+0x1f8", or the bare address if it is nowhere near. */
const char *describe_address(const struct run *run, uint64_t address);

/* "block 3 (24 bytes at heap+0x10, allocated at line 7)" */
const char *describe_block(const struct run *run, const struct trace *trace,
                           const struct live_block *block);

/* "mm_malloc(16)" */
const char *describe_call(const struct run *run, const struct trace *trace, uint64_t op);

/* The allocator's function that an op calls. */
const char *function_for(const struct run *run, const struct trace *trace, uint64_t op);

#endif
