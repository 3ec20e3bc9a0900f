/* The rules that every load and store of an instrumented allocator must keep. They need to know
 * nothing of its block format: only where the payloads and the break are, and what was written. */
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

/* New heap is filled with nonsense, so that nothing works only because it happened to be 0. */
bool watch_before_growth(size_t size) {
    if (size > watcher.poisoned) {
        memset(memory_start() + watcher.poisoned, POISON, size - watcher.poisoned);
        watcher.poisoned = size;
        job->progress.beat++;
    }
    return true;
}

void watch_start(void) {
    watcher.heap = (struct shadow){(uintptr_t)memory_start(), memory_span()};
    watcher.slack = memory_terms()->is_array ? 0 : MEMORY_SLACK; /* its neighbours are globals */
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
    watcher.poisoned = 0;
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

static void convict_suspect(void) {
    if (watcher.suspect.size == 0)
        return;
    job->outcome.fault = watcher.suspect;
    fail(FAULT_UNWRITTEN);
}

void watch_return(void) {
    watcher.in_call = false;
    convict_suspect();
}

void watch_growth(const void *old_break, size_t size, void *const *frame) {
    if (!watcher.in_call || !is_hunting())
        return;
    bool refused = !shadow_covers(&watcher.heap, (uintptr_t)old_break);
    job->outcome.evidence.last_growth = (struct word){
        (uintptr_t)old_break, size, refused, WORD_UNWRITTEN, job->progress.op, stack_at(frame)};
    struct writer writer = writer_at(frame);
    writer.op |= BY_GROWTH;
    if (!refused)
        shadow_mark(&watcher.heap, (uintptr_t)old_break, size, WORD_UNWRITTEN, writer);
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

static void expect_in_heap(uintptr_t address, size_t size, bool is_write, void *const *frame) {
    if (memory_contains(address, size))
        return;
    job->outcome.fault.detail = is_write;
    bool below = address < (uintptr_t)memory_start();
    watch_fail(below ? FAULT_BELOW_HEAP : FAULT_PAST_BREAK, address, size, frame);
}

static void check_write(uintptr_t address, size_t size, void *const *frame) {
    if (shadow_find(&watcher.heap, address, size, WORD_PAYLOAD) < size) {
        job->outcome.fault.block = block_overlapping(address, size);
        watch_fail(FAULT_PAYLOAD_WRITE, address, size, frame);
    }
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
    if (mdriver_allocator.is_standalone)
        return; /* its memory comes zeroed */
    for (size_t i = 0; i < size; i++)
        if (origins[i] != WORD_UNWRITTEN)
            return; /* a wide read that wants only a part */
    if (!is_in_resized_block(address) && job->progress.phase != PHASE_CHECKER)
        watcher.suspect =
            (struct fault){.address = address, .size = size, .stack = stack_at(frame)};
}

/* Setting a bit field reads the word first. So a read of unwritten bytes is excused if the very
 * next access writes them; any nonsense that it carries over shows soon enough. */
static void judge_suspect(uintptr_t address, size_t size, bool is_write) {
    if (is_write && watcher.suspect.address - address < size)
        watcher.suspect.size = 0;
    convict_suspect();
}

static void follow_trail(uintptr_t address, void *const *frame) {
    watcher.trail[watcher.access_count++ % TRAIL_LENGTH] = address;
    if (watcher.access_count % LOOP_TEST != 0)
        return;
    job->progress.beat++;
    /* No sane call comes near this many, though a checker may take quadratic time. */
    uint64_t most = 64 * ((uint64_t)LOOP_TEST + job->outcome.heap_size + watcher.poisoned);
    if (trail_period() || (watcher.access_count > most && job->progress.phase != PHASE_CHECKER))
        watch_fail(FAULT_HANG, 0, 0, frame);
}

static void access_global(uintptr_t address, size_t size, bool is_write, void *const *frame) {
    struct shadow *globals = &watcher.globals;
    if (size > globals->size - (address - globals->start))
        return;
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

void watch_access(uintptr_t address, size_t size, bool is_write, void *const *frame) {
    if (!watcher.in_call || size == 0)
        return;
    watcher.last_address = address;
    watcher.system_frame = NULL;
    if (!is_near_heap(address)) {
        if (shadow_covers(&watcher.globals, address))
            access_global(address, size, is_write, frame);
    } else if (!is_hunting()) {
        count_access(size, frame);
    } else {
        judge_suspect(address, size, is_write);
        expect_in_heap(address, size, is_write, frame);
        follow_trail(address, frame);
        (is_write ? check_write : check_read)(address, size, frame);
    }
}

/* A copy out of realloc's block may take its padding and tags along, but no more. */
static void expect_copy_in_range(uintptr_t target, uintptr_t source, size_t size, bool may_overlap,
                                 void *const *frame) {
    const struct live_block *block = &watcher.resizing;
    if (source - block->address >= block->size)
        return;
    if (!may_overlap && target < source && source - target < size) {
        job->outcome.fault.detail = 1;
        watch_fail(FAULT_COPY_RANGE, source, size, frame);
    }
    bool runs_into_target = !may_overlap && target > source && target - source < size;
    if (memory_contains(source, size) && !runs_into_target &&
        shadow_find(&watcher.heap, source, size, WORD_PAYLOAD) == size)
        return;
    job->outcome.fault.block = *block;
    watch_fail(FAULT_COPY_RANGE, source, size, frame);
}

void watch_copy(uintptr_t target, uintptr_t source, size_t size, bool may_overlap,
                void *const *frame) {
    if (watcher.in_call && is_hunting()) {
        expect_copy_in_range(target, source, size, may_overlap, frame);
        if (size > job->outcome.evidence.last_copy.size)
            job->outcome.evidence.last_copy = (struct word){
                target, size, source, WORD_ALLOCATOR, job->progress.op, stack_at(frame)};
    }
    watch_access(source, size, false, frame);
    watch_access(target, size, true, frame);
}
