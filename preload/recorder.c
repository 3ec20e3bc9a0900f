/* `mdriver record`: passes each call on to libc, and tells the driver of it. */
#include "platform/platform.h"
#include "preload/backend.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    void *(*aligned_alloc)(size_t, size_t);
    size_t (*usable_size)(void *);
} libc;

static struct board *board; /* NULL unless this process is being recorded */
static uint64_t written, room_until;
static bool *is_same_process; /* false in a child that was forked behind pthread_atfork's back */

/* Sleeping is a cancellation point, which malloc must not be: the lock is held. */
static bool wait_for_room(void) {
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool is_wanted;
    while ((is_wanted = !board->closed) && (room_until = board->read + RING_SIZE) == written) {
        if (kill((pid_t)board->driver_pid, 0) != 0 && errno == ESRCH)
            board->closed = true;
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return is_wanted;
}

static void report(const void *old_address, const void *new_address, size_t size) {
    if (board && !*is_same_process)
        board = NULL;
    if (board && written == room_until && !wait_for_room())
        board = NULL;
    if (!board || is_nested_call())
        return;
    board->ring[written++ % RING_SIZE] =
        (struct call){(uintptr_t)old_address, (uintptr_t)new_address, size};
    atomic_store_explicit(&board->written, written, memory_order_release);
}

static bool claims_recording(struct board *shared, const struct process_entry *self,
                             uint64_t number) {
    uint64_t nobody = 0;
    if (shared->chosen_name[0])
        return strcmp(shared->chosen_name, self->name) == 0 &&
               atomic_compare_exchange_strong(&shared->recorded_number, &nobody, number);
    bool is_chosen =
        shared->chosen_number ? shared->chosen_number == number : shared->command_pid == self->pid;
    if (is_chosen)
        shared->recorded_number = number;
    return is_chosen;
}

void backend_start(struct board *shared, struct process_entry *self, uint64_t number, bool forked) {
    if (!forked) {
        is_same_process = platform_reserve_unshared(sizeof *is_same_process);
        libc.malloc = (void *(*)(size_t))platform_next_function("malloc");
        libc.calloc = (void *(*)(size_t, size_t))platform_next_function("calloc");
        libc.realloc = (void *(*)(void *, size_t))platform_next_function("realloc");
        libc.free = (void (*)(void *))platform_next_function("free");
        libc.aligned_alloc = (void *(*)(size_t, size_t))platform_next_function("aligned_alloc");
        libc.usable_size = (size_t(*)(void *))platform_next_function("malloc_usable_size");
    }
    board = shared && is_same_process && claims_recording(shared, self, number) ? shared : NULL;
    if (board) {
        *is_same_process = true;
        written = room_until = board->written;
        report(NULL, NULL, 0); /* after an exec, what went before is another program's */
    }
}

/* musl's calloc calls malloc, for one. */
bool backend_is_reentrant(void) {
    return libc.usable_size != NULL;
}

void *backend_allocate(size_t size, size_t alignment, bool zeroed) {
    void *payload = alignment ? libc.aligned_alloc(alignment, size)
                    : zeroed  ? libc.calloc(1, size)
                              : libc.malloc(size);
    if (payload)
        report(NULL, payload, size);
    return payload;
}

void *backend_resize(void *payload, size_t size) {
    void *resized = libc.realloc(payload, size);
    if (resized)
        report(payload, resized, size);
    return resized;
}

void backend_release(void *payload) {
    report(payload, NULL, 0);
    libc.free(payload);
}

size_t backend_usable_size(void *payload) {
    return libc.usable_size(payload);
}
