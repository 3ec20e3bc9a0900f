/* Turns what a real program does, which is in addresses, into requests, which are in ids. It keeps
 * only the live blocks. A block that was allocated before the recording began is ignored. */
#ifndef DRIVER_TRACE_LEDGER_H
#define DRIVER_TRACE_LEDGER_H

#include "driver/trace/trace.h"

struct ledger {
    request_fn *emit;
    void *context;
    struct map ids;
    uint32_t id_count;
};

/* One call: malloc has no old address, free no new one, and realloc both. */
void ledger_enter(struct ledger *ledger, uint64_t old_address, uint64_t new_address, uint64_t size,
                  uint32_t line);

#endif
