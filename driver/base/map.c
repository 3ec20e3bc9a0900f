#include "driver/base/map.h"

#include "driver/base/message.h"

#include <stdlib.h>

enum { FIRST_BITS = 8 };

/* The key is in halves so that an entry takes 12 bytes and not 16. */
struct map_entry {
    uint32_t low, high, value;
};

static size_t mask_of(const struct map *map) {
    return ((size_t)1 << map->bits) - 1;
}

static uint64_t key_of(const struct map_entry *entry) {
    return (uint64_t)entry->high << 32 | entry->low;
}

static size_t home_of(const struct map *map, uint64_t key) {
    key *= 0x9e3779b97f4a7c15;
    return (size_t)((key ^ key >> 32) * 0xd1342543de82ef95 >> (64 - map->bits));
}

static struct map_entry *find(const struct map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].value && key_of(&map->entries[at]) != key)
        at = (at + 1) & mask_of(map);
    return &map->entries[at];
}

static void grow(struct map *map) {
    struct map larger = {NULL, map->count, map->entries ? map->bits + 1 : FIRST_BITS};
    larger.entries = allocate(mask_of(&larger) + 1, sizeof *larger.entries);
    for (size_t i = 0; map->entries && i <= mask_of(map); i++)
        if (map->entries[i].value)
            *find(&larger, key_of(&map->entries[i])) = map->entries[i];
    free(map->entries);
    *map = larger;
}

uint32_t map_get(const struct map *map, uint64_t key) {
    return map->entries ? find(map, key)->value : 0;
}

void map_put(struct map *map, uint64_t key, uint32_t value) {
    if (!map->entries || map->count >= mask_of(map) / 8 * 5)
        grow(map);
    struct map_entry *entry = find(map, key);
    map->count += entry->value == 0;
    *entry = (struct map_entry){(uint32_t)key, (uint32_t)(key >> 32), value};
}

uint32_t map_remove(struct map *map, uint64_t key) {
    uint32_t value = map_get(map, key);
    if (!value)
        return 0;
    /* Close the gap, so that no later search stops short at it. */
    size_t mask = mask_of(map), gap = (size_t)(find(map, key) - map->entries);
    for (size_t at = (gap + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, key_of(&map->entries[at]))) & mask) >= ((at - gap) & mask)) {
            map->entries[gap] = map->entries[at];
            gap = at;
        }
    }
    map->entries[gap].value = 0;
    map->count--;
    return value;
}

void map_free(struct map *map) {
    free(map->entries);
    *map = (struct map){0};
}
