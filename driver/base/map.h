/* A hash table from 64-bit keys to 32-bit values other than 0. */
#ifndef DRIVER_BASE_MAP_H
#define DRIVER_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_entry *entries;
    size_t count;
    unsigned bits;
};

uint32_t map_get(const struct map *map, uint64_t key); /* 0 if absent */
void map_put(struct map *map, uint64_t key, uint32_t value);
uint32_t map_remove(struct map *map, uint64_t key); /* returns what map_get would have */
void map_free(struct map *map);

#endif
