#include "driver/run/allocator.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/compile/adapter.h"
#include "driver/compile/catalog.h"
#include "driver/compile/toolchain.h"
#include "driver/run/fault.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FACTS_HEAP_LIMIT = 1 << 20, FACTS_PATIENCE = 10 };

static bool is_source_path(const char *word) {
    const char *dot = strrchr(word, '.');
    return dot && strstr(" .c .C .cpp .cc .cxx .c++ ", format(" %s ", dot));
}

static bool is_library_path(const char *word) {
    return ends_with(word, ".so") || strstr(base_name(word), ".so.");
}

bool names_allocator(const char *word) {
    return is_source_path(word) || is_library_path(word) || prebuilt_runner(word, 8);
}

struct allocator allocator_named(const char *word) {
    bool is_path = is_source_path(word) || is_library_path(word);
    if (is_path && (access(word, R_OK) != 0 || is_folder(word)))
        fatal("cannot read %s: %s", word, strerror(is_folder(word) ? EISDIR : errno));
    if (is_path)
        protect_input(word);
    struct recipe recipe = {.source = is_source_path(word) ? word : reference_source(word),
                            .bits = 64,
                            .is_reference = !is_path};
    return (struct allocator){
        .name = is_path ? base_name(word) : word, .word = word, .recipe = recipe};
}

struct allocator split_off_twin(struct allocator *allocator) {
    struct code code =
        is_students(allocator) && !allocator->recipe.interface ? code_of_file(
                                                                     allocator->recipe.source)
                                                               : (struct code){0};
    const struct interface *first = interface_of(&code);
    if (!first || !first->has_twin || !find_function(&code, first[1].malloc))
        return (struct allocator){0};
    struct allocator twin = *allocator;
    for (int i = 0; i < 2; i++) {
        struct allocator *one = i ? &twin : allocator;
        one->recipe.interface = first + i;
        one->name = format("%s:%s", one->name, first[i].malloc);
    }
    return twin;
}

struct room room_of(const struct allocator *allocator) {
    const struct interface *row = allocator->build.interface;
    uint64_t array = allocator->build.symbols.array.size;
    return (struct room){array ? array : row->heap_size, row->largest_request, row->size_step};
}

/* LD_PRELOAD is split at spaces and colons, and has no way to quote them. */
static void load_library(struct allocator *allocator) {
    const struct interface *row =
        allocator->recipe.interface ? allocator->recipe.interface : interface_named("malloc,free,realloc,calloc");
    const char *path = realpath(allocator->word, NULL);
    if (!path || strpbrk(path, " :$"))
        fatal("cannot preload %s: move it to a path without a space, a colon or a $",
              allocator->word);
    add_list(&allocator->variables, format("LD_PRELOAD=%s", path),
             format("MDRIVER_LIBRARY=%s", path), format("MDRIVER_MALLOC=%s", row->malloc),
             format("MDRIVER_FREE=%s", row->free),
             format("MDRIVER_REALLOC=%s", row->realloc ? row->realloc : ""),
             format("MDRIVER_CALLOC=%s", row->calloc ? row->calloc : ""), NULL);
    allocator->build =
        (struct build){.program = home_path("build/library-runner"), .log = "", .interface = row};
}

static void learn_facts(struct allocator *allocator) {
    op_t no_ops[1];
    struct trace nothing = {.name = "", .ops = no_ops, .slot_count = 1};
    struct launch plan = {allocator->build.program,
                          &nothing,
                          plain_task(&nothing, 8, FACTS_HEAP_LIMIT),
                          .patience = FACTS_PATIENCE,
                          .interface = allocator->build.interface,
                          .variables = allocator->variables};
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
    if (is_library_path(allocator->word))
        load_library(allocator);
    else if (is_stock)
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
        allocator->unusable = (struct finding){
            .kind = FAULT_BUILD,
            .message = allocator->build.refusal ? allocator->build.refusal
                                                : format("%s does not compile: %s", allocator->name,
                                                         first_error(allocator->build.log))};
}

struct build watched_build(const struct allocator *allocator) {
    struct recipe recipe = allocator->recipe;
    recipe.flavour = FLAVOUR_WATCHED;
    return build_allocator(&recipe);
}
