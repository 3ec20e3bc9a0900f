/* The rules that every load and store of an instrumented allocator must keep. They need to know
 * nothing of its block format: only where the payloads and the break are, and what was written. An
 * access that breaks one is noted and then made, so that the run ends just as a scoring run does.
 */
#include "runner/watch.h"

#include "memory/memory.h"
#include "platform/platform.h"
#include "runner/allocator.h"
#include "runner/extents.h"
#include "runner/runner.h"
#include "runner/watch/watcher.h"

#include <signal.h>
#include <string.h>

enum {
    POISON = 0xa6,       /* as a tag: huge, and no size, flag or pointer that could be meant */
    MAX_SCALAR = 16,     /* a longer read is a copy, which may well include padding */
    LOOP_TEST = 1 << 18, /* an op is tested for a cycle after every so many accesses */
    SIGNAL_STACK = 1 << 18,
    USUAL_STACK = 8 << 20,
};

struct watcher watcher;

static bool is_hunting(void) {
    return job->task.watch == WATCH_FAULTS;
}

static struct stack stack_at(void *const *frame) {
    return stack_capture(frame, watcher.outermost_frame);
}

static struct writer writer_at(void *const *frame) {
    struct stack stack = stack_at(frame);
    return (struct writer){(uint32_t)job->progress.op, stack_number(&stack)};
}

_Noreturn void watch_fail(enum fault_kind kind, uintptr_t address, size_t size,
                          void *const *frame) {
    job->outcome.fault.address = address;
    job->outcome.fault.size = size;
    job->outcome.fault.stack = stack_at(frame);
    fail(kind);
}

void watch_slip(struct fault slip, void *const *frame) {
    struct outcome *outcome = &job->outcome;
    uint64_t op = job->progress.op;
    slip.stack = stack_at(frame);
    for (struct slip *old = outcome->slips; old < outcome->slips + outcome->slip_count; old++) {
        if (old->fault.kind == slip.kind &&
            memcmp(old->fault.stack.pc, slip.stack.pc, 2 * sizeof *slip.stack.pc) == 0) {
            old->last_op = op;
            return;
        }
    }
    /* Reads of unwritten bytes can be many and harmless, and must leave room for the others. */
    if (outcome->slip_count < (slip.kind == FAULT_UNWRITTEN ? MAX_SLIPS / 2 : MAX_SLIPS))
        outcome->slips[outcome->slip_count++] =
            (struct slip){slip, op, job->progress.pass, memory_extent(), op};
}

void watch_blame_caller(void) {
    if (is_hunting() && watcher.system_frame)
        job->outcome.fault.stack = stack_at(watcher.system_frame);
}

/* ---- Crashes ---- */

static void on_signal(int signal, siginfo_t *info, void *context) {
    struct fault *fault = &job->outcome.fault;
    void *frame[2];
    platform_signal_frame(context, &frame[1], &frame[0]);
    frame[1] = (char *)frame[1] + 1; /* like a return address, it now lies just past the culprit */
    fault->stack.pc[0] = (char *)frame[1] < etext ? (uint32_t)(uintptr_t)frame[1] : 1;
    /* Code in libc may use the frame pointer for something else, so check that it is on the stack.
     */
    if ((uintptr_t)watcher.outermost_frame - (uintptr_t)frame[0] < 64 << 20) {
        struct stack callers = stack_at(frame[0]);
        memcpy(fault->stack.pc + 1, callers.pc, sizeof callers.pc - sizeof *callers.pc);
    }
    fault->address = signal == SIGSEGV || signal == SIGBUS ? (uintptr_t)info->si_addr : 0;
    if (signal == SIGSEGV && info->si_code == SI_KERNEL)
        fault->address = watcher.last_address; /* too wild for the processor to name */
    fault->detail = (uint64_t)signal;
    fail(signal == SIGALRM ? FAULT_HANG : FAULT_CRASH);
}

static void catch_signals(void) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM};
    sigaltstack(&(stack_t){.ss_sp = reserve(SIGNAL_STACK), .ss_size = SIGNAL_STACK}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
}

/* ---- The life of the heap and its blocks ---- */

bool watch_has_budget(void) {
    return !job->task.access_budget || watcher.all_accesses < job->task.access_budget;
}

void watch_start(void) {
    watcher.heap = (struct shadow){(uintptr_t)memory_start(), memory_span()};
    watcher.slack = memory_terms()->is_array ? 0 : MEMORY_SLACK; /* its neighbours are globals */
    if (job->task.watch)
        stacks_open(job->task.event_room ? job_appendix(job, &job->task)
                                         : reserve(MAX_STACKS * sizeof(struct stack)));
    if (!is_hunting())
        return;
    shadow_open(&watcher.heap, (uintptr_t)memory_start(), memory_span());
    shadow_open(&watcher.globals, (uintptr_t)etext, (size_t)(end - etext));
    catch_signals();
}

void watch_new_heap(void) {
    if (!is_hunting() || job->progress.pass == 0)
        return;
    memset(watcher.heap.origins, WORD_UNWRITTEN, (size_t)job->outcome.heap_size);
    for (size_t i = 0; i < watcher.globals.size; i++)
        if (watcher.globals.origins[i] == WORD_ALLOCATOR)
            watcher.globals.origins[i] = GLOBAL_STALE;
}

void watch_end_of_pass(void) {
    if (job->task.dumps_heap)
        dump_heap();
}

void watch_call(void) {
    if (!job->task.watch)
        return;
    watcher.in_call = true;
    /* The allocator is called from a frame or two further out than this function. */
    watcher.outermost_frame = (char *)__builtin_frame_address(0) + 256;
    watcher.read_count = watcher.access_count = 0;
    watcher.resizing = watcher.released = (struct live_block){0};
    watcher.released_end.size = 0;
    job->outcome.evidence.last_copy.size = 0;
}

void watch_return(const void *result) {
    watcher.in_call = false;
    if (job->task.event_room && job->progress.phase == PHASE_CALL)
        log_return(result);
}

void watch_growth(const void *old_break, size_t size, void *const *frame) {
    if (!watcher.in_call || !is_hunting())
        return;
    bool refused = !shadow_covers(&watcher.heap, (uintptr_t)old_break);
    job->outcome.evidence.last_growth = (struct word){
        (uintptr_t)old_break, size, refused, WORD_UNWRITTEN, job->progress.op, stack_at(frame)};
    struct writer writer = writer_at(frame);
    writer.op |= BY_GROWTH;
    /* A word that was written just past the break is there now. */
    for (size_t at = 0, step; !refused && at < size; at += step) {
        uintptr_t address = (uintptr_t)old_break + at;
        step = shadow_find(&watcher.heap, address, size - at, WORD_ALLOCATOR);
        shadow_mark(&watcher.heap, address, step, WORD_UNWRITTEN, writer);
        step += step == 0;
    }
}

/* The writers stay as they are: a tag that ends up inside a payload is worth knowing about. */
static void mark_block(const struct live_block *block, enum word_origin origin) {
    if (is_hunting() && block->size > 0)
        memset(watcher.heap.origins + (block->address - watcher.heap.start), (int)origin,
               (size_t)block->size);
}

/* A word that the allocator wrote and then, in the same call, handed out as the end of a payload is
 * likely a footer that the block's size has no room for. */
static struct word tag_at_end_of(const struct live_block *block) {
    if (!is_hunting() || block->size == 0)
        return (struct word){0};
    uintptr_t last = (uintptr_t)(block->address + block->size - 1) / SHADOW_WORD * SHADOW_WORD;
    struct word word = shadow_describe(&watcher.heap, last, SHADOW_WORD);
    return word.op == block->op && word.writer.pc[0] ? word : (struct word){0};
}

void watch_release(const struct live_block *block, bool resizing) {
    mark_block(block, WORD_OLD_PAYLOAD);
    watcher.released = *block;
    watcher.released_end = tag_at_end_of(block);
    if (resizing)
        watcher.resizing = *block;
}

void watch_admit(const struct live_block *block) {
    mark_block(block, WORD_PAYLOAD);
}

/* ---- Accesses ---- */

static bool is_near_heap(uintptr_t address) {
    return address - (watcher.heap.start - watcher.slack) < watcher.heap.size + 2 * watcher.slack;
}

static bool is_in_heap(uintptr_t address, size_t size, bool is_write, void *const *frame) {
    if (memory_contains(address, size))
        return true;
    bool below = address < (uintptr_t)memory_start();
    watch_slip((struct fault){below ? FAULT_BELOW_HEAP : FAULT_PAST_BREAK, address, size, is_write},
               frame);
    return false;
}

static void check_write(uintptr_t address, size_t size, void *const *frame) {
    if (shadow_find(&watcher.heap, address, size, WORD_PAYLOAD) < size)
        watch_slip((struct fault){FAULT_PAYLOAD_WRITE, address, size,
                                  .block = block_overlapping(address, size)},
                   frame);
    shadow_mark(&watcher.heap, address, size, WORD_ALLOCATOR, writer_at(frame));
}

/* realloc may copy its block's padding too, and cannot tell how much of that there is. */
static bool is_in_resized_block(uintptr_t address) {
    const struct live_block *block = &watcher.resizing;
    return block->size > 0 && address >= block->address &&
           address - watcher.heap.start < extents_next((size_t)block->address - watcher.heap.start);
}

static void check_read(uintptr_t address, size_t size, void *const *frame) {
    if (size > MAX_SCALAR)
        return;
    size_t offset = address - watcher.heap.start;
    const uint8_t *origins = watcher.heap.origins + offset;
    struct read *read = &watcher.reads[watcher.read_count++ % RECENT_READS];
    *read = (struct read){address, 0, watcher.heap.writers[offset / SHADOW_WORD], (uint8_t)size,
                          origins[0]};
    memcpy(&read->value, (void *)address, size < sizeof read->value ? size : sizeof read->value);
    /* A standalone allocator's memory comes zeroed. */
    if (mdriver_allocator.is_standalone || !memchr(origins, WORD_UNWRITTEN, size) ||
        is_in_resized_block(address))
        return;
    watch_slip((struct fault){FAULT_UNWRITTEN, address, size}, frame);
    for (size_t i = 0; i < size && (uint32_t)(uintptr_t)frame[1] == job->task.poisoned_pc; i++)
        if (origins[i] == WORD_UNWRITTEN)
            ((unsigned char *)address)[i] = POISON;
}

static void follow_trail(uintptr_t address, void *const *frame) {
    watcher.trail[watcher.access_count++ % TRAIL_LENGTH] = address;
    if (watcher.access_count % LOOP_TEST != 0)
        return;
    job->progress.beat++;
    /* No sane call comes near this many, though a checker may take quadratic time. */
    uint64_t most = 64 * ((uint64_t)LOOP_TEST + memory_charged());
    if (trail_period() || (watcher.access_count > most && job->progress.phase != PHASE_CHECKER))
        watch_fail(FAULT_HANG, 0, 0, frame);
}

static void access_global(uintptr_t address, size_t size, bool is_write, void *const *frame) {
    struct shadow *globals = &watcher.globals;
    if (is_write) {
        shadow_mark(globals, address, size, WORD_ALLOCATOR, writer_at(frame));
    } else if (globals->origins[address - globals->start] == GLOBAL_STALE) {
        struct word word = shadow_describe(globals, address, size);
        if (word.value != 0) /* a 0 is most likely what it was at the start */
            add_word(&job->outcome.evidence.stale, word);
    }
}

static void count_access(size_t size, void *const *frame) {
    uint64_t before = job->outcome.accesses;
    job->outcome.accesses += size <= MAX_SCALAR ? 1 : (size + 63) / 64; /* a copy, by cache lines */
    uint64_t samples = job->outcome.accesses / PROFILE_PERIOD - before / PROFILE_PERIOD;
    if (samples == 0)
        return;
    struct stack stack = stack_at(frame);
    struct site *sites = job_appendix(job, &job->task);
    uint32_t first = stack_number(&stack);
    for (uint32_t probe = 0; probe < MAX_SITES; probe++) {
        struct site *site = &sites[(first + probe) % MAX_SITES];
        if (site->samples == 0 || memcmp(&site->stack, &stack, sizeof stack) == 0) {
            *site = (struct site){site->samples + samples, stack};
            return;
        }
    }
}

static void log_if_wanted(uintptr_t address, size_t size, bool is_write, void *const *frame) {
    if (job->task.event_room && (is_write || job->task.logs_reads) &&
        job->progress.phase == PHASE_CALL)
        log_access(address, size, is_write, writer_at(frame).stack);
}

/* In a scoring run, nothing is mapped where the debugger keeps its own records. */
static void expect_not_ours(uintptr_t address, void *const *frame) {
    if (address - (uintptr_t)frame < USUAL_STACK || !is_hunting() || !is_reserved(address))
        return;
    job->outcome.fault.detail = SIGSEGV;
    watch_fail(FAULT_CRASH, address, 0, frame);
}

void watch_access(uintptr_t address, size_t size, bool is_write, void *const *frame) {
    if (!watcher.in_call || size == 0)
        return;
    watcher.last_address = address;
    watcher.system_frame = NULL;
    watcher.all_accesses++;
    if (is_near_heap(address) && !is_hunting()) {
        count_access(size, frame);
    } else if (is_near_heap(address)) {
        follow_trail(address, frame);
        bool is_held = is_in_heap(address, size, is_write, frame);
        if (is_held || (size <= MAX_SCALAR && !mdriver_allocator.is_standalone))
            log_if_wanted(address, size, is_write, frame);
        if (is_held)
            (is_write ? check_write : check_read)(address, size, frame);
        else if (is_write && size <= MAX_SCALAR && shadow_covers(&watcher.heap, address))
            shadow_mark(&watcher.heap, address, size, WORD_ALLOCATOR, writer_at(frame));
    } else if (!shadow_covers(&watcher.globals, address)) {
        expect_not_ours(address, frame);
    } else if (size <= watcher.globals.size - (address - watcher.globals.start)) {
        log_if_wanted(address, size, is_write, frame);
        access_global(address, size, is_write, frame);
    }
}

/* A copy out of realloc's block may take its padding and tags along, but no more. */
static void expect_copy_in_range(uintptr_t target, uintptr_t source, size_t size, bool may_overlap,
                                 void *const *frame) {
    const struct live_block *block = &watcher.resizing;
    if (source - block->address >= block->size)
        return;
    if (!may_overlap && target < source && source - target < size) {
        watch_slip((struct fault){FAULT_COPY_RANGE, source, size, 1}, frame);
        return;
    }
    bool runs_into_target = !may_overlap && target > source && target - source < size;
    if (memory_contains(source, size) && !runs_into_target &&
        shadow_find(&watcher.heap, source, size, WORD_PAYLOAD) == size)
        return;
    watch_slip((struct fault){FAULT_COPY_RANGE, source, size, .block = *block}, frame);
}

void watch_copy(uintptr_t target, uintptr_t source, size_t size, bool may_overlap,
                void *const *frame) {
    if (watcher.in_call && is_hunting()) {
        expect_copy_in_range(target, source, size, may_overlap, frame);
        if (size > job->outcome.evidence.last_copy.size)
            job->outcome.evidence.last_copy = (struct word){
                target, size, source, WORD_ALLOCATOR, job->progress.op, stack_at(frame)};
    }
    if (!is_hunting() ||
        source - watcher.resizing.address >= watcher.resizing.size) /* else it has been judged */
        watch_access(source, size, false, frame);
    watch_access(target, size, true, frame);
}
