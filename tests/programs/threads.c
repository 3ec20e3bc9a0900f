/* Two correct uses of threads that a lock around malloc can turn into a deadlock.
 *
 *   threads cancel   cancels a worker that does nothing but allocate
 *   threads fork     forks while one thread reads lines and another flushes every stream */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *allocate_for_ever(void *unused) {
    for (;; pthread_testcancel())
        for (int i = 0; i < 200000; i++)
            free(malloc(32));
    return unused;
}

static void *read_for_ever(void *stream) {
    for (;;) {
        char *line = NULL;
        size_t size = 0;
        rewind(stream);
        if (getline(&line, &size, stream) < 0)
            abort();
        free(line);
    }
}

static void *flush_for_ever(void *unused) {
    for (;;)
        fflush(NULL);
    return unused;
}

static void cancel_workers(void) {
    for (int i = 0; i < 5; i++) {
        pthread_t worker;
        pthread_create(&worker, NULL, allocate_for_ever, NULL);
        usleep(10000);
        pthread_cancel(worker);
        pthread_join(worker, NULL);
        free(malloc(1));
    }
}

static void fork_among_streams(const char *path) {
    pthread_t thread;
    pthread_create(&thread, NULL, read_for_ever, fopen(path, "r"));
    pthread_create(&thread, NULL, flush_for_ever, NULL);
    for (int i = 0; i < 100; i++) {
        if (fork() == 0) {
            free(malloc(1));
            _exit(0);
        }
        wait(NULL);
    }
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "cancel") == 0)
        cancel_workers();
    else
        fork_among_streams(argv[0]);
    _exit(5);
}
