/* Where builds are kept: a folder for each, named by a hash of all that went into it. A build is
 * made in a scratch folder and then renamed, so runs that overlap never see half of one. */
#ifndef DRIVER_BUILD_CACHE_H
#define DRIVER_BUILD_CACHE_H

#include <stdbool.h>
#include <stdint.h>

const char *cache_folder(void);
const char *cache_entry(uint64_t key);

/* Whether the entry exists. Asking keeps it from being pruned. */
bool cache_has(uint64_t key);

/* Makes `folder` the entry for `key`, unless another run got there first. */
void cache_publish(const char *folder, uint64_t key);

/* Mixes a file's size and time of change into a key. */
uint64_t hash_file_stamp(uint64_t key, const char *path);

#endif
