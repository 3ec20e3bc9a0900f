/* mdriver debug --dump LINE */
#include "driver/base/message.h"
#include "driver/debug/debug.h"
#include "driver/run/fault.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_CALLERS = 2, LONGEST_RUN = 4 };

static int by_address(const void *a, const void *b) {
    const struct word *x = a, *y = b;
    return (x->address > y->address) - (x->address < y->address);
}

static void print_row(const struct run *run, uint64_t address, uint64_t size, const char *what) {
    printf("%-14s %8" PRIu64 "  %s\n", describe_address(run, address), size, what);
}

static const char *word_text(struct debugger *debugger, const struct run *run,
                             const struct trace *trace, const struct word *word, bool is_run) {
    if (word->origin == WORD_PAYLOAD && word->op < trace->op_count) {
        struct request request = trace_request(trace, (uint32_t)word->op);
        return format("== payload of block %u, from trace line %u", request.id, request.line);
    }
    struct places places = locate(&debugger->locator, &word->writer);
    return format("%-14s %s, in %s", is_run ? "..." : describe_address(run, word->value),
                  chain_text(&places, SHOWN_CALLERS), op_text(run, trace, word->op));
}

/* How many words from this one on were written by one store or loop, like a table that was cleared.
 */
static size_t run_length(const struct word *word, const struct word *end) {
    size_t length = 1;
    while (word->origin == WORD_ALLOCATOR && word + length < end && word[length].op == word->op &&
           word[length].address == word[length - 1].address + word[length - 1].size &&
           memcmp(&word[length].writer, &word->writer, sizeof word->writer) == 0)
        length++;
    return length > LONGEST_RUN ? length : 1;
}

static void print_heap(struct debugger *debugger, const struct run *run,
                       const struct trace *trace) {
    size_t count = (size_t)run->outcome.dump_count;
    struct word *words =
        memcpy(allocate(count, sizeof *words), run_appendix(run), count * sizeof *words);
    qsort(words, count, sizeof *words, by_address);
    for (size_t i = 0; i < count; i++)
        locator_expect(&debugger->locator, &words[i].writer);
    uint64_t at = run->outcome.heap_start, heap_end = at + run->outcome.heap_size;
    printf("%-14s %8s  %-14s %s\n", "address", "bytes", "value", "last written by");
    for (size_t i = 0, length; i < count; i += length) {
        length = run_length(&words[i], words + count);
        if (words[i].address > at)
            print_row(run, at, words[i].address - at, ".");
        at = words[i + length - 1].address + words[i + length - 1].size;
        print_row(run, words[i].address, at - words[i].address,
                  word_text(debugger, run, trace, &words[i], length > 1));
    }
    if (at < heap_end)
        print_row(run, at, heap_end - at, count == MAX_DUMP_WORDS ? "more than can be shown" : ".");
    printf("%-14s %8s  the break\n", describe_address(run, heap_end), "");
    free(words);
}

int dump_heap_at(const struct trial *trial, uint32_t line) {
    const struct trace *trace = trial->suite.traces;
    if (trial->suite.count != 1)
        fatal("--dump needs one trace, as in: mdriver debug --dump 9 short-split.rep");
    if (line > trace->origins[trace->op_count - 1].line)
        fatal("%s ends at line %u", trace->path, trace->origins[trace->op_count - 1].line);
    struct debugger debugger = debugger_open(trial);
    struct failure failure = {.plan = watched_launch(&debugger, trace)};
    struct task *task = &failure.plan.task;
    while (task->op_count > 0 && trace->origins[task->op_count - 1].line > line)
        task->op_count--;
    task->dumps_heap = true;
    failure.run = launch(&failure.plan);
    clear_progress();
    if (run_fault(&failure.run))
        printf("%s\n", describe_fault(&failure.run, trace).message);
    printf("The heap of %s %s %s; a dot is padding or free space\n",
           printable(trial->allocator.name),
           run_fault(&failure.run) ? "at that fault, in" : "after",
           op_text(&failure.run, trace, failure.run.progress.op));
    print_heap(&debugger, &failure.run, trace);
    run_close(&failure.run);
    return run_fault(&failure.run) ? EXIT_ALLOCATOR_FAILED : EXIT_OK;
}
