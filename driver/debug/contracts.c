/* The calls that mm.h promises to handle and that no scored trace makes. */
#include "driver/base/message.h"
#include "driver/debug/debug.h"
#include "driver/run/fault.h"

enum { MAX_STEPS = 14, MAX_REFUSALS = 64, CONTRACT_HEAP_LIMIT = 32 << 20 };
static const double CONTRACT_PATIENCE = 0.2;
enum need { NEEDS_NOTHING, NEEDS_REALLOC, NEEDS_CALLOC, NEEDS_64_BITS };

struct step {
    char letter;
    int id;       /* -1 for NULL */
    int64_t size; /* a negative one lies just below SIZE_MAX + 1 */
};

struct contract {
    const char *promise;
    enum need need;
    struct step steps[MAX_STEPS];
};

/* clang-format off */
static const struct contract CONTRACTS[] = {
    {"free(NULL) does nothing", NEEDS_NOTHING, {{'a', 0, 16}, {'f', -1, 0}, {'f', 0, 0}}},
    {"realloc(NULL, n) is malloc(n)", NEEDS_REALLOC, {{'r', 0, 24}, {'f', 0, 0}}},
    {"malloc(0) gives NULL, or a block that can be freed", NEEDS_NOTHING,
     {{'a', 0, 0}, {'a', 1, 8}, {'f', 0, 0}, {'a', 2, 8}}},
    {"realloc(p, 0) frees p", NEEDS_REALLOC, {{'a', 0, 24}, {'a', 1, 24}, {'r', 0, 0}, {'a', 2, 24}}},
    {"realloc keeps the data, growing or shrinking", NEEDS_REALLOC,
     {{'a', 0, 9000}, {'a', 1, 40}, {'r', 0, 70000}, {'a', 2, 40}, {'r', 0, 3000}, {'a', 3, 2000},
      {'r', 0, 2999}, {'r', 0, 1}, {'a', 4, 1000}, {'f', 0, 0}, {'f', 3, 0}}},
    {"calloc zeroes its block, new or reused", NEEDS_CALLOC,
     {{'a', 0, 200}, {'a', 1, 5000}, {'f', 0, 0}, {'c', 2, 200}, {'f', 1, 0}, {'c', 3, 4999}, {'c', 4, 7}}},
    {"a request that cannot be met gives NULL", NEEDS_NOTHING,
     {{'a', 0, 16}, {'a', 1, -1}, {'a', 2, -8}, {'a', 3, -17}, {'a', 4, -4096}, {'a', 5, 16}}},
    {"a size is not cut to 32 bits", NEEDS_64_BITS, {{'a', 0, 0x100000010}, {'a', 1, 16}}},
    {"a realloc that cannot be met gives NULL and keeps the block", NEEDS_REALLOC,
     {{'a', 0, 100}, {'r', 0, -1}, {'r', 0, -9}, {'f', 0, 0}}},
    {"calloc gives NULL if its product overflows", NEEDS_CALLOC, {{'c', 0, -1}, {'a', 1, 16}}},
};

/* Makes the heap grow from malloc and from realloc, for small blocks and for large ones. */
static const struct contract GROWTH = {"", NEEDS_REALLOC,
    {{'a', 0, 24}, {'a', 1, 5000}, {'r', 1, 20000}, {'a', 2, 100}, {'a', 3, 70000}, {'r', 1, 150000},
     {'f', 3, 0}, {'a', 4, 300000}, {'r', 4, 2000000}, {'a', 5, 24}, {'f', 1, 0}, {'f', 0, 0}, {'f', 4, 0}}};
/* clang-format on */

static bool is_impossible(const struct step *step) {
    return step->size < 0 || step->size > UINT32_MAX;
}

/* A trace cannot hold an impossible size, so that is put in once the trace is built. */
static const struct trace *trace_of(const struct contract *contract) {
    struct request requests[MAX_STEPS];
    size_t count = 0;
    for (const struct step *step = contract->steps; step->letter; step++)
        requests[count++] = (struct request){step->letter, (uint32_t)step->id,
                                             is_impossible(step) ? 1 : (uint64_t)step->size, 0};
    struct trace *trace = allocate(1, sizeof *trace);
    *trace = build_trace("a contract test", (struct requests){requests, count});
    for (size_t i = 0; i < count; i++) {
        trace->origins[i].line = 0; /* there is no file to point into */
        if (is_impossible(&contract->steps[i]))
            trace->ops[i] = make_op(op_kind(trace->ops[i]), op_slot(trace->ops[i]),
                                    (uint64_t)contract->steps[i].size);
    }
    return trace;
}

static bool applies(const struct contract *contract, const struct debugger *debugger) {
    const struct facts *facts = &debugger->trial->allocator.facts;
    if (contract->need == NEEDS_64_BITS)
        return facts->pointer_bits == 64;
    return contract->need == NEEDS_NOTHING ||
           (contract->need == NEEDS_REALLOC ? facts->has_realloc : facts->has_calloc);
}

/* A contract is the same under every course, so it has a heap limit of its own. */
static bool breaks(const struct debugger *debugger, const struct trace *trace, uint64_t refuse_from,
                   struct failure *failure) {
    *failure = (struct failure){.plan = watched_launch(debugger, trace)};
    failure->plan.task.heap_limit = CONTRACT_HEAP_LIMIT;
    failure->plan.due_heap_limit = 0;
    failure->plan.patience = CONTRACT_PATIENCE;
    failure->plan.task.refuse_sbrk_from = refuse_from;
    return attempt(failure) && !(refuse_from && run_fault(&failure->run) == FAULT_INIT);
}

static void add_remark(struct debugger *debugger, const struct failure *failure,
                       const char *promise, struct findings *findings) {
    const struct run *run = &failure->run;
    struct finding finding = describe_fault(run, failure->plan.trace);
    struct places places = blamed_places(debugger, &run->outcome.fault.stack, THROUGH_ACCESSORS);
    if (places.count == 0)
        places = definition_of(debugger, function_for(run, failure->plan.trace, run->progress.op));
    finding = placed(finding, &places, finding.kind == FAULT_ASSERTION);
    finding.message = format("in a test that %s, %s", promise, finding.message);
    add_finding(findings, finding, SEVERITY_REMARK);
}

static void test_refusals(struct debugger *debugger, struct findings *findings) {
    const struct trace *trace = trace_of(&GROWTH);
    struct failure failure;
    if (breaks(debugger, trace, 0, &failure)) {
        add_remark(debugger, &failure, "the heap can grow for large blocks", findings);
        return;
    }
    uint64_t calls = failure.run.outcome.sbrk_calls;
    for (uint64_t call = 1; call <= calls && call <= MAX_REFUSALS; call++) {
        if (breaks(debugger, trace, call, &failure)) {
            add_remark(
                debugger, &failure,
                format("a failure of mem_sbrk, here from its call number %s on, is passed on",
                       with_commas(call)),
                findings);
            return;
        }
    }
}

void find_remarks(struct debugger *debugger, struct findings *findings) {
    if (debugger->trial->allocator.facts.is_standalone) /* mm.h is not its contract */
        return;
    for (const struct contract *contract = CONTRACTS;
         contract < CONTRACTS + sizeof CONTRACTS / sizeof *CONTRACTS; contract++) {
        struct failure failure;
        if (applies(contract, debugger) && breaks(debugger, trace_of(contract), 0, &failure))
            add_remark(debugger, &failure, contract->promise, findings);
    }
    if (applies(&GROWTH, debugger))
        test_refusals(debugger, findings);
}
