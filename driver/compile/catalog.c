#include "driver/compile/catalog.h"

#include "driver/base/files.h"

#include <string.h>

const struct listing *catalog(void) {
    static struct listing listing;
    if (listing.names.count == 0)
        listing = read_listing(home_path("build/allocators.txt"));
    return &listing;
}

const char *prebuilt_runner(const char *name, unsigned alignment) {
    const char *path = home_path(format("build/runners/%s-%u", name, alignment));
    return !strchr(name, '/') && is_file(path) ? path : NULL;
}

const char *reference_source(const char *name) {
    const char *path = home_path(format("mm-%s.c", name));
    return has_string(&catalog()->names, name) && is_file(path) ? display_path(path) : NULL;
}
