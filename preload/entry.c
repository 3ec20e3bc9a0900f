#include "platform/platform.h"
#include "preload/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)
void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *payload, size_t size);
void free(void *payload);
int posix_memalign(void **result, size_t alignment, size_t size);
void *aligned_alloc(size_t alignment, size_t size);
void *reallocarray(void *payload, size_t count, size_t size);
void *memalign(size_t alignment, size_t size);
void *valloc(size_t size);
void *pvalloc(size_t size);
size_t malloc_usable_size(void *payload);
#pragma GCC visibility pop

enum { FORK_PATIENCE_NS = 1000000, MAX_POSTPONED = 1024 };
enum place { OUTSIDE, IN_BACKEND, IN_FORK, SHUT_OUT };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local enum place place __attribute__((tls_model("initial-exec")));
static struct board *board;
static struct process_entry *self;
static unsigned depth;
static atomic_bool is_forking;
static void *_Atomic postponed_frees[MAX_POSTPONED];

/* ---- Spare blocks ----
 * For the few calls that the backend cannot take: a nested one, as from dlsym or a student's
 * printf, or one that a fork is waiting for. Each is a mapping of its own.
 *
 *     [ unused ][ seal, size ][ payload, half a page in ... ] */

enum { SPARE_OFFSET = 2048, SMALLEST_PAGE = 4096 };
static const uintptr_t SEAL = (uintptr_t)0x9e3779b97f4a7c15;

struct spare {
    uintptr_t seal;
    size_t size;
};

static struct spare *spare_of(void *payload) {
    return (struct spare *)payload - 1;
}

static bool is_spare(void *payload) {
    return (uintptr_t)payload % SMALLEST_PAGE == SPARE_OFFSET &&
           spare_of(payload)->seal == (SEAL ^ (uintptr_t)payload);
}

static void *take_spare(size_t size, size_t alignment) {
    char *mapping = alignment <= SPARE_OFFSET && size < PTRDIFF_MAX
                        ? platform_reserve(NULL, SPARE_OFFSET + size)
                        : NULL;
    if (!mapping)
        return NULL;
    char *payload = mapping + SPARE_OFFSET;
    *spare_of(payload) = (struct spare){SEAL ^ (uintptr_t)payload, size};
    return payload;
}

/* ---- Processes and threads ---- */

static struct board *open_board(void) {
    const char *path = getenv(BOARD_VARIABLE);
    int fd = path ? open(path, O_RDWR) : -1;
    if (fd < 0)
        return NULL;
    void *mapping = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return mapping == MAP_FAILED ? NULL : mapping;
}

/* Opening a file is a cancellation point, and a thread must not end with the lock held. */
static void sign_in(bool forked) {
    static struct process_entry unlisted;
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (!forked)
        board = open_board();
    uint64_t number = board ? ++board->process_count : 0;
    self = number >= 1 && number <= MAX_PROCESSES ? &board->processes[number - 1] : &unlisted;
    self->pid = getpid();
    strncpy(self->name, platform_program_name(), NAME_SIZE - 1);
    backend_start(board, self, number, forked);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* A fork holds our lock while it takes libc's own, such as those of stdio. A thread that holds one
 * of those may be waiting here, so no thread waits long for a fork. Nor does a child wait for a
 * thread that stayed with its parent. */
static bool take_lock(void) {
    if (pthread_mutex_trylock(&lock) == 0)
        return true;
    do {
        struct timespec end;
        clock_gettime(CLOCK_REALTIME, &end);
        end.tv_nsec += FORK_PATIENCE_NS;
        end = (struct timespec){end.tv_sec + end.tv_nsec / 1000000000, end.tv_nsec % 1000000000};
        if (pthread_mutex_timedlock(&lock, &end) == 0)
            return true;
    } while (!is_forking && (!self || self->pid == getpid()));
    return false;
}

/* Returns where this thread was, for leave; or SHUT_OUT if it must do without the backend. */
static enum place enter(void) {
    enum place before = place;
    if (before == OUTSIDE ? !take_lock() : before == IN_BACKEND && !backend_is_reentrant())
        return SHUT_OUT;
    place = IN_BACKEND;
    depth++;
    if (!self)
        sign_in(false);
    return before;
}

static void leave(enum place before) {
    depth--;
    if (before == OUTSIDE)
        pthread_mutex_unlock(&lock);
    place = before;
}

bool is_nested_call(void) {
    return depth > 1;
}

static void postpone_free(void *payload) {
    for (size_t i = 0; i < MAX_POSTPONED && payload; i++)
        payload = atomic_exchange(&postponed_frees[i], payload);
}

/* No other thread may be half way through a call when a lab allocator's heap is copied. libc sees
 * to that for its own. */
static void before_fork(void) {
    if (backend_is_reentrant())
        return;
    while (enter() == SHUT_OUT) /* by another thread's fork */
        continue;
    place = IN_FORK;
    is_forking = true;
}

static void end_fork(void) {
    is_forking = false;
    leave(OUTSIDE);
    for (size_t i = 0; i < MAX_POSTPONED; i++)
        if (postponed_frees[i])
            free(atomic_exchange(&postponed_frees[i], NULL));
}

static void after_fork_in_parent(void) {
    if (place == IN_FORK)
        end_fork();
}

/* The thread that held the lock may not have come along. */
static void after_fork_in_child(void) {
    pthread_mutex_init(&lock, NULL);
    pthread_mutex_lock(&lock);
    place = IN_BACKEND;
    depth = 1;
    sign_in(true);
    end_fork();
}

__attribute__((constructor)) static void start(void) {
    enum place before = enter(); /* what this allocates is not the program's */
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    leave(before);
}

/* ---- The malloc family ---- */

static void *fail_with(int error) {
    errno = error;
    return NULL;
}

static void *allocate(size_t size, size_t alignment, bool zeroed) {
    enum place before = enter();
    if (before == SHUT_OUT)
        return take_spare(size, alignment);
    void *payload = backend_allocate(size, alignment, zeroed);
    self->requests += !is_nested_call();
    leave(before);
    return payload ? payload : fail_with(ENOMEM);
}

void *malloc(size_t size) {
    return allocate(size, 0, false);
}

void *calloc(size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? fail_with(ENOMEM)
                                                       : allocate(total, 0, true);
}

void free(void *payload) {
    if (!payload)
        return;
    int saved_errno = errno;
    enum place before;
    if (is_spare(payload)) {
        munmap((char *)payload - SPARE_OFFSET, SPARE_OFFSET + spare_of(payload)->size);
    } else if ((before = enter()) == SHUT_OUT) {
        postpone_free(payload);
    } else {
        backend_release(payload);
        self->requests += !is_nested_call();
        leave(before);
    }
    errno = saved_errno;
}

size_t malloc_usable_size(void *payload) {
    if (!payload)
        return 0;
    return is_spare(payload) ? spare_of(payload)->size : backend_usable_size(payload);
}

static void *copy_to_new_block(void *payload, size_t size) {
    size_t old_size = malloc_usable_size(payload);
    void *moved = malloc(size);
    if (moved) {
        memcpy(moved, payload, old_size < size ? old_size : size);
        free(payload);
    }
    return moved;
}

void *realloc(void *payload, size_t size) {
    if (!payload)
        return malloc(size);
    if (size == 0) {
        free(payload);
        return NULL;
    }
    enum place before = is_spare(payload) ? SHUT_OUT : enter();
    if (before == SHUT_OUT)
        return copy_to_new_block(payload, size);
    void *resized = backend_resize(payload, size);
    self->requests += !is_nested_call();
    leave(before);
    return resized ? resized : fail_with(ENOMEM);
}

void *reallocarray(void *payload, size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? fail_with(ENOMEM)
                                                       : realloc(payload, total);
}

/* As in glibc, an alignment that is no power of two is rounded up to one. */
void *memalign(size_t alignment, size_t size) {
    if (alignment > SIZE_MAX / 2)
        return fail_with(EINVAL);
    size_t power = sizeof(void *);
    while (power < alignment)
        power *= 2;
    return allocate(size, power, false);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    void *payload = memalign(alignment, size);
    if (payload)
        *result = payload;
    return payload ? 0 : ENOMEM;
}

void *valloc(size_t size) {
    return memalign((size_t)sysconf(_SC_PAGESIZE), size);
}

void *pvalloc(size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return size > SIZE_MAX - page ? fail_with(ENOMEM) : valloc((size + page - 1) / page * page);
}
