/* The allocator of a shared library. The driver has preloaded it, as its makers intend, and has put
 * its path and its functions' names in the environment. */
#include "memory/memory.h"
#include "platform/platform.h"
#include "runner/allocator.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The rest of the runner takes this for a constant, and does not look at it before main. */
struct mdriver_allocator library __asm__("mdriver_allocator") = {.memory = MEMORY_FOREIGN};

/* A name that the library lacks is found in libc, on which it depends. */
static mdriver_function *find(const char *variable) {
    const char *name = getenv(variable);
    mdriver_function *found =
        name ? platform_library_function(getenv("MDRIVER_LIBRARY"), name) : NULL;
    return found && found != platform_library_function(NULL, name) ? found : NULL;
}

__attribute__((constructor)) static void find_functions(void) {
    library.malloc = (void *(*)(size_t))find("MDRIVER_MALLOC");
    library.free = (void (*)(void *))find("MDRIVER_FREE");
    library.realloc = (void *(*)(void *, size_t))find("MDRIVER_REALLOC");
    library.calloc = (void *(*)(size_t, size_t))find("MDRIVER_CALLOC");
    if (!library.malloc || !library.free) {
        fprintf(stderr, "it could not be loaded, or lacks %s or %s\n", getenv("MDRIVER_MALLOC"),
                getenv("MDRIVER_FREE"));
        _exit(127);
    }
}
