/* An allocator under libc's own names, with no init. A macro chooses where its memory comes from,
 * and another can give it a bug. Every block has a header of 16 bytes, and none is ever used again.
 */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MALLOC
#define MALLOC malloc
#define FREE free
#endif

static int calls; /* more than one run's worth would show that the globals were not fresh */

#if defined(ARRAY)
static _Alignas(16) char pool[4096];
static size_t used;
static char *freed[64];
#elif defined(CONSTRUCTOR)
static char *first;
__attribute__((constructor)) static void start(void) {
    first = sbrk(1000 * 16);
}
#endif

static char *take(size_t bytes) {
#if defined(MAPS)
    char *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#elif defined(ARRAY)
    char *block = bytes / 16 < 64 ? freed[bytes / 16] : NULL;
    if (block) {
        freed[bytes / 16] = ((char **)block)[1];
        return block;
    }
    block = bytes <= sizeof pool - used ? pool + (used += bytes) - bytes : MAP_FAILED;
#else
    char *block = sbrk((intptr_t)bytes);
    if (block != MAP_FAILED && block[bytes - 1] != 0)
        return NULL; /* the system's memory comes zeroed */
#endif
    return block == MAP_FAILED ? NULL : block;
}

void *MALLOC(size_t size) {
    size_t bytes = (size + 31) / 16 * 16;
#ifdef TOO_SMALL
    bytes -= size == 36 ? 32 : 0;
#endif
    char *block = ++calls > 100000 ? NULL : take(bytes);
    if (!block)
        return NULL;
    *(size_t *)block = bytes;
    return block + 16;
}

void FREE(void *payload) {
    if (!payload)
        return;
    char *block = (char *)payload - 16;
    size_t bytes = *(size_t *)block;
#if defined(MAPS) && defined(RELEASES_TOO_MUCH)
    munmap(block, bytes + 3 * 4096);
#elif defined(MAPS)
    munmap(block, bytes);
#elif defined(ARRAY)
    ((char **)block)[1] = freed[bytes / 16 % 64];
    freed[bytes / 16 % 64] = block;
#elif defined(RELEASES_TOO_MUCH)
    sbrk(-(intptr_t)bytes);
#else
    if (block + bytes == sbrk(0))
        sbrk(-(intptr_t)bytes);
#endif
#ifdef USES_AFTER_RELEASE
    calls += *(volatile char *)block == 1;
#endif
}

int main(void) {
    return 3;
}
