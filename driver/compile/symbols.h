/* What an allocator's object file defines and imports, from the output of `nm -P`. */
#ifndef DRIVER_BUILD_SYMBOLS_H
#define DRIVER_BUILD_SYMBOLS_H

#include "driver/base/text.h"

struct global {
    const char *name;
    uint64_t address, size;
};

struct symbols {
    struct global *globals; /* the writable ones, apart from `team` and our own */
    size_t global_count, capacity;
    uint64_t global_bytes;
    struct global array; /* that is its heap, if its size is not 0; it is not among the globals */
    struct strings imports;
    bool runs_at_load; /* it has an indirect function, which the loader would call */
};

struct symbols parse_symbols(char *nm_output);
char *run_nm(const char *path);

/* For a standalone allocator: if it asks for no memory, its largest array is its heap. */
void find_array(struct symbols *symbols);

struct global largest_global(const struct symbols *symbols);

/* A function that it imports to get memory from elsewhere than the simulated heap, or NULL. */
const char *outside_memory_call(const struct symbols *symbols);

#endif
