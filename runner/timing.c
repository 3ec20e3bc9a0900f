/* The timed replay. The allocator and libc take turns, so that whatever else the machine does slows
 * both, and each turn keeps its best time, because noise only ever adds. */
#include "platform/platform.h"
#include "runner/arena.h"
#include "runner/calls.h"
#include "runner/runner.h"

#include <stdlib.h>
#include <string.h>

enum { PATIENCE_FACTOR = 10, MIN_ROUNDS = 3, LONG_TRACE = 500000, MOST_WARMED = 256 << 20 };
static const uint64_t SLOW_REPLAY_NS = 25000000; /* longer than this, noise hardly matters */

static const struct mdriver_allocator libc = {
    .malloc = malloc, .free = free, .realloc = realloc, .calloc = calloc, .is_foreign = 1};

static void **slots;
static uint64_t clock_cost;

/* MIT's `w` request: each byte depends on the one before, so no compiler can skip the walk. */
static void write_through(unsigned char *bytes, size_t size) {
    for (size_t i = 1; i < size; i++)
        bytes[i] = (unsigned char)(bytes[i - 1] + 1);
}

static void replay_rare(const struct mdriver_allocator *allocator, op_t op) {
    void **slot = &slots[op_slot(op)];
    size_t size = (size_t)op_size(op);
    if (op_kind(op) == OP_REALLOC_NULL)
        *slot = allocator->realloc(NULL, size);
    else if (op_kind(op) == OP_CALLOC)
        *slot = allocator->calloc ? call_calloc(allocator, size) : allocator->malloc(size);
    else
        write_through(*slot, size);
}

/* Anything added to this loop shows in every figure. Requests come in runs of one kind, and with an
 * inner loop for each kind, a request costs one branch besides its call. */
__attribute__((noinline, aligned(64))) static void
replay_bare(const struct mdriver_allocator *allocator, const op_t *op) {
    void *(*const allocate)(size_t) = allocator->malloc;
    void (*const release)(void *) = allocator->free;
    void **const table = slots;
    for (;;) {
        for (; op_kind(*op) == OP_MALLOC; op++)
            table[op_slot(*op)] = allocate((size_t)op_size(*op));
        for (; op_kind(*op) == OP_FREE; op++)
            release(table[op_slot(*op)]);
        if (op_kind(*op) == OP_REALLOC) {
            table[op_slot(*op)] = allocator->realloc(table[op_slot(*op)], (size_t)op_size(*op));
            op++;
        } else if (__builtin_expect(op_kind(*op) != OP_MALLOC, 0)) {
            if (op_kind(*op) == OP_END)
                return;
            replay_rare(allocator, *op++);
        }
    }
}

void clear_heap(void) {
    memset(mem_arena.start, 0, (size_t)job->outcome.heap_size + ARENA_SLACK / 2);
}

/* An allocator that ends with another heap on the same requests may have tripped over the old
 * bytes. The driver then runs it again, with clearing. */
static void expect_same_heap(const struct mdriver_allocator *allocator) {
    if (!job->task.clears_heap && !allocator->owns_segment &&
        mem_arena.size != job->outcome.heap_size)
        fail(FAULT_UNSTEADY);
}

static uint64_t time_one_replay(const struct mdriver_allocator *allocator) {
    job->progress.beat++;
    if (!allocator->is_foreign && job->task.clears_heap)
        clear_heap();
    uint64_t start = now_ns();
    if (!call_init(allocator))
        fail(FAULT_INIT);
    replay_bare(allocator, ops);
    uint64_t elapsed = now_ns() - start;
    if (allocator->is_foreign)
        replay_bare(allocator, ops + job->task.op_count + 1);
    else
        expect_same_heap(allocator);
    return elapsed > clock_cost ? elapsed - clock_cost : 1;
}

static uint64_t take_turn(const struct mdriver_allocator *allocator, uint64_t duration) {
    job->progress.phase = allocator == &libc ? PHASE_LIBC : PHASE_TIMING;
    uint64_t best = UINT64_MAX, end = now_ns() + duration;
    do {
        uint64_t elapsed = time_one_replay(allocator);
        best = elapsed < best ? elapsed : best;
    } while (now_ns() + best / 2 < end);
    return best;
}

static uint64_t measure_clock_cost(void) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 64; i++) {
        uint64_t start = now_ns(), elapsed = now_ns() - start;
        least = elapsed < least ? elapsed : least;
    }
    return least;
}

/* The checked replay mapped the allocator's pages. libc cuts its heap at other places in each
 * replay, so one replay is not enough to map all of its own. */
static void warm_libc(void) {
    uint64_t wanted = job->task.peak_payload + job->task.peak_payload / 8;
    size_t bytes = (size_t)(wanted < MOST_WARMED ? wanted : MOST_WARMED);
    char *volatile block = malloc(bytes + 1);
    if (block)
        platform_map_pages(block, bytes);
    free(block);
    if (job->task.op_count < LONG_TRACE) /* a long replay warms the caches by itself */
        take_turn(&libc, 0);
}

static bool has_enough_rounds(uint64_t elapsed) {
    uint64_t rounds = job->outcome.rounds, budget = job->task.time_budget_ns;
    if (rounds == TIMING_ROUNDS)
        return true;
    return elapsed > budget && (rounds >= MIN_ROUNDS || job->outcome.own_ns[0] > SLOW_REPLAY_NS);
}

void replay_timed(uint64_t checked_ns) {
    struct outcome *outcome = &job->outcome;
    uint64_t turn = job->task.time_budget_ns / (2 * (uint64_t)TIMING_ROUNDS);
    slots = reserve(job->task.slot_count * sizeof *slots);
    clock_cost = measure_clock_cost();
    job->progress.patience_ns = PATIENCE_FACTOR * checked_ns;
    warm_libc();
    uint64_t start = now_ns();
    do {
        outcome->own_ns[outcome->rounds] = take_turn(&mdriver_allocator, turn);
        outcome->libc_ns[outcome->rounds] = take_turn(&libc, turn);
        outcome->rounds++;
    } while (!has_enough_rounds(now_ns() - start));
}
