/* Makes known requests: known [crash | kill | fork | clone | word-aligned | threads | many N] */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, SHARED_SLOTS = 64 };

static void *volatile kept[8];
static void *passed[SHARED_SLOTS];

static int make_known_requests(void) {
    void *aligned = NULL;
    kept[0] = malloc(100);
    kept[1] = calloc(3, 50);
    kept[0] = realloc(kept[0], 5000);
    kept[2] = aligned_alloc(64, 128);
    kept[3] = posix_memalign(&aligned, 4096, 70) == 0 ? aligned : NULL;
    kept[4] = realloc(kept[7], 9);
    free(kept[6]);
    int is_right = ((char *)kept[1])[149] == 0 && (uintptr_t)kept[2] % 64 == 0 &&
                   (uintptr_t)kept[3] % 4096 == 0 && (uintptr_t)kept[4] % 16 == 0 &&
                   malloc_usable_size(kept[0]) >= 5000;
    for (int i = 0; i < 5; i++)
        free(kept[i]);
    return is_right ? 7 : 1;
}

/* Threads free each other's blocks, and fork while the others are at work. */
static void *trade_blocks(void *argument) {
    for (size_t i = 0; i < 20000; i++) {
        char *block = realloc(memset(malloc(i % 300 + 1), 5, i % 300 + 1), i % 500 + 1);
        if (*block != 5)
            abort();
        free(__atomic_exchange_n(&passed[i * 7 % SHARED_SLOTS], block, __ATOMIC_SEQ_CST));
        if (i % 5000 == 0 && fork() == 0)
            _exit(make_known_requests());
    }
    while (wait(NULL) > 0)
        continue;
    return argument;
}

static void run_threads(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, trade_blocks, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void make_many_requests(long count) {
    static void *volatile slots[1024];
    for (long i = 0; i < count / 2; i++) {
        free(slots[i * 31 % 1024]);
        slots[i * 31 % 1024] = malloc((size_t)(i * 17 % 400 + 1));
    }
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    int status = make_known_requests();
    if (strcmp(mode, "crash") == 0 || strcmp(mode, "kill") == 0)
        raise(*mode == 'c' ? SIGSEGV : SIGKILL);
    if (strcmp(mode, "fork") == 0 && fork() == 0)
        _exit(!(kept[0] = malloc(4242)));
    if (strcmp(mode, "clone") == 0 && syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
        _exit(!(kept[0] = malloc(4242)));
    if (strcmp(mode, "word-aligned") == 0)
        return posix_memalign(passed, sizeof(void *), 10);
    if (strcmp(mode, "threads") == 0)
        run_threads();
    if (strcmp(mode, "many") == 0)
        make_many_requests(strtol(argv[2], NULL, 10));
    wait(NULL);
    return status;
}
