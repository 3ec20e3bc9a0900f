/* A crash is rarely where the bug is. What leads back to it is who wrote the words that were read.
 */
#include "memory/memory.h"
#include "runner/runner.h"
#include "runner/watch.h"
#include "runner/watch/watcher.h"

enum { SHOWN_READS = 6 };

void add_word(struct word_list *list, struct word word) {
    for (uint64_t i = 0; i < list->count; i++)
        if (list->words[i].address == word.address)
            return;
    if (list->count < MAX_WORDS)
        list->words[list->count++] = word;
}

static uintptr_t trail_back(size_t steps) {
    return watcher.trail[(watcher.access_count - 1 - steps) % TRAIL_LENGTH];
}

size_t trail_period(void) {
    if (watcher.access_count < TRAIL_LENGTH)
        return 0;
    for (size_t period = 1; period <= TRAIL_LENGTH / 2; period++) {
        size_t steps = 0;
        while (steps + period < TRAIL_LENGTH && trail_back(steps) == trail_back(steps + period))
            steps++;
        if (steps + period == TRAIL_LENGTH)
            return period;
    }
    return 0;
}

static struct word word_of_read(const struct read *read) {
    uint64_t mask = read->size < 8 ? ((uint64_t)1 << 8 * read->size) - 1 : UINT64_MAX;
    return (struct word){read->address, read->size,      read->value & mask,
                         read->origin,  read->writer.op, numbered_stack(read->writer.stack)};
}

/* Collects up to `most` different words from the op's last `span` reads, oldest first. */
static void gather_reads(struct word_list *list, uint64_t span, uint64_t most) {
    struct word_list newest_first = {0};
    span = span < RECENT_READS ? span : RECENT_READS;
    for (uint64_t back = 1; back <= span && newest_first.count < most; back++)
        add_word(&newest_first,
                 word_of_read(&watcher.reads[(watcher.read_count - back) % RECENT_READS]));
    while (newest_first.count > 0)
        add_word(list, newest_first.words[--newest_first.count]);
}

static uint8_t origin_at(uint64_t address) {
    uint64_t offset = address - watcher.heap.start;
    return memory_contains((uintptr_t)address, 1) ? watcher.heap.origins[offset] : WORD_UNWRITTEN;
}

/* Whether the allocator wrote the 8 bytes at `address` with one store, as far as can be told. */
static bool is_double_word(uintptr_t address) {
    const struct writer *writer =
        &watcher.heap.writers[(address - watcher.heap.start) / SHADOW_WORD];
    return address % 8 == 0 && origin_at(address) == WORD_ALLOCATOR &&
           origin_at(address + 4) == WORD_ALLOCATOR && writer[0].op == writer[1].op &&
           writer[0].stack == writer[1].stack;
}

static void note_if_written(uint64_t address) {
    uintptr_t word = (uintptr_t)address / SHADOW_WORD * SHADOW_WORD, pair = word / 8 * 8;
    if (origin_at(address) != WORD_ALLOCATOR)
        return;
    bool wide = is_double_word(pair);
    add_word(&job->outcome.evidence.nearby,
             shadow_describe(&watcher.heap, wide ? pair : word, wide ? 8 : SHADOW_WORD));
}

void watch_gather_evidence(void) {
    const struct fault *fault = &job->outcome.fault;
    struct evidence *evidence = &job->outcome.evidence;
    if (job->task.watch != WATCH_FAULTS)
        return;
    watcher.in_call = false;
    evidence->released = watcher.released;
    if (fault->kind == FAULT_HANG && (evidence->cycle_length = trail_period()))
        gather_reads(&evidence->cycle, evidence->cycle_length, MAX_WORDS);
    else
        gather_reads(&evidence->reads, watcher.read_count, SHOWN_READS);
    /* Whatever the format, the word before a payload is likely to be its header. */
    if (fault->block.size)
        note_if_written(fault->block.address - 1);
    if (watcher.released.size)
        note_if_written(watcher.released.address - 1);
    if (watcher.released_end.size)
        add_word(&evidence->nearby, watcher.released_end);
    bool returned_badly = fault->kind >= FAULT_MISALIGNED && fault->kind <= FAULT_OVERLAP;
    note_if_written(returned_badly ? fault->address - 1 : fault->address);
    if (job->task.dumps_heap)
        dump_heap();
}

/* Lists the payloads, and then the words that the allocator wrote. */
void dump_heap(void) {
    struct word *words = job_appendix(job, &job->task);
    uintptr_t heap_end =
        watcher.heap.start +
        (memory_terms()->kind == MEMORY_SYSTEM ? memory_span() : (uintptr_t)job->outcome.heap_size);
    uint64_t count = 0;
    for (uint64_t slot = 1; slot < job->task.slot_count && count < MAX_DUMP_WORDS; slot++) {
        const struct live_block *block = &job_blocks(job)[slot];
        if (block->size)
            words[count++] =
                (struct word){block->address, block->size, 0, WORD_PAYLOAD, block->op, {{0}}};
    }
    for (uintptr_t at = watcher.heap.start; at < heap_end && count < MAX_DUMP_WORDS;) {
        if (at % MEMORY_PAGE == 0 && !memory_contains(at, 1)) {
            at += MEMORY_PAGE;
            continue;
        }
        size_t size = is_double_word(at) ? 8 : SHADOW_WORD;
        if (shadow_find(&watcher.heap, at, size, WORD_ALLOCATOR) < size) {
            words[count] = shadow_describe(&watcher.heap, at, size);
            words[count++].origin = WORD_ALLOCATOR;
        }
        at += size;
    }
    job->outcome.dump_count = count;
}
