/* A failure is seldom where its bug is. In order, the cause is taken to be: a global that outlived
 * mm_init; the earlier of a breach of the block format and a bad write; a bad access in the failing
 * call; undefined behaviour that the compiler can name; and only then the failure itself. */
#include "driver/debug/debug.h"
#include "driver/run/fault.h"

#include <signal.h>
#include <string.h>

/* Linux starts a program's own heap anywhere in the first GiB, so the low heap lies above that. */
enum { FIELD_REACH = 256, LOW_HEAP = 0x60000000, LOW_HEAP_ROOM = 0x20000000 };

static uint64_t time_of(uint64_t op) {
    return op == NO_OP ? 0 : op + 1;
}

bool runs_out_of_heap(const struct run *run) {
    return run_fault(run) == FAULT_NULL && run->outcome.sbrk_refused;
}

/* ---- Experiments ---- */

static bool ends_alike(const struct run *a, const struct run *b) {
    return run_fault(a) == run_fault(b) && a->progress.op == b->progress.op &&
           a->outcome.fault.detail == b->outcome.fault.detail;
}

bool decides_something(const struct failure *failure, const struct slip *slip) {
    struct failure poisoned = *failure;
    poisoned.plan.task.poisoned_pc = slip->fault.stack.pc[0];
    poisoned.plan.log = NULL;
    attempt(&poisoned);
    return !ends_alike(&poisoned.run, &failure->run) ||
           poisoned.run.outcome.placement_hash != failure->run.outcome.placement_hash;
}

static bool is_about_address(const struct fault *fault) {
    return (fault->kind == FAULT_CRASH && fault->detail == SIGSEGV) || fault->kind == FAULT_OUTSIDE;
}

/* If so, the failure goes away in a heap whose addresses fit in 32 bits. */
static bool is_cut_pointer(const struct failure *failure) {
    const struct outcome *outcome = &failure->run.outcome;
    if (!is_about_address(&outcome->fault))
        return false;
    struct failure low = *failure;
    low.plan.task.heap_address = LOW_HEAP;
    if (outcome->facts.pointer_bits != 64 || outcome->facts.is_standalone ||
        outcome->fault.address >= outcome->heap_size + FIELD_REACH ||
        outcome->heap_span > LOW_HEAP_ROOM)
        return false;
    attempt(&low);
    return !ends_alike(&low.run, &failure->run);
}

static const char *about_address(struct debugger *debugger, const struct failure *failure) {
    const struct outcome *outcome = &failure->run.outcome;
    uint64_t address = outcome->fault.address,
             mask = outcome->facts.pointer_bits == 64 ? UINT64_MAX : UINT32_MAX;
    bool is_tiny = address < FIELD_REACH || (-address & mask) < FIELD_REACH;
    if (run_fault(&failure->run) == FAULT_OUTSIDE && *global_at(debugger, address))
        return format("that is inside the global `%s`; payloads must come from mem_sbrk",
                      global_at(debugger, address));
    if (is_tiny && outcome->evidence.last_growth.value)
        return "mem_sbrk fails by returning (void *)-1, and that was used as an address";
    return is_tiny ? "that is NULL, or a field next to where NULL points" : NULL;
}

static const char *hint_for(struct debugger *debugger, const struct failure *failure) {
    const struct fault *fault = &failure->run.outcome.fault;
    if (is_about_address(fault))
        return about_address(debugger, failure);
    if (fault->kind == FAULT_OVERLAP)
        return "either a block was taken for free while it was in use, or it is smaller than was "
               "asked for";
    return runs_out_of_heap(&failure->run) ? "`mdriver explain` shows where the space goes" : NULL;
}

/* ---- The candidates ---- */

static void blame_stale_global(struct debugger *debugger, const struct failure *failure,
                               struct cause *cause) {
    const struct word *stale = failure->run.outcome.evidence.stale.words;
    cause->places =
        definition_of(debugger, function_for(&failure->run, failure->plan.trace, NO_OP));
    cause->finding.message = format(
        "does not reset the global `%s`, so a second run starts with what the first left in it",
        global_at(debugger, stale->address));
    cause->finding = placed(cause->finding, &cause->places, true);
    cause->op = NO_OP;
}

static void blame_slip(struct debugger *debugger, const struct failure *failure,
                       const struct slip *slip, struct cause *cause) {
    /* Only a list's own function writes to the first words of a block, and it was given that block.
     */
    bool is_link = slip->fault.kind == FAULT_PAYLOAD_WRITE &&
                   slip->fault.size == failure->run.outcome.facts.pointer_bits / 8 &&
                   slip->fault.address - slip->fault.block.address < 2 * slip->fault.size;
    cause->places =
        blamed_places(debugger, &slip->fault.stack, is_link ? TO_CALLER : THROUGH_HELPERS);
    cause->finding =
        placed(describe_slip(&failure->run, failure->plan.trace, slip), &cause->places, true);
    cause->op = slip->op;
}

static void blame_breach(struct debugger *debugger, struct breach breach, struct cause *cause) {
    cause->places = blamed_places(debugger, &breach.stack, breach.look_through);
    cause->finding.message = breach.deed;
    cause->finding = placed(cause->finding, &cause->places, true);
    cause->breach = breach;
    cause->op = breach.op;
}

static const struct slip *first_bad_write(const struct run *run) {
    for (uint64_t i = 0; i < run->outcome.slip_count; i++)
        if (run->outcome.slips[i].fault.kind == FAULT_PAYLOAD_WRITE)
            return &run->outcome.slips[i];
    return NULL;
}

/* A read of unwritten heap that decides the outcome, or an access far out of the heap just before a
 * crash. */
static const struct slip *decisive_slip(const struct failure *failure) {
    const struct run *run = &failure->run;
    for (const struct slip *slip = run->outcome.slips + run->outcome.slip_count;
         slip-- > run->outcome.slips;) {
        bool is_wild = run_fault(run) == FAULT_CRASH && slip->last_op == run->progress.op &&
                       slip->fault.size > MEMORY_SLACK;
        if (slip->fault.kind == FAULT_UNWRITTEN
                ? slip->last_op == run->progress.op && run_fault(run) != FAULT_EXIT &&
                      (run_fault(run) < FAULT_CRASH || !run->outcome.fault.stack.pc[0]) &&
                      decides_something(failure, slip)
                : is_wild || (slip->fault.address == run->outcome.fault.address &&
                              run_fault(run) == FAULT_CRASH))
            return slip;
    }
    return NULL;
}

/* A fault that is seen only after the call has no line of its own. The likeliest is the line that
 * wrote the damaged word, or made the copy; failing that, the function that was called. */
static struct places lines_of_failure(struct debugger *debugger, const struct failure *failure) {
    const struct run *run = &failure->run;
    const struct evidence *evidence = &run->outcome.evidence;
    bool lost_data = run_fault(run) == FAULT_NOT_PRESERVED;
    struct places places =
        blamed_places(debugger, &run->outcome.fault.stack,
                      run_fault(run) == FAULT_HANG ? TO_LOOP : THROUGH_ACCESSORS);
    for (uint64_t i = 0; places.count == 0 && lost_data && i < evidence->nearby.count; i++) {
        const struct word *word = &evidence->nearby.words[i];
        if (run->outcome.fault.address - word->address < word->size &&
            word->op == run->progress.op &&
            memcmp(&word->writer, &evidence->last_copy.writer, sizeof word->writer) != 0)
            places = blamed_places(debugger, &word->writer, TO_ENTRY);
    }
    if (places.count == 0 && lost_data)
        places = blamed_places(debugger, &evidence->last_copy.writer, THROUGH_ACCESSORS);
    return places.count
               ? places
               : definition_of(debugger, function_for(run, failure->plan.trace, run->progress.op));
}

static void blame_failure(struct debugger *debugger, const struct failure *failure,
                          struct cause *cause) {
    enum fault_kind kind = run_fault(&failure->run);
    cause->places = lines_of_failure(debugger, failure);
    cause->finding =
        placed(cause->finding, &cause->places, kind >= FAULT_PAYLOAD_WRITE && kind < FAULT_CRASH);
    cause->is_failure_itself = true;
    cause->hint = cause->hint ? cause->hint : hint_for(debugger, failure);
}

static bool blame_undefined(struct debugger *debugger, const struct failure *failure,
                            struct cause *cause) {
    enum fault_kind kind = run_fault(&failure->run);
    struct finding finding =
        kind == FAULT_CHECKER || kind == FAULT_ASSERTION || kind == FAULT_RELEASED
            ? (struct finding){0}
            : undefined_behaviour(debugger, failure->plan);
    if (!finding.message)
        return false;
    finding.kind = kind;
    cause->finding = finding;
    cause->places =
        (struct places){{{finding.function, finding.source_file, finding.source_line}}, 1};
    return true;
}

struct cause find_cause(struct debugger *debugger, const struct failure *failure) {
    const struct run *run = &failure->run;
    struct cause cause = {describe_fault(run, failure->plan.trace), .op = run->progress.op,
                          .blocks_are_readable = true};
    if (is_cut_pointer(failure))
        cause.hint = "that is a pointer cut to 32 bits: it works when the heap lies below 4 GiB. A "
                     "pointer takes 8 bytes here";
    if (run->progress.pass > 0 && run->outcome.evidence.stale.count) {
        blame_stale_global(debugger, failure, &cause);
        return cause;
    }
    struct breach breach =
        find_breach(debugger, failure->plan, runs_out_of_heap(run), &cause.blocks_are_readable);
    const struct slip *slip = first_bad_write(run);
    if (breach.deed && (!slip || time_of(breach.op) < time_of(slip->op) + breach.is_choice))
        blame_breach(debugger, breach, &cause);
    else if (slip || (slip = decisive_slip(failure)))
        blame_slip(debugger, failure, slip, &cause);
    else if (!blame_undefined(debugger, failure, &cause))
        blame_failure(debugger, failure, &cause);
    return cause;
}
