/* The times of one allocator's rounds, and what they come to. Noise only ever adds, so the estimate
 * is the fastest round, and it is trusted as far as the next fastest agree with it. */
#ifndef RUNNER_ROUNDS_H
#define RUNNER_ROUNDS_H

#include <math.h>
#include <stdint.h>

enum { KEPT_ROUNDS = 3 };

struct rounds {
    uint64_t count;
    uint64_t fastest_ns[KEPT_ROUNDS]; /* in rising order */
};

static inline void add_round(struct rounds *rounds, uint64_t ns) {
    for (uint64_t i = 0; i < KEPT_ROUNDS && i <= rounds->count; i++) {
        uint64_t held = rounds->fastest_ns[i];
        if (i == rounds->count || ns < held) {
            rounds->fastest_ns[i] = ns;
            ns = held;
        }
    }
    rounds->count++;
}

static inline double best_seconds(const struct rounds *rounds) {
    return rounds->count ? (double)rounds->fastest_ns[0] / 1e9 : NAN;
}

/* How far the third fastest lies above the fastest, as a share of it. One round has no spread. */
static inline double spread_of(const struct rounds *rounds) {
    uint64_t kept = rounds->count < KEPT_ROUNDS ? rounds->count : KEPT_ROUNDS;
    return kept < 2 ? NAN
                    : (double)rounds->fastest_ns[kept - 1] / (double)rounds->fastest_ns[0] - 1;
}

#endif
