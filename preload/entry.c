#include "platform/platform.h"
#include "preload/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

enum { SPARE_SIZE = 1 << 20, SPARE_ALIGNMENT = 16 };
enum place { OUTSIDE, IN_BACKEND, IN_FORK };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local enum place place __attribute__((tls_model("initial-exec")));
static struct board *board;
static struct process_entry *self;
static unsigned depth;

/* ---- Spare memory ----
 * For the few nested calls that the backend cannot take, as from dlsym or a student's printf. It is
 * never freed. */

static _Alignas(SPARE_ALIGNMENT) char spare[SPARE_SIZE];
static size_t spare_used;

static bool is_spare(const void *payload) {
    return (uintptr_t)payload - (uintptr_t)spare < SPARE_SIZE;
}

static size_t *spare_size_of(void *payload) {
    return (size_t *)payload - 1;
}

static void *take_spare(size_t size, size_t alignment) {
    size_t start =
        (spare_used + sizeof(size_t) + SPARE_ALIGNMENT - 1) & ~(size_t)(SPARE_ALIGNMENT - 1);
    if (alignment > SPARE_ALIGNMENT || start >= SPARE_SIZE || size >= SPARE_SIZE - start)
        return NULL;
    spare_used = start + size;
    *spare_size_of(spare + start) = size;
    return spare + start;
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

static void sign_in(bool forked) {
    static struct process_entry unlisted;
    int saved_errno = errno;
    if (!forked)
        board = open_board();
    uint64_t number = board ? ++board->process_count : 0;
    self = number >= 1 && number <= MAX_PROCESSES ? &board->processes[number - 1] : &unlisted;
    self->pid = getpid();
    strncpy(self->name, platform_program_name(), NAME_SIZE - 1);
    backend_start(board, self, number, forked);
    errno = saved_errno;
}

/* Returns where this thread was, for leave. In a fork it holds the lock already. */
static enum place enter(void) {
    enum place before = place;
    place = IN_BACKEND;
    if (before == OUTSIDE)
        pthread_mutex_lock(&lock);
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

static bool must_avoid_backend(void) {
    return place == IN_BACKEND && !backend_is_reentrant();
}

/* No other thread may be half way through a call when the heap is copied. */
static void before_fork(void) {
    enter();
    place = IN_FORK;
}

static void after_fork_in_parent(void) {
    leave(OUTSIDE);
}

static void after_fork_in_child(void) {
    place = IN_BACKEND;
    sign_in(true);
    leave(OUTSIDE);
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
    if (must_avoid_backend())
        return take_spare(size, alignment);
    enum place before = enter();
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
    if (!payload || is_spare(payload) || must_avoid_backend())
        return;
    int saved_errno = errno;
    enum place before = enter();
    backend_release(payload);
    self->requests += !is_nested_call();
    leave(before);
    errno = saved_errno;
}

size_t malloc_usable_size(void *payload) {
    if (!payload)
        return 0;
    return is_spare(payload) ? *spare_size_of(payload) : backend_usable_size(payload);
}

static void *copy_to_new_block(void *payload, size_t size) {
    size_t old_size = malloc_usable_size(payload);
    void *moved = malloc(size);
    return moved ? memcpy(moved, payload, old_size < size ? old_size : size) : NULL;
}

void *realloc(void *payload, size_t size) {
    if (!payload)
        return malloc(size);
    if (size == 0) {
        free(payload);
        return NULL;
    }
    if (is_spare(payload) || must_avoid_backend())
        return copy_to_new_block(payload, size);
    enum place before = enter();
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
