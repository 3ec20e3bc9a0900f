/* The checked replay: every result is tested before the next request is made. */
#include "memory/memory.h"
#include "runner/calls.h"
#include "runner/extents.h"
#include "runner/payload.h"
#include "runner/runner.h"
#include "runner/watch.h"

#include <signal.h>
#include <string.h>

enum {
    EAGER_COMPARE = 4096, /* a block that realloc leaves in place is compared this far at once */
};

static const struct mdriver_allocator *const allocator = &mdriver_allocator;
static int checker_approval = 1;
static uint64_t checker_thinning = 1, live_bytes;

static void *pointer_of(const struct live_block *block) {
    return (void *)(uintptr_t)block->address;
}

static size_t offset_of(const struct live_block *block) {
    return (size_t)block->address - (uintptr_t)memory_start();
}

static bool is_tracked(const struct live_block *block) {
    return block->size > 0 && !is_foreign(allocator);
}

struct live_block block_overlapping(uint64_t address, uint64_t size) {
    const struct live_block *blocks = job_blocks(job);
    for (uint64_t slot = 1; slot < job->task.slot_count; slot++) {
        const struct live_block *block = &blocks[slot];
        if (block->size && block->address < address + size &&
            address < block->address + block->size)
            return *block;
    }
    return (struct live_block){0};
}

/* ---- Tests of one block ---- */

_Noreturn static void reject(enum fault_kind kind, const struct live_block *block) {
    job->outcome.fault.address = block->address;
    job->outcome.fault.size = block->size;
    if (kind == FAULT_OVERLAP)
        job->outcome.fault.block = block_overlapping(block->address, block->size);
    fail(kind);
}

static void expect_well_placed(const struct live_block *block) {
    if (!is_tracked(block))
        return;
    size_t offset = offset_of(block);
    if (block->size > PTRDIFF_MAX)
        reject(FAULT_TOO_SMALL, block);
    if (block->address & (job->task.alignment - 1))
        reject(FAULT_MISALIGNED, block);
    if (!memory_contains((uintptr_t)block->address, (size_t)block->size))
        reject(FAULT_OUTSIDE, block);
    if (extents_overlap(offset, (size_t)block->size))
        reject(FAULT_OVERLAP, block);
}

void expect_no_payload_in(uintptr_t address, size_t size) {
    size_t misfit = (size_t)(-address & (job->task.alignment - 1));
    if (job->progress.phase != PHASE_CALL || size <= misfit ||
        !extents_overlap(address + misfit - (uintptr_t)memory_start(), size - misfit))
        return;
    job->outcome.fault.block = block_overlapping(address, size);
    watch_blame_caller();
    reject(FAULT_RELEASED, &(struct live_block){address, size});
}

static void expect_intact(const struct live_block *block, uint64_t from, uint64_t to,
                          enum fault_kind kind) {
    if (job->task.skip_payloads ||
        (kind == FAULT_GARBLED && job->task.payload_checks.only_at_realloc))
        return;
    struct damage damage = payload_compare(block, (size_t)from, (size_t)to);
    if (damage.count == 0)
        return;
    job->outcome.fault.address = block->address + damage.first;
    job->outcome.fault.size = to;
    job->outcome.fault.detail = damage.count;
    job->outcome.fault.block = *block;
    fail(kind);
}

static void expect_zeroed(const struct live_block *block) {
    const char *bytes = pointer_of(block);
    for (size_t at = 0; at < block->size; at++) {
        if (bytes[at] != 0) {
            job->outcome.fault.address = block->address + at;
            job->outcome.fault.block = *block;
            fail(FAULT_NOT_ZEROED);
        }
    }
}

/* NULL is a fair answer only when there is nothing to give, or no way to give it. */
static void expect_excuse_for_null(uint64_t size) {
    if (size == 0 || size > job->task.heap_limit ||
        (job->task.refuse_sbrk_from && memory_calls().any_refused))
        return;
    job->outcome.fault.size = size;
    fail(FAULT_NULL);
}

/* ---- The table of live blocks ---- */

static void track(const struct live_block *block) {
    if (!is_tracked(block))
        return;
    live_bytes += block->size;
    extents_add(offset_of(block), (size_t)block->size);
    memory_note_payload((uintptr_t)block->address, (size_t)block->size);
}

static void untrack(struct live_block *block) {
    if (is_tracked(block)) {
        live_bytes -= block->size;
        extents_remove(offset_of(block), (size_t)block->size);
    }
    *block = (struct live_block){0};
}

static void admit(struct live_block *slot, struct live_block block, uint64_t kept_bytes) {
    if (!job->task.skip_payloads)
        payload_fill(&block, (size_t)kept_bytes);
    track(&block);
    *slot = block;
    watch_admit(&block);
}

/* ---- One function for each request ---- */

static uint32_t seed_for(uint32_t index) {
    const uint8_t *id_bytes =
        (const uint8_t *)(ops + job->task.op_count + job->task.cleanup_count + 2);
    return job->task.payload_checks.fills_with_id ? id_bytes[index] : index;
}

static void check_malloc(struct live_block *slot, op_t op, uint32_t index) {
    uint64_t size = op_size(op);
    bool zeroed = op_kind(op) == OP_CALLOC && allocator->calloc;
    void *payload = zeroed ? call_calloc(allocator, (size_t)size) : allocator->malloc((size_t)size);
    watch_return(payload);
    struct live_block block = {(uintptr_t)payload, payload ? size : 0, index, seed_for(index)};
    if (!payload)
        expect_excuse_for_null(size);
    expect_well_placed(&block);
    if (zeroed)
        expect_zeroed(&block);
    admit(slot, block, 0);
}

static void check_free(struct live_block *slot, op_t op) {
    struct live_block old = *slot;
    if (!old.address && op_slot(op) != 0 && job->task.refuse_sbrk_from)
        return; /* its malloc was refused, so the program has nothing to free */
    expect_intact(&old, 0, old.size, FAULT_GARBLED);
    untrack(slot);
    watch_release(&old, false);
    allocator->free(pointer_of(&old));
    watch_return(NULL);
}

/* Comparing a block that stayed in place can wait until it is freed, which keeps a trace that grows
 * one block in small steps from taking quadratic time. Its ends, where tags go, are done now. */
static void expect_preserved(const struct live_block *old, uint64_t address, uint64_t kept) {
    struct live_block now = {address, old->size, old->op, old->seed};
    if (address != old->address || kept <= 2 * (uint64_t)EAGER_COMPARE) {
        expect_intact(&now, 0, kept, FAULT_NOT_PRESERVED);
    } else {
        expect_intact(&now, 0, EAGER_COMPARE, FAULT_NOT_PRESERVED);
        expect_intact(&now, kept - EAGER_COMPARE, kept, FAULT_NOT_PRESERVED);
    }
}

/* What a program does without realloc: it takes a new block, copies, and frees the old one. */
static void check_move(struct live_block *slot, op_t op, uint32_t index) {
    struct live_block fresh = {0};
    if (op_size(op) > 0)
        check_malloc(&fresh, op, index);
    if (op_size(op) > 0 && !fresh.address)
        return;
    struct live_block old = *slot;
    *slot = fresh;
    watch_call();
    if (old.address)
        check_free(&old, op);
}

static void check_realloc(struct live_block *slot, op_t op, uint32_t index) {
    struct live_block old = *slot;
    uint64_t size = op_size(op), kept = size < old.size ? size : old.size;
    expect_intact(&old, old.size <= EAGER_COMPARE ? 0 : kept, old.size, FAULT_GARBLED);
    untrack(slot);
    watch_release(&old, true);
    void *payload = allocator->realloc(pointer_of(&old), (size_t)size);
    watch_return(payload);
    if (payload && size == 0 && old.address && job->task.realloc_zero_gives_null &&
        !is_foreign(allocator))
        fail(FAULT_NOT_NULL);
    if (!payload && size > 0) {
        expect_excuse_for_null(size);
        expect_preserved(&old, old.address, old.size);
        admit(slot, old, old.size);
        return;
    }
    struct live_block block = {(uintptr_t)payload, size, index,
                               old.size ? old.seed : seed_for(index)};
    expect_well_placed(&block);
    expect_preserved(&old, block.address, kept);
    admit(slot, block, kept);
}

/* ---- Between requests ---- */

/* An int may mean "consistent" or "errors found". What it is after the first request shows which.
 */
static bool checker_needs_calibrating(void) {
    return allocator->checker.function && allocator->checker.result == mdriver_returns_int;
}

static void run_checker(bool calibrates) {
    job->progress.phase = PHASE_CHECKER;
    watch_call();
    int verdict = call_checker(allocator);
    watch_return(NULL);
    if (calibrates)
        checker_approval = verdict != 0;
    if ((verdict != 0) != checker_approval || verdict < 0) {
        job->outcome.fault.detail = (uint64_t)verdict;
        fail(FAULT_CHECKER);
    }
}

/* A checker that reads the whole heap makes a trace quadratic. Once it has had its time, it is
 * called half as often with each further slice that it takes. */
static void thin_checker(void) {
    enum { FIRST_SLICE_NS = 60000000, SLICE_NS = 4000000, CALLS_PER_LOOK = 16 };
    static uint64_t calls, deadline = FIRST_SLICE_NS;
    if ((checker_thinning == 1 && ++calls % CALLS_PER_LOOK != 0) ||
        clock_ns(CLOCK_THREAD_CPUTIME_ID) < deadline)
        return;
    deadline = clock_ns(CLOCK_THREAD_CPUTIME_ID) + SLICE_NS;
    checker_thinning *= checker_thinning < job->task.op_count ? 2 : 1;
    job->outcome.checker_period = job->task.checker_period * checker_thinning;
}

static bool checker_is_due(uint64_t index) {
    const struct task *task = &job->task;
    return task->checker_period && allocator->checker.function && index >= task->checker_from &&
           ((index + 1) % (task->checker_period * checker_thinning) == 0 ||
            index + 1 == task->op_count);
}

static void after_request(const struct live_block *slot, uint64_t index) {
    measure_request(slot, index, live_bytes);
    bool calibrates = index == 0 && job->task.checker_period && checker_needs_calibrating();
    if (calibrates || checker_is_due(index)) {
        run_checker(calibrates);
        if (job->task.thins_checker)
            thin_checker();
    }
}

/* A place for gdb to stop. */
__attribute__((noinline)) static void before_failing_request(void) {
    __asm__ volatile("");
}

static void begin_call(uint64_t index) {
    job->progress.op = index;
    job->progress.phase = PHASE_CALL;
    job->progress.beat++;
    if (index == job->task.stop_before && job->progress.pass + 1 == job->task.passes)
        before_failing_request();
    watch_call();
}

/* ---- The whole trace ---- */

static void start_allocator(void) {
    watch_new_heap();
    measure_start();
    begin_call(NO_OP);
    bool started = call_init(allocator);
    watch_return(NULL);
    if (!started)
        fail(FAULT_INIT);
    if (job->task.checker_period && allocator->checker.function && !checker_needs_calibrating())
        run_checker(false);
}

static void verify_live_blocks(void) {
    job->progress.phase = PHASE_VERIFY;
    for (uint64_t slot = 1; slot < job->task.slot_count; slot++) {
        const struct live_block *block = &job_blocks(job)[slot];
        expect_intact(block, 0, block->size, FAULT_GARBLED);
        job->progress.beat++;
    }
}

static void finish_pass(void) {
    verify_live_blocks();
    measure_end();
    watch_end_of_pass();
    for (uint64_t slot = 1; slot < job->task.slot_count; slot++) {
        struct live_block *block = &job_blocks(job)[slot];
        if (is_foreign(allocator) && block->address)
            allocator->free(pointer_of(block));
        untrack(block);
    }
}

/* Takes up the heap that the last process left, and returns the op to go on with. */
static uint64_t resume_allocator(void) {
    job->progress.beat++;
    if (allocator->resume() != 0) {
        strcpy(job->outcome.fault.text, "mm_resume refused it");
        fail(FAULT_RESUME);
    }
    for (uint64_t slot = 1; slot < job->task.slot_count; slot++)
        track(&job_blocks(job)[slot]);
    verify_live_blocks();
    return job->progress.op + 1;
}

static void die_if_due(uint64_t index) {
    if (!job->task.restart_period || (index + 1) % job->task.restart_period != 0)
        return;
    job->progress.phase = PHASE_RESTART;
    job->outcome.restarts++;
    raise(SIGKILL);
}

/* In a large heap, most of the checking is waiting for memory. */
static void prefetch_ahead_of(uint64_t index) {
    enum { NEAR = 4, FAR = 12 };
    if (index + FAR >= job->task.op_count)
        return;
    __builtin_prefetch(&job_blocks(job)[op_slot(ops[index + FAR])]);
    __builtin_prefetch(pointer_of(&job_blocks(job)[op_slot(ops[index + NEAR])]));
}

void replay_checked(void) {
    if (job->progress.pass == 0)
        extents_open(memory_span(), (size_t)job->task.alignment);
    uint64_t first_op = 0;
    if (job->progress.phase == PHASE_RESTART)
        first_op = resume_allocator();
    else
        start_allocator();
    for (uint64_t index = first_op; index < job->task.op_count && watch_has_budget(); index++) {
        op_t op = ops[index];
        struct live_block *slot = &job_blocks(job)[op_slot(op)];
        prefetch_ahead_of(index);
        begin_call(index);
        if (op_kind(op) == OP_MALLOC || op_kind(op) == OP_CALLOC)
            check_malloc(slot, op, (uint32_t)index);
        else if (op_kind(op) == OP_FREE)
            check_free(slot, op);
        else if (op_kind(op) != OP_WRITE)
            (allocator->realloc ? check_realloc : check_move)(slot, op, (uint32_t)index);
        else
            watch_return(NULL);
        after_request(slot, index);
        die_if_due(index);
    }
    finish_pass();
}
