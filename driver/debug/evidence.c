#include "driver/debug/debug.h"
#include "driver/run/fault.h"

#include <inttypes.h>

enum { SHOWN_CALLERS = 3, BRIEF_WORDS = 3 };

struct account {
    FILE *out;
    struct debugger *debugger;
    const struct run *run;
    const struct trace *trace;
    const struct evidence *evidence;
    bool is_verbose;
};

const char *op_text(const struct run *run, const struct trace *trace, uint64_t op) {
    op &= ~(uint64_t)BY_GROWTH;
    if (op >= trace->op_count)
        return function_for(run, trace, op);
    struct request request = trace_request(trace, (uint32_t)op);
    if (request.line == 0)
        return describe_call(run, trace, op);
    return format("trace line %u, %s", request.line, describe_call(run, trace, op));
}

static const char *value_text(const struct account *account, const struct word *word) {
    const char *address = describe_address(account->run, word->value);
    if (starts_with(address, "heap"))
        return format("a pointer to %s", address);
    return word->value < 10 ? format("%" PRIu64, word->value)
                            : format("%#" PRIx64 " (%" PRIu64 ")", word->value, word->value);
}

static void print_writer(const struct account *account, const char *verb, const struct word *word) {
    struct places places = locate(&account->debugger->locator, &word->writer);
    fprintf(account->out, "      %s in %s, by %s\n", verb,
            op_text(account->run, account->trace, word->op),
            chain_text(&places, account->is_verbose ? MAX_PLACES : SHOWN_CALLERS));
}

static void print_word(const struct account *account, const struct word *word) {
    FILE *out = account->out;
    fprintf(out, "    %s, %s: ", describe_address(account->run, word->address),
            counted(word->size, "byte"));
    if (word->origin == WORD_ALLOCATOR) {
        fprintf(out, "%s\n", value_text(account, word));
        print_writer(account, "written", word);
    } else if (word->origin == WORD_UNWRITTEN) {
        fputs("never written\n", out);
        if (word->op & BY_GROWTH)
            print_writer(account, "added to the heap", word);
    } else {
        fprintf(out, "the program's own data, %s\n",
                word->origin == WORD_PAYLOAD ? "in a live payload"
                                             : "left in a payload that was given back");
        if (word->writer.pc[0] && !(word->op & BY_GROWTH))
            print_writer(account, "before it became payload, it was written", word);
    }
}

static void print_words(const struct account *account, const char *title,
                        const struct word_list *list) {
    if (list->count)
        fprintf(account->out, "  %s:\n", title);
    for (uint64_t i = account->is_verbose || list->count < BRIEF_WORDS ? 0
                                                                       : list->count - BRIEF_WORDS;
         i < list->count; i++)
        print_word(account, &list->words[i]);
}

static void print_stale_globals(const struct account *account) {
    const struct word_list *stale = &account->evidence->stale;
    for (uint64_t i = 0; i < stale->count; i++) {
        fprintf(account->out, "  the global `%s` still held %s\n",
                global_at(account->debugger, stale->words[i].address),
                value_text(account, &stale->words[i]));
        print_writer(account, "written in the first run,", &stale->words[i]);
    }
}

static void print_calls(const struct account *account) {
    const struct word *copy = &account->evidence->last_copy,
                      *growth = &account->evidence->last_growth;
    enum fault_kind kind = run_fault(account->run);
    if (copy->size) {
        fprintf(account->out, "  this call copied %s from %s to %s\n", counted(copy->size, "byte"),
                describe_address(account->run, copy->value),
                describe_address(account->run, copy->address));
        print_writer(account, "copied", copy);
    }
    if (growth->writer.pc[0] &&
        (growth->value || kind == FAULT_MISALIGNED || kind == FAULT_OUTSIDE)) {
        fprintf(account->out, "  the last call of mem_sbrk asked for %s%s\n",
                counted(growth->size, "byte"), growth->value ? ", and failed" : "");
        print_writer(account, "called", growth);
    }
}

static void announce_stacks(const struct account *account) {
    const struct evidence *evidence = account->evidence;
    const struct word_list *all[] = {&evidence->reads, &evidence->nearby, &evidence->cycle,
                                     &evidence->stale, NULL};
    struct locator *locator = &account->debugger->locator;
    for (size_t i = 0; all[i]; i++)
        for (uint64_t j = 0; j < all[i]->count; j++)
            locator_expect(locator, &all[i]->words[j].writer);
    locator_expect(locator, &evidence->last_copy.writer);
    locator_expect(locator, &evidence->last_growth.writer);
}

void print_evidence(FILE *out, struct debugger *debugger, const struct failure *failure,
                    bool is_verbose) {
    const struct evidence *evidence = &failure->run.outcome.evidence;
    struct account account = {out,      debugger,  &failure->run, failure->plan.trace,
                              evidence, is_verbose};
    announce_stacks(&account);
    if (is_verbose && failure->run.progress.op != NO_OP && evidence->released.size)
        fprintf(out, "  it was given %s\n",
                describe_block(account.run, account.trace, &evidence->released));
    print_stale_globals(&account);
    if (evidence->cycle_length)
        print_words(&account,
                    format("it repeats a cycle of %s for ever, reading",
                           counted(evidence->cycle_length, "heap word")),
                    &evidence->cycle);
    if (is_verbose || !evidence->last_copy.size)
        print_words(&account, "the last heap words that the failing call read, oldest first",
                    &evidence->reads);
    if (is_verbose)
        print_words(&account, "the words at that place, or just before the blocks involved",
                    &evidence->nearby);
    print_calls(&account);
}
