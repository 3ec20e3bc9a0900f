#include "driver/run/allocator.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/compile/catalog.h"
#include "driver/compile/toolchain.h"
#include "driver/run/fault.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { FACTS_HEAP_LIMIT = 1 << 20, FACTS_PATIENCE = 10 };

static bool is_source_path(const char *word) {
    return ends_with(word, ".c") || ends_with(word, ".C");
}

bool names_allocator(const char *word) {
    return is_source_path(word) || prebuilt_runner(word, 8);
}

struct allocator allocator_named(const char *word) {
    bool is_path = is_source_path(word);
    if (is_path && (access(word, R_OK) != 0 || is_folder(word)))
        fatal("cannot read %s: %s", word, strerror(is_folder(word) ? EISDIR : errno));
    if (is_path)
        protect_input(word);
    struct recipe recipe = {
        .source = is_path ? word : reference_source(word), .bits = 64, .is_reference = !is_path};
    return (struct allocator){
        .name = is_path ? base_name(word) : word, .word = word, .recipe = recipe};
}

static void learn_facts(struct allocator *allocator) {
    op_t no_ops[1];
    struct trace nothing = {.name = "", .ops = no_ops, .slot_count = 1};
    struct launch plan = {allocator->build.program, &nothing,
                          plain_task(&nothing, 8, FACTS_HEAP_LIMIT), .patience = FACTS_PATIENCE};
    plan.task.passes = 0;
    plan.task.confined = allocator->recipe.is_confined;
    struct run run = launch(&plan);
    allocator->facts = run.outcome.facts;
    if (run_fault(&run))
        allocator->unusable = describe_fault(&run, &nothing);
    run_close(&run);
}

void allocator_load(struct allocator *allocator) {
    const struct recipe *recipe = &allocator->recipe;
    bool is_stock =
        recipe->is_reference && (!recipe->source || (recipe->bits == 64 && !recipe->flags));
    if (is_stock)
        allocator->build = (struct build){
            .program = prebuilt_runner(allocator->word, recipe->alignment > 8 ? 16 : 8), .log = ""};
    else
        allocator->build = build_allocator(recipe);
    if (!allocator->build.interface)
        allocator->build.interface = &TEXTBOOK_INTERFACE;
    allocator->facts = (struct facts){.alignment = allocator->build.interface->alignment};
    allocator->unusable = (struct finding){0};
    if (allocator->build.program)
        learn_facts(allocator);
    else
        allocator->unusable =
            (struct finding){.kind = FAULT_BUILD,
                             .message = format("%s does not compile: %s", allocator->name,
                                               first_error(allocator->build.log))};
}

struct build watched_build(const struct allocator *allocator) {
    struct recipe recipe = allocator->recipe;
    recipe.flavour = FLAVOUR_WATCHED;
    return build_allocator(&recipe);
}
