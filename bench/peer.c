/* Another library's malloc as an allocator. The runner is linked with libc first and then with the
 * library PEER, so `malloc` is still libc's, and the peer's is looked up by name. */
#include "memory/memory.h"
#include "runner/allocator.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The runner takes this for a constant, and does not look at it before main. */
struct mdriver_allocator peer __asm__("mdriver_allocator") = {.memory = MEMORY_FOREIGN};

static void find(void *library, const char *name, void *function) {
    void *address = library ? dlsym(library, name) : NULL;
    if (!address)
        abort();
    memcpy(function, &address, sizeof address);
}

__attribute__((constructor)) static void find_peer(void) {
    void *library = dlopen(PEER, RTLD_NOW);
    find(library, PREFIX "malloc", &peer.malloc);
    find(library, PREFIX "free", &peer.free);
    find(library, PREFIX "realloc", &peer.realloc);
    find(library, PREFIX "calloc", &peer.calloc);
}
