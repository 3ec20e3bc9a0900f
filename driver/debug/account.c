#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/debug/debug.h"
#include "driver/run/fault.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

enum { SHOWN_CALLERS = 5, FIELD_REACH = 256, POISON_HALF = 0xa6a6 };

struct account {
    FILE *out;
    struct debugger *debugger;
    const struct run *run;
    const struct trace *trace;
    const struct fault *fault;
    const struct evidence *evidence;
    struct symbols symbols; /* of the linked runner */
};

static struct places places_of(const struct account *account, const struct stack *stack) {
    return locate(&account->debugger->locator, stack);
}

const char *op_text(const struct run *run, const struct trace *trace, uint64_t op) {
    op &= ~(uint64_t)BY_GROWTH;
    if (op >= trace->op_count)
        return function_for(run, trace, op);
    struct request request = trace_request(trace, (uint32_t)op);
    if (request.line == 0)
        return describe_call(run, trace, op);
    return format("trace line %u, %s", request.line, describe_call(run, trace, op));
}

static const char *global_at(const struct account *account, uint64_t address) {
    for (size_t i = 0; i < account->symbols.global_count; i++) {
        const struct global *global = &account->symbols.globals[i];
        if (address - global->address < global->size)
            return printable(format("%.*s", (int)strcspn(global->name, "."), global->name));
    }
    return NULL;
}

/* ---- Words and who wrote them ---- */

static const char *value_text(const struct account *account, const struct word *word) {
    const char *address = describe_address(account->run, word->value);
    if (starts_with(address, "heap"))
        return format("a pointer to %s", address);
    return word->value < 10 ? format("%" PRIu64, word->value)
                            : format("%#" PRIx64 " (%" PRIu64 ")", word->value, word->value);
}

static void print_writer(const struct account *account, const char *verb, const struct word *word) {
    struct places places = places_of(account, &word->writer);
    fprintf(account->out, "      %s during %s, by\n      %s\n", verb,
            op_text(account->run, account->trace, word->op), chain_text(&places, SHOWN_CALLERS));
}

static void print_word(const struct account *account, const struct word *word) {
    FILE *out = account->out;
    bool was_stored = word->writer.pc[0] && !(word->op & BY_GROWTH);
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
        if (was_stored)
            print_writer(account, "before it became payload, it was written", word);
    }
}

static void print_words(const struct account *account, const char *title,
                        const struct word_list *list) {
    if (list->count)
        fprintf(account->out, "  %s:\n", title);
    for (uint64_t i = 0; i < list->count; i++)
        print_word(account, &list->words[i]);
}

static bool lists(const struct word_list *list, uint64_t address) {
    for (uint64_t i = 0; i < list->count; i++)
        if (list->words[i].address == address)
            return true;
    return false;
}

static void print_tags(const struct account *account) {
    const struct evidence *evidence = account->evidence;
    struct word_list others = {0};
    for (uint64_t i = 0; i < evidence->nearby.count; i++)
        if (!lists(&evidence->reads, evidence->nearby.words[i].address))
            others.words[others.count++] = evidence->nearby.words[i];
    print_words(account, "the words at that place, or just before the blocks involved", &others);
}

static void print_stale_globals(const struct account *account) {
    const struct word_list *stale = &account->evidence->stale;
    for (uint64_t i = 0; i < stale->count; i++) {
        const char *name = global_at(account, stale->words[i].address);
        fprintf(account->out, "  mm_init() does not reset the global `%s`: it still held %s\n",
                name ? name : "?", value_text(account, &stale->words[i]));
        print_writer(account, "written in the first run,", &stale->words[i]);
    }
}

/* ---- What the fault suggests ---- */

static bool read_a_null(const struct evidence *evidence) {
    uint64_t count = evidence->reads.count;
    return count > 0 && evidence->reads.words[count - 1].value == 0;
}

static bool was_given_null(const struct account *account) {
    uint64_t op = account->run->progress.op;
    return op != NO_OP && op_passes_null(account->trace->ops[op]);
}

static const char *about_wild_address(const struct account *account) {
    const struct outcome *outcome = &account->run->outcome;
    uint64_t address = account->fault->address,
             mask = outcome->facts.pointer_bits == 64 ? UINT64_MAX : UINT32_MAX;
    bool is_tiny = address < FIELD_REACH || (-address & mask) < FIELD_REACH;
    uint32_t offset = (uint32_t)(address - outcome->heap_start);
    if (is_tiny && account->evidence->last_growth.value)
        return "mem_sbrk fails by returning (void *)-1, and that was used as an address";
    if ((address >> 16 & 0xffff) == POISON_HALF)
        return "the address is made of heap that was never written";
    if (mask == UINT64_MAX && address <= UINT32_MAX && offset >= 4 && offset < outcome->heap_size &&
        !(is_tiny && (read_a_null(account->evidence) || was_given_null(account))))
        return format("this looks like a pointer cut to 32 bits: the whole one would be heap+0x%x. "
                      "A pointer takes 8 bytes here",
                      offset);
    return is_tiny ? "that is NULL, or a field next to where NULL points" : NULL;
}

static const char *hint_for(const struct account *account) {
    const struct fault *fault = account->fault;
    if (fault->kind == FAULT_CRASH && fault->detail == SIGSEGV)
        return about_wild_address(account);
    if (fault->kind == FAULT_OUTSIDE && global_at(account, fault->address))
        return format("that is inside the global `%s`; payloads must come from mem_sbrk",
                      global_at(account, fault->address));
    if (fault->kind == FAULT_OUTSIDE)
        return about_wild_address(account);
    if (fault->kind == FAULT_OVERLAP)
        return "either a block was taken for free while it was in use, or it is smaller than was "
               "asked for";
    if (fault->kind == FAULT_NULL && account->run->outcome.sbrk_refused)
        return "`mdriver explain` shows where the space goes";
    return NULL;
}

static bool concerns_growth(const struct account *account) {
    enum fault_kind kind = run_fault(account->run);
    return account->evidence->last_growth.value || kind == FAULT_PAST_BREAK ||
           kind == FAULT_MISALIGNED || kind == FAULT_OUTSIDE;
}

static void print_calls(const struct account *account) {
    const struct word *copy = &account->evidence->last_copy,
                      *growth = &account->evidence->last_growth;
    if (copy->size && run_fault(account->run) != FAULT_COPY_RANGE) {
        fprintf(account->out, "  this call copied %s from %s to %s\n", counted(copy->size, "byte"),
                describe_address(account->run, copy->value),
                describe_address(account->run, copy->address));
        print_writer(account, "copied", copy);
    }
    if (growth->writer.pc[0] && concerns_growth(account)) {
        fprintf(account->out, "  the last call of mem_sbrk asked for %s%s\n",
                counted(growth->size, "byte"), growth->value ? ", and failed" : "");
        print_writer(account, "called", growth);
    }
}

static void print_released_block(const struct account *account) {
    uint64_t op = account->run->progress.op;
    const struct live_block *block = &account->evidence->released;
    if (op != NO_OP && block->size && block->address != account->fault->block.address)
        fprintf(account->out, "  it was given %s\n",
                describe_block(account->run, account->trace, block));
}

/* ---- The whole ---- */

/* A fault that is seen only after the call has no line of its own. The likeliest is the line that
 * wrote the damaged word, or made the copy; failing that, the function that was called. */
static struct places likeliest_lines(const struct account *account) {
    const struct evidence *evidence = account->evidence;
    enum fault_kind kind = run_fault(account->run);
    struct places places = places_of(account, &account->fault->stack);
    for (uint64_t i = 0; places.count == 0 && i < evidence->nearby.count; i++) {
        const struct word *word = &evidence->nearby.words[i];
        bool is_copy = memcmp(&word->writer, &evidence->last_copy.writer, sizeof word->writer) == 0;
        if (kind == FAULT_NOT_PRESERVED && account->fault->address - word->address < word->size &&
            word->op == account->run->progress.op && !is_copy)
            places = places_of(account, &word->writer);
    }
    if (places.count == 0 && kind == FAULT_NOT_PRESERVED)
        places = places_of(account, &evidence->last_copy.writer);
    if (places.count == 0) {
        const char *function =
            function_for(account->run, account->trace, account->run->progress.op);
        const char *source = account->debugger->trial->allocator.recipe.source;
        places.at[0] = first_mention(source, function);
        if (places.at[0].line == 0 &&
            starts_with(function, "mm_")) /* CMU's files spell it malloc */
            places.at[0] = first_mention(source, function + strlen("mm_"));
        places.count = places.at[0].line != 0;
    }
    return places;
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

static void print_headline(const struct account *account, struct finding *finding) {
    FILE *out = account->out;
    struct places places = likeliest_lines(account);
    if (finding->kind >= FAULT_PAYLOAD_WRITE && finding->kind < FAULT_CRASH)
        finding->message = format("%s() %s", places.count ? places.at->function : "the allocator",
                                  finding->message);
    if (places.count == 0) {
        fprintf(out, "%s\n", finding->message);
        return;
    }
    finding->source_file = places.at->file;
    finding->source_line = places.at->line;
    fprintf(out, "%s:%u: %s\n", places.at->file, places.at->line, finding->message);
    print_source(out, places.at);
    for (size_t i = 1; i < places.count; i++) {
        fprintf(out, "  %s() was called from %s\n", places.at[i - 1].function,
                place_text(&places.at[i]));
        print_source(out, &places.at[i]);
    }
    if (places.count == 1 && finding->kind >= FAULT_CRASH && account->fault->stack.pc[0])
        fprintf(out, "  in %s()\n", places.at->function);
}

struct finding print_account(FILE *out, struct debugger *debugger, const struct failure *failure) {
    const struct run *run = &failure->run;
    const struct trace *trace = failure->plan.trace;
    const struct evidence *evidence = &run->outcome.evidence;
    struct account account = {out,
                              debugger,
                              run,
                              trace,
                              &run->outcome.fault,
                              evidence,
                              parse_symbols(run_nm(debugger->locator.program))};
    struct finding finding = describe_fault(run, trace);
    announce_stacks(&account);
    print_headline(&account, &finding);
    const char *hint = hint_for(&account);
    if (hint)
        fprintf(out, "  %s\n", hint);
    if (failure->contract)
        fprintf(out, "  during %s, in a test that %s\n",
                describe_call(run, trace, run->progress.op), failure->contract);
    else if (finding.request)
        fprintf(out, "  during %s line %u: %s\n", printable(trace->name), finding.trace_line,
                finding.request);
    print_released_block(&account);
    print_stale_globals(&account);
    if (evidence->cycle_length)
        print_words(&account,
                    format("it repeats a cycle of %s for ever, reading",
                           counted(evidence->cycle_length, "heap word")),
                    &evidence->cycle);
    if (finding.kind != FAULT_COPY_RANGE && finding.kind != FAULT_LIBC_CALL &&
        finding.kind != FAULT_NOT_ZEROED) {
        print_words(&account, "the last heap words that it read, oldest first", &evidence->reads);
        print_tags(&account);
    }
    print_calls(&account);
    if (hint)
        finding.message = format("%s; %s", finding.message, hint);
    return finding;
}
