/* runner [OPS JOB]: does the job in shared memory. The two files are for running it under gdb. */
#include "heapfile/heapfile.h"
#include "memory/memory.h"
#include "memory/system.h"
#include "platform/platform.h"
#include "runner/allocator.h"
#include "runner/calls.h"
#include "runner/payload.h"
#include "runner/runner.h"
#include "runner/side.h"
#include "runner/watch.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct job *job;
const op_t *ops;

enum { MAX_RESERVATIONS = 16 };
static struct reservation {
    uintptr_t start;
    size_t size;
} reservations[MAX_RESERVATIONS];
static size_t reservation_count;

_Noreturn static void finish(void) {
    job->outcome.sbrk_refused = memory_calls().any_refused;
    job->outcome.refused_increment = (uint64_t)memory_calls().last_refused;
    fflush(stdout);
    _exit(0); /* without running anything that the allocator gave to atexit */
}

_Noreturn void fail(enum fault_kind kind) {
    job->outcome.fault.kind = kind;
    if (job->progress.phase != PHASE_TIMING)
        job->outcome.heap_size = memory_charged();
    watch_gather_evidence();
    finish();
}

_Noreturn void give_up(const char *reason) {
    snprintf(job->outcome.trouble, sizeof job->outcome.trouble, "%s", reason);
    finish();
}

void *reserve(uint64_t bytes) {
    void *memory = bytes < SIZE_MAX ? platform_reserve(NULL, (size_t)bytes + 1) : NULL;
    if (!memory)
        give_up("there is not enough address space for the checks; try a lower --heap-limit");
    if (reservation_count < MAX_RESERVATIONS)
        reservations[reservation_count++] = (struct reservation){(uintptr_t)memory, (size_t)bytes};
    return memory;
}

bool is_reserved(uintptr_t address) {
    for (size_t i = 0; i < reservation_count; i++)
        if (address - reservations[i].start < reservations[i].size)
            return true;
    return false;
}

uint64_t clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void *map_and_close(int fd, int protection, int sharing) {
    struct stat status;
    void *mapping = MAP_FAILED;
    if (fstat(fd, &status) == 0)
        mapping = mmap(NULL, (size_t)status.st_size, protection, sharing, fd, 0);
    if (mapping == MAP_FAILED) {
        perror("runner: cannot map its job");
        _exit(2);
    }
    close(fd);
    return mapping;
}

static void state_facts(struct facts *facts) {
    const struct mdriver_allocator *allocator = &mdriver_allocator;
    *facts = (struct facts){
        .pointer_bits = 8 * sizeof(void *),
        .alignment = allocator->alignment ? (uint64_t)allocator->alignment() : 0,
        .is_foreign = is_foreign(allocator),
        .is_standalone = allocator->is_standalone,
        .has_realloc = allocator->realloc != NULL,
        .has_calloc = allocator->calloc != NULL,
        .has_checker = allocator->checker.function != NULL,
        .has_walk = allocator->walk != NULL,
        .has_resume = allocator->resume != NULL,
        .has_team = allocator->team != NULL,
    };
    for (size_t i = 0; allocator->team && i < allocator->team_words &&
                       i < sizeof facts->team / sizeof *facts->team;
         i++)
        if (allocator->team[i] >= etext && allocator->team[i] < end)
            snprintf(facts->team[i], sizeof facts->team[i], "%s", allocator->team[i]);
}

static void open_heap(const struct task *task) {
    struct memory_terms terms = terms_for(&mdriver_allocator, (size_t)task->heap_limit);
    terms.refuse_from = task->refuse_sbrk_from;
    if (task->heap_address)
        terms.address = (void *)(uintptr_t)task->heap_address;
    terms.before_release = expect_no_payload_in;
    const char *problem = NULL;
    if (task->restart_period)
        problem = mem_attach_file(task->heap_file, (unsigned)task->alignment, terms.limit);
    else if (task->heap_limit > PTRDIFF_MAX || !memory_open(terms))
        problem = "the heap cannot be mapped; try a lower --heap-limit";
    if (problem)
        give_up(problem);
    job->outcome.heap_start = (uintptr_t)memory_start();
    job->outcome.heap_span = memory_span();
}

/* After one replay the allocator has said it all. */
static void silence(int null_fd) {
    dup2(null_fd, STDOUT_FILENO);
    dup2(null_fd, STDERR_FILENO);
}

/* Returns how long the last pass took. */
static uint64_t check_passes(const struct task *task, int null_fd) {
    uint64_t start = 0;
    for (uint64_t pass = 0; pass < task->passes; pass++) {
        if (pass > 0 && task->clearing != CLEAR_NEVER)
            memory_clear();
        if (pass > 0 && !task->watch)
            silence(null_fd);
        job->progress.pass = pass;
        start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        refresh(&mdriver_allocator);
        system_protect_unmapped(true);
        replay_checked();
        system_protect_unmapped(false);
    }
    return clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

int main(int argc, char **argv) {
    ops = map_and_close(argc == 3 ? open(argv[1], O_RDONLY) : OPS_FD, PROT_READ, MAP_PRIVATE);
    job = map_and_close(argc == 3 ? open(argv[2], O_RDONLY) : JOB_FD, PROT_READ | PROT_WRITE,
                        argc == 3 ? MAP_PRIVATE : MAP_SHARED);
    const struct task *task = &job->task;
    setvbuf(stdout, NULL, _IONBF, 0); /* what is printed just before a crash matters most */
    platform_keep_libc_warm();
    int null_fd = open("/dev/null", O_WRONLY);
    open_heap(task);
    payload_imitate(task->payload_checks);
    watch_start();
    if (task->confined && !platform_confine())
        give_up("this system cannot confine allocators, which takes seccomp");
    state_facts(&job->outcome.facts);
    count_side_memory();

    uint64_t checked_ns = check_passes(task, null_fd);
    if (task->time_budget_ns) {
        silence(null_fd);
        replay_timed(checked_ns);
    }
    job->progress.phase = PHASE_DONE;
    finish();
}
