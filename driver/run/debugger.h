/* A trial's allocator, built so that every load and store is seen and leads back to its line. */
#ifndef DRIVER_RUN_DEBUGGER_H
#define DRIVER_RUN_DEBUGGER_H

#include "driver/run/locate.h"
#include "driver/run/trial.h"

struct debugger {
    const struct trial *trial;
    struct locator locator; /* its program is the instrumented runner */
    struct map
        tried_reads; /* how often each instruction that reads unwritten heap has been tested */
    struct symbols symbols; /* of that program, once they are needed */
};

/* Stops the program if the instrumented build fails. */
struct debugger debugger_open(const struct trial *trial);
struct launch watched_launch(const struct debugger *debugger, const struct trace *trace);

/* The name of the global at this address, or "". */
const char *global_at(struct debugger *debugger, uint64_t address);

#endif
