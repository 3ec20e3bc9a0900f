#include "runner/calls.h"

#include "platform/platform.h"

#include <string.h>

/* The driver gives these names to parts of a standalone allocator, and the linker finds their ends.
 */
extern char mdriver_array[] __attribute__((weak));
extern char __start_mdriver_data[] __attribute__((weak)),
    __stop_mdriver_data[] __attribute__((weak));
extern char __start_mdriver_bss[] __attribute__((weak)), __stop_mdriver_bss[] __attribute__((weak));
extern mdriver_function *__start_mdriver_constructors[] __attribute__((weak)),
    *__stop_mdriver_constructors[] __attribute__((weak));

struct memory_terms terms_for(const struct mdriver_allocator *allocator, size_t limit) {
    return (struct memory_terms){mdriver_array ? MEMORY_SEGMENT
                                               : (enum memory_kind)allocator->memory,
                                 limit,
                                 .fails_with_null = allocator->sbrk_fails_with_null,
                                 .address = mdriver_array ? mdriver_array : allocator->address,
                                 .is_array = mdriver_array != NULL,
                                 .page_size = allocator->page_size};
}

void refresh(const struct mdriver_allocator *allocator) {
    static char *first_data;
    size_t size = (uintptr_t)__stop_mdriver_data - (uintptr_t)__start_mdriver_data;
    if (!allocator->is_standalone)
        return;
    if (size > 0 && !first_data && (first_data = platform_reserve(NULL, size)))
        memcpy(first_data, __start_mdriver_data, size);
    if (first_data)
        memcpy(__start_mdriver_data, first_data, size);
    if (__start_mdriver_bss)
        platform_zero(__start_mdriver_bss,
                      (uintptr_t)__stop_mdriver_bss - (uintptr_t)__start_mdriver_bss);
    memory_clear();
}

void *mdriver_start(void) {
    return memory_start();
}

/* A standalone allocator takes this in an int, and may round it up. */
size_t mdriver_length(void) {
    size_t most = memory_limit() < 1 << 30 ? memory_limit() : 1 << 30;
    return mdriver_allocator.is_standalone ? most & ~(size_t)4095 : memory_limit();
}

bool call_init(const struct mdriver_allocator *allocator) {
    mdriver_function *init = allocator->init.function;
    if (!is_foreign(allocator))
        memory_reset();
    for (mdriver_function **at = __start_mdriver_constructors; at != __stop_mdriver_constructors;
         at++)
        (*at)();
    if (!init)
        return true;
    /* The null argument is for the courses whose mm_init takes a pointer. The rest ignore it. */
    if (allocator->init.result == mdriver_returns_bool)
        return ((bool (*)(void *))init)(NULL);
    return ((int (*)(void *))init)(NULL) >= 0 || allocator->init.result == mdriver_returns_void;
}

int call_checker(const struct mdriver_allocator *allocator) {
    /* The argument is a verbosity in one course and a line in another: 0 suits both. */
    mdriver_function *checker = allocator->checker.function;
    switch (allocator->checker.result) {
    case mdriver_returns_bool:
        return ((bool (*)(int))checker)(0);
    case mdriver_returns_int:
        return ((int (*)(int))checker)(0);
    default:
        ((void (*)(int))checker)(0);
        return 1;
    }
}

void *call_calloc(const struct mdriver_allocator *allocator, size_t size) {
    if (size > PTRDIFF_MAX)
        return allocator->calloc(SIZE_MAX / 2 + 2, 2);
    return size % 4 == 0 ? allocator->calloc(size / 4, 4) : allocator->calloc(size, 1);
}
