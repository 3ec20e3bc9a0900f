/* Delta debugging: drop a run of blocks or of ops, keep the result if it fails in the same way, and
 * go on with shorter runs. A fault that depends on an exact layout can resist that, so small random
 * traces in the failing trace's sizes are tried as well. */
#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/base/random.h"
#include "driver/debug/debug.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_ENOUGH = 10, RANDOM_OPS = 48, RANDOM_SIZES = 3, RECENT_OPS = 40 };
static const double PROBE_PATIENCE = 0.15;

/* Effort is counted in ops, so that a busy machine finds the same trace. A full budget takes a
 * second or two; the clock is only for an allocator that is very slow. */
enum { OPS_PER_LAUNCH = 3000, BUDGET = 2500000, CUTTING_SECONDS = 1, GUESSING_SECONDS = 2 };

struct budget {
    int64_t ops;
    double deadline;
};

static struct budget full_budget(double seconds) {
    return (struct budget){BUDGET, children_seconds() + seconds};
}

static bool remains(const struct budget *budget) {
    return budget->ops > 0 && children_seconds() < budget->deadline;
}

struct shrinker {
    struct failure best; /* on `requests` */
    struct requests requests;
    const struct failure *original;
    struct budget *budget;
};

bool attempt(struct failure *failure) {
    failure->run = launch(&failure->plan);
    run_close(&failure->run);
    return run_fault(&failure->run) != FAULT_NONE;
}

struct trace build_trace(const char *name, struct requests requests) {
    struct trace_builder builder = trace_begin(name, 1);
    builder.leniency = UNKNOWN_IS_NULL;
    for (size_t i = 0; i < requests.count; i++) {
        requests.items[i].line = (uint32_t)(HEADER_LINES + i + 1);
        trace_add(&builder, requests.items[i]);
    }
    return trace_end(&builder);
}

/* Gives each block an id of its own, counting from 0, so that any set of blocks can be dropped. */
static struct requests requests_of(const struct trace *trace, size_t count) {
    struct requests requests = {allocate(count, sizeof(struct request)), count};
    uint32_t *id_in_slot = allocate(trace->slot_count, sizeof *id_in_slot), next_id = 0;
    id_in_slot[0] = NULL_ID;
    for (uint32_t i = 0; i < count; i++) {
        enum op_kind kind = op_kind(trace->ops[i]);
        if (kind == OP_MALLOC || kind == OP_CALLOC || kind == OP_REALLOC_NULL)
            id_in_slot[op_slot(trace->ops[i])] = next_id++;
        requests.items[i] = trace_request(trace, i);
        requests.items[i].id = id_in_slot[op_slot(trace->ops[i])];
    }
    free(id_in_slot);
    return requests;
}

static bool is_same_failure(const struct run *a, const struct run *b) {
    return run_fault(a) == run_fault(b) && a->progress.pass == b->progress.pass &&
           (a->progress.phase == PHASE_CHECKER) == (b->progress.phase == PHASE_CHECKER) &&
           (run_fault(a) == FAULT_HANG ||
            a->outcome.fault.stack.pc[0] == b->outcome.fault.stack.pc[0]);
}

/* What follows the failing op plays no part, unless it is left over for a second run. */
static size_t ops_that_matter(const struct run *run) {
    if (run->progress.pass > 0)
        return (size_t)run->task.op_count;
    return run->progress.op == NO_OP ? run->task.op_count > 0 : (size_t)run->progress.op + 1;
}

/* Adopts the requests if they fail as the original did. Frees them either way. */
static bool try_requests(struct shrinker *shrinker, struct requests requests) {
    struct trace *trace = allocate(1, sizeof *trace);
    *trace = build_trace("the shorter trace", requests);
    free(requests.items);
    shrinker->budget->ops -= OPS_PER_LAUNCH + trace->op_count;
    const struct failure *original = shrinker->original;
    struct failure probe = *original;
    struct task *task = &probe.plan.task;
    probe.plan.trace = trace;
    probe.plan.patience = PROBE_PATIENCE;
    probe.plan.log = NULL;
    task->op_count = trace->op_count;
    task->slot_count = trace->slot_count;
    task->cleanup_count = trace->cleanup_count;
    task->checker_period = original->run.progress.phase == PHASE_CHECKER;
    task->checker_from = trace->op_count > 4 * RANDOM_OPS ? trace->op_count - 1 : 0;
    if (trace->op_count == 0 || !attempt(&probe) || !is_same_failure(&probe.run, &original->run)) {
        trace_free(trace);
        free(trace);
        return false;
    }
    shrinker->best = probe;
    free(shrinker->requests.items);
    shrinker->requests = requests_of(trace, ops_that_matter(&probe.run));
    return true;
}

/* Drops the blocks with ids from `first` up to `end`, or else the ops with those indexes. An op on
 * a block goes with the op that allocated it. */
static struct requests without(struct requests from, size_t first, size_t end, bool by_block) {
    struct requests kept = {allocate(from.count, sizeof *from.items), 0};
    enum { UNSEEN, KEPT, DROPPED };
    char *state = allocate(from.count, 1);
    for (size_t i = 0; i < from.count; i++) {
        uint32_t id = from.items[i].id;
        size_t key = by_block ? id : i;
        bool drops = key >= first && key < end;
        if (id != NULL_ID && state[id] == UNSEEN)
            state[id] = drops ? DROPPED : KEPT;
        if (!drops && (id == NULL_ID || state[id] == KEPT))
            kept.items[kept.count++] = from.items[i];
    }
    free(state);
    return kept;
}

static bool cut_runs(struct shrinker *shrinker, size_t length, bool by_block) {
    bool any = false;
    for (size_t first = 0; first < shrinker->requests.count && remains(shrinker->budget);) {
        struct requests fewer = without(shrinker->requests, first, first + length, by_block);
        if (fewer.count == shrinker->requests.count) {
            free(fewer.items);
            break;
        }
        bool worked = try_requests(shrinker, fewer);
        any |= worked;
        first += worked ? 0 : length;
    }
    return any;
}

static void cut(struct shrinker *shrinker) {
    for (bool any = true; any && remains(shrinker->budget);) {
        any = false;
        for (size_t length = shrinker->requests.count / 2; length > 0; length /= 2) {
            any |= cut_runs(shrinker, length, true);
            if (length < SHORT_ENOUGH)
                any |= cut_runs(shrinker, length, false);
        }
    }
}

/* Mostly sizes from just before the failure, some of them doubled or a little off. */
static uint64_t borrow_size(struct requests model, uint64_t *random) {
    uint32_t span =
        (uint32_t)(model.count < RECENT_OPS || random_between(random, 0, 2) == 0 ? model.count
                                                                                 : RECENT_OPS);
    uint64_t size = 0;
    for (int tries = 0; tries < 8 && size == 0; tries++)
        size = model.items[model.count - random_between(random, 1, span)].size;
    uint32_t twist = random_between(random, 0, 5);
    if (size == 0 || twist == 0)
        return random_between(random, 1, 1U << random_between(random, 3, 13));
    return twist == 1 ? 2 * size : size;
}

static struct requests random_requests(struct requests model, uint64_t *random) {
    struct requests requests = {allocate(RANDOM_OPS, sizeof(struct request)), RANDOM_OPS};
    uint64_t sizes[RANDOM_SIZES];
    uint32_t live[RANDOM_OPS], live_count = 0, next_id = 0;
    bool resizes = false;
    for (size_t i = 0; i < model.count; i++)
        resizes |= model.items[i].letter == 'r';
    for (int i = 0; i < RANDOM_SIZES; i++)
        sizes[i] = borrow_size(model, random);
    for (size_t i = 0; i < RANDOM_OPS; i++) {
        uint64_t size = sizes[random_between(random, 0, RANDOM_SIZES - 1)];
        if (i % 4 == 3 && random_between(random, 0, 1))
            size = size > 32 ? size - 8 * (uint64_t)random_between(random, 1, 4) : size + 8;
        uint32_t dice = random_between(random, 0, 9),
                 *block = &live[live_count ? random_between(random, 0, live_count - 1) : 0];
        if (live_count == 0 || dice + live_count < 9) {
            requests.items[i] = (struct request){'a', live[live_count++] = next_id++, size, 0};
        } else if (resizes && dice % 3 == 0) {
            requests.items[i] = (struct request){'r', *block, size, 0};
        } else {
            requests.items[i] = (struct request){'f', *block, 0, 0};
            *block = live[--live_count];
        }
    }
    return requests;
}

static void guess(struct shrinker *shrinker) {
    *shrinker->budget = full_budget(GUESSING_SECONDS);
    for (uint64_t random = 1;
         shrinker->requests.count > SHORT_ENOUGH && remains(shrinker->budget);) {
        struct shrinker rival = {.original = shrinker->original, .budget = shrinker->budget};
        if (!try_requests(&rival, random_requests(shrinker->requests, &random)))
            continue;
        cut(&rival);
        if (rival.requests.count < shrinker->requests.count)
            *shrinker = rival;
    }
}

struct failure shrink(const struct failure *failure) {
    struct budget budget = full_budget(CUTTING_SECONDS);
    struct shrinker shrinker = {*failure, {NULL, 0}, failure, &budget};
    if (!try_requests(&shrinker, requests_of(failure->plan.trace, ops_that_matter(&failure->run))))
        return *failure;
    cut(&shrinker);
    if (run_fault(&failure->run) != FAULT_NULL &&
        !failure->plan.interface->is_standalone) /* other sizes might be beyond its limits */
        guess(&shrinker);
    /* Once more, so that the trace that is returned has no tail and its ids have no gaps. */
    try_requests(&shrinker, without(shrinker.requests, 0, 0, false));
    return shrinker.best;
}
