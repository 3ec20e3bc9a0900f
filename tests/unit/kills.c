/* Kills a process that uses a heap file at 1,000 random moments, and takes the heap up each time.
 */
#include "heapfile/heapfile.h"
#include "mm-binned.c"
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { KILLS = 1000, SLOTS = 400, LIMIT = 256 << 20, MARKED = 48 };
static const char PATH[] = "kills.heap";

/* What the program has been handed. A slot is emptied before a call that may take its block. */
static volatile struct ledger {
    struct {
        char *payload;
        size_t size;
        int fill;
    } slots[SLOTS];
    int is_running;
} * ledger;

/* Only the ends, where tags would land, so that most of the time is spent in the allocator. */
static size_t marked(size_t size) {
    return size < MARKED ? size : MARKED;
}

static bool is_intact(size_t slot) {
    const char *payload = ledger->slots[slot].payload;
    size_t size = ledger->slots[slot].size, count = marked(size);
    int fill = ledger->slots[slot].fill;
    return !payload || (holds(payload, fill, count) && holds(payload + size - count, fill, count));
}

_Noreturn static void work_for_ever(uint64_t random) {
    for (ledger->is_running = 1;;) {
        size_t slot = random_between(&random, 0, SLOTS - 1), size = random_size(&random, 17);
        char *payload = ledger->slots[slot].payload;
        if (!is_intact(slot))
            _exit(1);
        ledger->slots[slot].payload = NULL;
        if (payload && size % 8 != 1) {
            mm_free(payload);
            continue;
        }
        if (!(payload = mm_realloc(payload, size)))
            _exit(1);
        ledger->slots[slot].size = size;
        ledger->slots[slot].fill = (int)random_between(&random, 1, 255);
        memset(payload, ledger->slots[slot].fill, marked(size));
        memset(payload + size - marked(size), ledger->slots[slot].fill, marked(size));
        keep_order();
        ledger->slots[slot].payload = payload;
    }
}

static bool kill_a_worker(uint64_t *random) {
    int status;
    ledger->is_running = 0;
    pid_t pid = fork();
    if (pid == 0)
        work_for_ever(*random);
    do
        nanosleep(&(struct timespec){.tv_nsec = (long)random_between(random, 1, 200000)}, NULL);
    while (!ledger->is_running);
    kill(pid, SIGKILL);
    return waitpid(pid, &status, 0) == pid && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

static size_t covered;

static void count_covered(void *start, size_t size, int kind) {
    for (size_t slot = 0; kind == WALK_USED && slot < SLOTS; slot++) {
        size_t offset = (uintptr_t)ledger->slots[slot].payload - (uintptr_t)start;
        covered += offset < size && ledger->slots[slot].size <= size - offset;
    }
}

static bool has_every_block(void) {
    size_t live = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (!is_intact(slot))
            return false;
        live += ledger->slots[slot].payload != NULL;
    }
    covered = 0;
    mm_heapwalk(count_covered);
    return covered == live && mm_checkheap(__LINE__);
}

int main(void) {
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t random = 1;
    int kills = 0, repairs = 0;
    bool ok = !mem_attach_file(PATH, ALIGNMENT, LIMIT) && mm_init() == 0;
    for (; ok && kills < KILLS; kills++) {
        ok = kill_a_worker(&random);
        mem_detach();
        ok = ok && !mem_attach_file(PATH, ALIGNMENT, LIMIT);
        repairs += ok && state()->in_call;
        ok = ok && mm_resume() == 0 && has_every_block();
        if (kills % 50 == 49) { /* a young heap, so that kills meet growth too */
            mem_detach();
            unlink(PATH);
            memset((void *)ledger, 0, sizeof *ledger);
            ok = ok && !mem_attach_file(PATH, ALIGNMENT, LIMIT) && mm_init() == 0;
        }
    }
    check(ok, "binned: 1,000 kills lose no block and leave a sound heap");
    check(repairs > KILLS / 20, "binned: many of those kills fell inside a call");
    return 0;
}
