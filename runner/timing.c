/* The timed replay. The allocator and libc take turns, so that whatever else the machine does slows
 * both alike. Every length of time here is this thread's own CPU time, so a busy machine gets as
 * many replays as an idle one. */
#include "memory/memory.h"
#include "platform/platform.h"
#include "runner/calls.h"
#include "runner/runner.h"

#include <stdlib.h>
#include <string.h>

enum { PATIENCE_FACTOR = 10, LONG_TRACE = 500000, MOST_WARMED = 256 << 20, WARMED_PER_OP = 8192 };
enum { USUAL_ROUNDS = 7, MOST_ROUNDS = 5 * USUAL_ROUNDS, OVERTIME_FACTOR = 4 };
static const double STEADY_SPREAD = 0.03;

/* Reading the CPU clock is a system call, which would disturb a replay as tiny as this. Of a batch
 * of them, nearly all run without a break. */
enum { TINY_REPLAY_NS = 10000, TINY_BATCH = 16 };

/* A replay that is shorter than this is over before the caches are warm. */
static const uint64_t SHORT_REPLAY_NS = 2000000;

/* One that is longer than this evens out its own noise, and is not worth repeating. */
static const uint64_t LONG_REPLAY_NS = 100000000;

static struct mdriver_allocator libc = {
    .malloc = malloc, .free = free, .realloc = realloc, .calloc = calloc, .memory = MEMORY_FOREIGN};

/* For an allocator without realloc: its ops, and how much each move among them copies. */
static const op_t *own_ops;
static size_t *move_sizes;

static void **slots;
static size_t checked_peak;
static uint64_t wall_clock_cost;

static uint64_t cpu_ns(void) {
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static uint64_t wall_ns(void) {
    return clock_ns(CLOCK_MONOTONIC);
}

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* MIT's `w` request: each byte depends on the one before, so no compiler can skip the walk. */
static void write_through(unsigned char *bytes, size_t size) {
    for (size_t i = 1; i < size; i++)
        bytes[i] = (unsigned char)(bytes[i - 1] + 1);
}

static void *move(const struct mdriver_allocator *allocator, void *old, size_t kept, size_t size) {
    void *moved = size ? allocator->malloc(size) : NULL;
    if (moved && old)
        memcpy(moved, old, kept);
    if (old)
        allocator->free(old);
    return moved;
}

static void replay_rare(const struct mdriver_allocator *allocator, const op_t *at) {
    op_t op = *at;
    void **slot = &slots[op_slot(op)];
    size_t size = (size_t)op_size(op);
    if (op_kind(op) == OP_MOVE)
        *slot = move(allocator, *slot, move_sizes[at - own_ops], size);
    else if (op_kind(op) == OP_REALLOC_NULL)
        *slot = allocator->realloc ? allocator->realloc(NULL, size) : allocator->malloc(size);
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
            replay_rare(allocator, op++);
        }
    }
}

/* An allocator that ends with another heap on the same requests may have tripped over the old
 * bytes. The driver then runs it again, with clearing. */
static void expect_same_heap(void) {
    if (job->task.clearing == CLEAR_CHECKED && memory_peak() != checked_peak)
        fail(FAULT_UNSTEADY);
}

/* The wall clock is the finer of the two, and it shows less only when the thread ran without a
 * break, so the lesser is the truth. */
static uint64_t time_one_replay(const struct mdriver_allocator *allocator, bool is_tiny) {
    job->progress.beat++;
    if (!is_foreign(allocator) && job->task.clearing == CLEAR_ALWAYS)
        memory_clear();
    refresh(allocator);
    uint64_t cpu_start = is_tiny ? 0 : cpu_ns(), wall_start = wall_ns();
    if (!call_init(allocator))
        fail(FAULT_INIT);
    replay_bare(allocator, allocator == &libc ? ops : own_ops);
    uint64_t wall = wall_ns() - wall_start, cpu = is_tiny ? wall : cpu_ns() - cpu_start;
    if (is_foreign(allocator))
        replay_bare(allocator, ops + job->task.op_count + 1);
    else
        expect_same_heap();
    return wall > wall_clock_cost && cpu > 0 ? smaller(wall - wall_clock_cost, cpu) : 1;
}

/* The first replay of a turn finds the caches full of the other's heap, so a short one is never the
 * only one. */
static uint64_t take_turn(const struct mdriver_allocator *allocator, uint64_t duration) {
    job->progress.phase = allocator == &libc ? PHASE_LIBC : PHASE_TIMING;
    uint64_t deadline = cpu_ns() + duration, best = time_one_replay(allocator, false);
    if (best > SHORT_REPLAY_NS && best > duration)
        return best;
    do
        for (int left = best < TINY_REPLAY_NS ? TINY_BATCH : 1; left > 0; left--)
            best = smaller(best, time_one_replay(allocator, best < TINY_REPLAY_NS));
    while (cpu_ns() + best / 2 < deadline);
    return best;
}

static uint64_t measure_wall_clock_cost(void) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 64; i++) {
        uint64_t start = wall_ns();
        least = smaller(least, wall_ns() - start);
    }
    return least;
}

/* The checked replay mapped the allocator's pages. libc cuts its heap at other places in each
 * replay, so one replay is not enough to map all of its own. */
static void warm_libc(void) {
    uint64_t heap = job->task.peak_payload + job->task.peak_payload / 8;
    size_t bytes = (size_t)smaller(heap, smaller(MOST_WARMED, WARMED_PER_OP * job->task.op_count));
    char *volatile block = libc.malloc(bytes + 1);
    if (block)
        platform_map_pages(block, bytes);
    libc.free(block);
    if (job->task.op_count < LONG_TRACE) /* a long replay warms the caches by itself */
        time_one_replay(&libc, false);
}

/* Rounds that disagree earn more of them, up to several times the budget. */
static bool wants_round(const struct rounds *rounds, uint64_t elapsed) {
    uint64_t budget = job->task.time_budget_ns;
    if (rounds->count > 0 && rounds->fastest_ns[0] > LONG_REPLAY_NS)
        return elapsed < budget && rounds->count < USUAL_ROUNDS;
    if (rounds->count < KEPT_ROUNDS || (rounds->count < USUAL_ROUNDS && elapsed < budget))
        return true;
    return spread_of(rounds) > STEADY_SPREAD && rounds->count < MOST_ROUNDS &&
           elapsed < OVERTIME_FACTOR * budget;
}

static const op_t *with_moves(void) {
    op_t *copy = reserve((job->task.op_count + 1) * sizeof *copy);
    size_t *sizes = reserve(job->task.slot_count * sizeof *sizes);
    move_sizes = reserve(job->task.op_count * sizeof *move_sizes);
    for (uint64_t i = 0; i <= job->task.op_count; i++) {
        op_t op = copy[i] = ops[i];
        if (op_kind(op) == OP_REALLOC) {
            copy[i] = make_op(OP_MOVE, op_slot(op), op_size(op));
            move_sizes[i] = (size_t)smaller(sizes[op_slot(op)], op_size(op));
        }
        if (op_kind(op) != OP_WRITE)
            sizes[op_slot(op)] = (size_t)op_size(op);
    }
    return copy;
}

/* A preloaded library has taken the names. */
static void find_libc_itself(void) {
    if (!is_foreign(&mdriver_allocator) || !platform_library_function(NULL, "malloc"))
        return;
    libc.malloc = (void *(*)(size_t))platform_library_function(NULL, "malloc");
    libc.free = (void (*)(void *))platform_library_function(NULL, "free");
    libc.realloc = (void *(*)(void *, size_t))platform_library_function(NULL, "realloc");
    libc.calloc = (void *(*)(size_t, size_t))platform_library_function(NULL, "calloc");
}

void replay_timed(uint64_t checked_ns) {
    struct rounds *own = &job->outcome.own, *theirs = &job->outcome.libc;
    uint64_t turn = job->task.time_budget_ns / (2 * (uint64_t)USUAL_ROUNDS);
    slots = reserve(job->task.slot_count * sizeof *slots);
    own_ops = mdriver_allocator.realloc ? ops : with_moves();
    find_libc_itself();
    checked_peak = memory_peak();
    wall_clock_cost = measure_wall_clock_cost();
    job->progress.patience_ns = PATIENCE_FACTOR * checked_ns;
    job->progress.phase = PHASE_LIBC;
    warm_libc();
    /* libc's rounds go on alone after a slow allocator's, so each side has its own account. */
    for (uint64_t own_ns = 0, libc_ns = 0;;) {
        bool own_wanted = wants_round(own, 2 * own_ns);
        if (!own_wanted && !wants_round(theirs, 2 * libc_ns))
            return;
        uint64_t start = cpu_ns();
        if (own_wanted || own->fastest_ns[0] < SHORT_REPLAY_NS)
            add_round(own, take_turn(&mdriver_allocator, turn));
        uint64_t middle = cpu_ns();
        add_round(theirs, take_turn(&libc, turn));
        own_ns += middle - start;
        libc_ns += cpu_ns() - middle;
    }
}
