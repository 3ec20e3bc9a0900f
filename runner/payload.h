/* What the checked replay writes into blocks. A byte depends on its block's seed and on its own
 * offset, so data that is moved, swapped or shifted is never taken for right.
 *
 * The first 4 MiB of a block are covered whole. Beyond that, 4 KiB of every 16 MiB are, and the
 * last 4 KiB. */
#ifndef RUNNER_PAYLOAD_H
#define RUNNER_PAYLOAD_H

#include "runner/protocol.h"

#include <stddef.h>

/* Has payloads filled as a course's driver does it. With fills_with_id, a block's seed is its byte.
 */
void payload_imitate(struct payload_checks checks);

struct damage {
    size_t count, first;
};

/* Writes the block's bytes from offset `from` on. */
void payload_fill(const struct live_block *block, size_t from);

/* Compares the bytes from `from` up to `to` with what payload_fill wrote. */
struct damage payload_compare(const struct live_block *block, size_t from, size_t to);

#endif
