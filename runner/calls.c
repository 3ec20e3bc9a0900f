#include "runner/calls.h"

struct memory_terms terms_for(const struct mdriver_allocator *allocator, size_t limit) {
    return (struct memory_terms){(enum memory_kind)allocator->memory, limit,
                                 .fails_with_null = allocator->sbrk_fails_with_null};
}

void *mdriver_start(void) {
    return memory_start();
}

size_t mdriver_length(void) {
    return memory_limit();
}

bool call_init(const struct mdriver_allocator *allocator) {
    mdriver_function *init = allocator->init.function;
    if (!is_foreign(allocator))
        memory_reset();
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
