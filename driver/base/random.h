/* Seeded numbers (Steele, Lea and Flood's SplitMix64), in integers alone, so that a seed gives the
 * same trace on every machine. */
#ifndef DRIVER_BASE_RANDOM_H
#define DRIVER_BASE_RANDOM_H

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* From `low` to `high`, both included. */
static inline uint32_t random_between(uint64_t *state, uint32_t low, uint32_t high) {
    uint64_t span = high > low ? (uint64_t)(high - low) + 1 : 1;
    return low + (uint32_t)(random_next(state) % span);
}

#endif
