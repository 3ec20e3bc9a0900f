/* The reference allocators, as `make` listed them in build/allocators.txt. */
#ifndef DRIVER_BUILD_CATALOG_H
#define DRIVER_BUILD_CATALOG_H

#include "driver/base/files.h"

const struct listing *catalog(void);

/* The runner that `make` built for this name, or NULL. The benchmark's peers have one too. */
const char *prebuilt_runner(const char *name, unsigned alignment);

/* The source of a reference, or NULL if it has none, like libc. */
const char *reference_source(const char *name);

#endif
