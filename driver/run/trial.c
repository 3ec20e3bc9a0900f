#include "driver/run/trial.h"

#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/compile/toolchain.h"

enum { GENEROUS_FACTOR = 8, GENEROUS_OVERHEAD = 64 };
static const uint64_t GENEROUS_MINIMUM = 256 << 20, MAX_32_BIT_HEAP = 768 << 20;
static const double PATIENCE = 3, PATIENCE_AFTER_HANG = 0.3;
static const double BYTES_COPIED_A_SECOND = 2e8; /* at the very worst, with page faults */

/* ---- Opening ---- */

void expect_room(const struct settings *settings, const struct handout *handout,
                 const struct suite *suite) {
    uint64_t limit = make_rules(&settings->changes, handout, COURSES, 0).heap_limit;
    if (settings->bits == 32 && (!limit || limit > MAX_32_BIT_HEAP))
        limit = MAX_32_BIT_HEAP;
    for (const struct trace *trace = suite->traces; trace < suite->traces + suite->count; trace++)
        if (limit && trace->peak_at_8 > limit && (!trace->is_giant || settings->bits == 32))
            fatal("%s has a peak payload of %s, so no allocator can run it in a heap of %s; raise "
                  "--heap-limit",
                  trace->path, human_bytes(trace->peak_payload), human_bytes(limit));
}

static void load(struct trial *trial, const struct course *usual) {
    struct allocator *allocator = &trial->allocator;
    allocator_load(allocator);
    uint64_t own_alignment = is_students(&trial->allocator) ? trial->allocator.facts.alignment
                                                            : trial->allocator.recipe.alignment;
    trial->rules = make_rules(&trial->settings->changes, trial->handout,
                              usual ? usual : find_course(trial->allocator.build.interface->course),
                              (unsigned)own_alignment);
    trial->results = allocate(trial->suite.count, sizeof *trial->results);
}

static void choose_width(struct trial *trial) {
    struct recipe *recipe = &trial->allocator.recipe;
    unsigned makefiles = recipe->handout ? recipe->handout->bits : 0;
    if (trial->settings->bits && recipe->source)
        recipe->bits = (unsigned)trial->settings->bits;
    else if (makefiles == 32 && !has_32_bits())
        trial->width_note =
            "the Makefile asks for 32 bits, so the course's figures will differ: " NO_32_BITS;
    else if (makefiles)
        recipe->bits = makefiles;
    trial->width_is_settled = makefiles != 0;
}

struct trial trial_open(const struct settings *settings, struct allocator allocator,
                        struct suite suite, const struct trial *leader) {
    bool is_file = is_students(&allocator);
    struct trial trial = {settings, allocator, .suite = suite,
                          .handout = leader ? leader->handout : allocator.recipe.handout};
    struct recipe *recipe = &trial.allocator.recipe;
    unsigned usual_alignment = is_file ? 0 : leader ? leader->rules.alignment : COURSES->alignment;
    recipe->alignment =
        make_rules(&settings->changes, trial.handout, COURSES, usual_alignment).alignment;
    recipe->is_confined = settings->is_confined && is_file;
    if (!recipe->interface && !recipe->is_reference)
        recipe->interface = settings->interface;
    if (recipe->is_confined && !recipe->fence)
        recipe->fence =
            same(base_name(recipe->source), "mm.c") ? folder_of(recipe->source) : recipe->source;
    recipe->flags = is_file ? settings->cflags : NULL;
    if (!is_file && recipe->alignment < COURSES->alignment)
        recipe->alignment = COURSES->alignment;
    choose_width(&trial);
    expect_room(settings, trial.handout, &suite);
    load(&trial, leader ? find_course(leader->rules.course.name) : NULL);
    if (trial.allocator.build.lacks_libc)
        fatal(NO_32_BITS);
    if (!leader)
        trial.suite = fitted(suite, room_of(&trial.allocator));
    /* Without a course or a student's file, no course's driver is being stood in for. */
    if (trial.rules.course.weights != WEIGHTS_CHOOSE_MEASURE && !suite.is_bundled &&
        (is_file || settings->changes.course))
        trial.suite = without_weights(trial.suite);
    return trial;
}

struct trial trial_at_width(const struct trial *trial, unsigned bits) {
    struct trial other = *trial;
    other.allocator.recipe.bits = bits;
    other.clearing = CLEAR_CHECKED;
    load(&other, find_course(trial->rules.course.name));
    return other;
}

size_t first_failure(const struct trial *trial) {
    for (size_t i = 0; i < trial->suite.count; i++)
        if (!trial->results[i].valid)
            return i;
    return SIZE_MAX;
}

/* ---- Launching ---- */

/* Enough for any sensible allocator, and little enough to stop one that never reuses memory. */
static uint64_t heap_limit_for(const struct trial *trial, const struct trace *trace) {
    if (trace->is_giant)
        return GIANT_HEAP;
    uint64_t need = trace->peak_at_16 + GENEROUS_OVERHEAD * (uint64_t)trace->slot_count;
    uint64_t limit = trial->rules.heap_limit, most = MAX_HEAP;
    if (!limit)
        limit =
            GENEROUS_FACTOR * need > GENEROUS_MINIMUM ? GENEROUS_FACTOR * need : GENEROUS_MINIMUM;
    if (trial->allocator.recipe.bits == 32)
        most = MAX_32_BIT_HEAP;
    return limit < most ? limit : most;
}

/* A heap that is cut short changes no result until the allocator asks for more than it has. The
 * debugger needs several times the heap, and libc its share. */
static void fit_under_ulimit(struct launch *plan) {
    uint64_t room = memory_ulimit() / (plan->interface->is_standalone ? 18 : 6),
             peak = plan->trace->peak_at_16;
    if (plan->task.heap_limit <= room)
        return;
    if (room < peak + peak / 8)
        fatal("%s needs a heap of over %s, which is more than ulimit leaves room for",
              plan->trace->path, human_bytes(peak));
    plan->due_heap_limit = plan->task.heap_limit;
    plan->task.heap_limit = room;
}

bool fits_in_32_bits(const struct suite *suite) {
    for (size_t i = 0; i < suite->count; i++)
        if (suite->traces[i].peak_at_16 > MAX_32_BIT_HEAP / 2)
            return false;
    return true;
}

struct launch trial_launch(const struct trial *trial, const struct trace *trace) {
    struct launch plan = {
        .program = trial->allocator.build.program,
        .trace = trace,
        .task = plain_task(trace, trial->rules.alignment, heap_limit_for(trial, trace)),
        .patience = (trial->has_hung ? PATIENCE_AFTER_HANG : PATIENCE) +
                    (trace->is_giant ? 0 : (double)trace->largest_request / BYTES_COPIED_A_SECOND),
        .deadline = trial->deadline,
        .interface = trial->allocator.build.interface,
        .variables = trial->allocator.variables,
        .log = trial->settings->log,
    };
    if (trial->allocator.build.symbols.array.size)
        plan.task.heap_limit = trial->allocator.build.symbols.array.size;
    else if (!trial->settings->changes.heap_limit)
        fit_under_ulimit(&plan);
    plan.task.confined = trial->allocator.recipe.is_confined;
    plan.task.realloc_zero_gives_null = trial->rules.course.realloc_zero_gives_null;
    return plan;
}
