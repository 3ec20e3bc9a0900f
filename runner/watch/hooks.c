/* What instrumented code calls. No sanitizer library is linked: these take its place.
 *
 * gcc is given -fsanitize=thread, because its address sanitizer leaves out a store that follows a
 * load of the same word. clang is given -fsanitize=kernel-address, because it has no thread
 * sanitizer at 32 bits. The driver renames calls of memcpy, malloc and their like to watched_*. */
#include "courses/include/memlib.h"
#include "memory/system.h"
#include "runner/runner.h"
#include "runner/watch/watcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only a macro can stamp out functions under names that the compiler chose. Twins are aliases,
 * since an old gcc would make one call the other, and so put a frame in the way. */
#define HOOK(name, parameters, size, is_write)                                                     \
    void name parameters;                                                                          \
    void name parameters {                                                                         \
        watch_access(address, size, is_write, __builtin_frame_address(0));                         \
    }
#define HOOKS_FOR(size)                                                                            \
    HOOK(__asan_load##size##_noabort, (uintptr_t address), size, false)                            \
    HOOK(__asan_store##size##_noabort, (uintptr_t address), size, true)                            \
    void __tsan_read##size(uintptr_t) __attribute__((alias("__asan_load" #size "_noabort")));      \
    void __tsan_write##size(uintptr_t) __attribute__((alias("__asan_store" #size "_noabort")));

HOOKS_FOR(1)
HOOKS_FOR(2)
HOOKS_FOR(4)
HOOKS_FOR(8)
HOOKS_FOR(16)
HOOK(__asan_loadN_noabort, (uintptr_t address, size_t size), size, false)
HOOK(__asan_storeN_noabort, (uintptr_t address, size_t size), size, true)
void __tsan_read_range(uintptr_t, size_t) __attribute__((alias("__asan_loadN_noabort")));
void __tsan_write_range(uintptr_t, size_t) __attribute__((alias("__asan_storeN_noabort")));

/* A runner has one thread, so an atomic operation is an ordinary read or write. */
#define ATOMIC_UPDATE(bits, name, result)                                                          \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *word, uint##bits##_t value);       \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *word, uint##bits##_t value) {      \
        watch_access((uintptr_t)word, sizeof *word, true, __builtin_frame_address(0));             \
        uint##bits##_t old = *word;                                                                \
        *word = (uint##bits##_t)(result);                                                          \
        return old;                                                                                \
    }
#define ATOMIC_SWAP(bits, name)                                                                    \
    bool __tsan_atomic##bits##_##name(uint##bits##_t *word, uint##bits##_t *old,                   \
                                      uint##bits##_t value);                                       \
    bool __tsan_atomic##bits##_##name(uint##bits##_t *word, uint##bits##_t *old,                   \
                                      uint##bits##_t value) {                                      \
        watch_access((uintptr_t)word, sizeof *word, *word == *old, __builtin_frame_address(0));    \
        return __atomic_compare_exchange_n(word, old, value, false, __ATOMIC_RELAXED,              \
                                           __ATOMIC_RELAXED);                                      \
    }
#define ATOMICS_FOR(bits)                                                                          \
    uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *word);                         \
    uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *word) {                        \
        watch_access((uintptr_t)word, sizeof *word, false, __builtin_frame_address(0));            \
        return *word;                                                                              \
    }                                                                                              \
    ATOMIC_UPDATE(bits, exchange, value)                                                           \
    ATOMIC_UPDATE(bits, fetch_add, old + value)                                                    \
    ATOMIC_UPDATE(bits, fetch_sub, old - value)                                                    \
    ATOMIC_UPDATE(bits, fetch_and, old &value)                                                     \
    ATOMIC_UPDATE(bits, fetch_or, old | value)                                                     \
    ATOMIC_UPDATE(bits, fetch_xor, old ^ value)                                                    \
    ATOMIC_UPDATE(bits, fetch_nand, ~(old & value))                                                \
    ATOMIC_SWAP(bits, compare_exchange_strong)                                                     \
    __typeof__(__tsan_atomic##bits##_exchange) __tsan_atomic##bits##_store                         \
        __attribute__((alias("__tsan_atomic" #bits "_exchange")));                                 \
    __typeof__(__tsan_atomic##bits##_compare_exchange_strong)                                      \
        __tsan_atomic##bits##_compare_exchange_weak                                                \
        __attribute__((alias("__tsan_atomic" #bits "_compare_exchange_strong")));

ATOMICS_FOR(8)
ATOMICS_FOR(16)
ATOMICS_FOR(32)
ATOMICS_FOR(64)

void __tsan_init(void);
void *watched_memcpy(void *target, const void *source, size_t size);
void *watched_memmove(void *target, const void *source, size_t size);
void *watched_memset(void *target, int byte, size_t size);
void *watched_mem_sbrk(intptr_t increment);
void *watched_sbrk(intptr_t increment);
int watched_munmap(void *start, size_t size);
void watched_mem_unmap(void *start, size_t size);
void watched_bzero(void *target, size_t size);
uint64_t watched_mem_read(const void *address, size_t size);
void watched_mem_write(void *address, uint64_t value, size_t size);
void *watched_malloc(size_t size);
void *watched_calloc(size_t count, size_t size);
void *watched_realloc(void *payload, size_t size);
void watched_free(void *payload);
_Noreturn void watched___assert_fail(const char *condition);

void __tsan_init(void) {
}

/* The other calls that need nothing done. */
void __tsan_func_entry(void) __attribute__((alias("__tsan_init")));
void __tsan_func_exit(void) __attribute__((alias("__tsan_init")));
void __tsan_atomic_signal_fence(void) __attribute__((alias("__tsan_init")));
void __tsan_atomic_thread_fence(void) __attribute__((alias("__tsan_init")));
void __asan_handle_no_return(void) __attribute__((alias("__tsan_init")));

void *watched_memcpy(void *target, const void *source, size_t size) {
    watch_copy((uintptr_t)target, (uintptr_t)source, size, false, __builtin_frame_address(0));
    return memmove(target, source, size);
}

void *watched_memmove(void *target, const void *source, size_t size) {
    watch_copy((uintptr_t)target, (uintptr_t)source, size, true, __builtin_frame_address(0));
    return memmove(target, source, size);
}

void *watched_memset(void *target, int byte, size_t size) {
    watch_access((uintptr_t)target, size, true, __builtin_frame_address(0));
    return memset(target, byte, size);
}

void *watched_mem_sbrk(intptr_t increment) {
    void *old_break = mem_sbrk(increment);
    watch_growth(old_break, (size_t)increment, __builtin_frame_address(0));
    return old_break;
}

/* The calls that can give memory back. */
void *watched_sbrk(intptr_t increment) {
    watcher.system_frame = __builtin_frame_address(0);
    return system_sbrk(increment);
}

int watched_munmap(void *start, size_t size) {
    watcher.system_frame = __builtin_frame_address(0);
    return system_munmap(start, size);
}

void watched_mem_unmap(void *start, size_t size) {
    watcher.system_frame = __builtin_frame_address(0);
    mem_unmap(start, size);
}

/* The same, under the courses' names. */
void *watched_ds_sbrk(intptr_t) __attribute__((alias("watched_sbrk")));
void watched_munmap_to_system(void *, size_t) __attribute__((alias("watched_mem_unmap")));
void *watched_mm_sbrk(intptr_t) __attribute__((alias("watched_mem_sbrk")));
void *watched_mem_memcpy(void *, const void *, size_t) __attribute__((alias("watched_memmove")));
void *watched_mm_memcpy(void *, const void *, size_t) __attribute__((alias("watched_memmove")));
void *watched_mem_memset(void *, int, size_t) __attribute__((alias("watched_memset")));
void *watched_mm_memset(void *, int, size_t) __attribute__((alias("watched_memset")));

void watched_bzero(void *target, size_t size) {
    watch_access((uintptr_t)target, size, true, __builtin_frame_address(0));
    memset(target, 0, size);
}

uint64_t watched_mem_read(const void *address, size_t size) {
    watch_access((uintptr_t)address, size, false, __builtin_frame_address(0));
    return mem_read(address, size);
}

void watched_mem_write(void *address, uint64_t value, size_t size) {
    watch_access((uintptr_t)address, size, true, __builtin_frame_address(0));
    mem_write(address, value, size);
}

static void forbid(const char *function, void *const *frame) {
    if (job->task.watch != WATCH_FAULTS || job->progress.phase == PHASE_CHECKER)
        return; /* a checker is a debugging aid, and may use what it likes */
    struct fault slip = {FAULT_LIBC_CALL};
    snprintf(slip.text, sizeof slip.text, "%s", function);
    watch_slip(slip, frame);
}

void *watched_malloc(size_t size) {
    forbid("malloc", __builtin_frame_address(0));
    return malloc(size);
}

void *watched_calloc(size_t count, size_t size) {
    forbid("calloc", __builtin_frame_address(0));
    return calloc(count, size);
}

void *watched_realloc(void *payload, size_t size) {
    forbid("realloc", __builtin_frame_address(0));
    return realloc(payload, size);
}

void watched_free(void *payload) {
    forbid("free", __builtin_frame_address(0));
    free(payload);
}

/* libc's abort keeps no frame pointers, so the stack must be taken before it is called. */
_Noreturn void watched___assert_fail(const char *condition) {
    snprintf(job->outcome.fault.text, sizeof job->outcome.fault.text, "%s", condition);
    watch_fail(FAULT_ASSERTION, 0, 0, __builtin_frame_address(0));
}
