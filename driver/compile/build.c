/* preprocess, to learn whether the cache has it --> compile --> hide its symbols --> link */
#include "driver/compile/build.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/compile/cache.h"
#include "driver/compile/redirect.h"
#include "driver/compile/unit.h"
#include "platform/platform.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One try at building a unit. */
struct attempt {
    const struct unit *unit;
    const struct compiler *compiler;
    int stand_in;
    const char *library;

    struct code code; /* preprocessed */
    const struct interface *interface;
    struct strings siblings, elsewhere; /* the other sources, and the names that they define */
    const char *refusal;
    uint64_t key;
    const char *log;
    bool failed_to_link;
    bool gave_up; /* it met a limit or a rule, as every other attempt would */
};

static const char *scratch_file(const struct attempt *attempt, const char *name) {
    return format("%s/%s", attempt->unit->scratch, name);
}

static bool run_step(struct attempt *attempt, struct command *command, const char *output) {
    add_string(&command->argv, "-o");
    add_string(&command->argv, scratch_file(attempt, output));
    struct captured result = run_compiler(command);
    attempt->log = format("%s%s", attempt->log, result.output);
    attempt->gave_up = result.met_limit;
    return result.ok;
}

/* ---- The key ---- */

/* Returns the text, or NULL. Warnings can wait, since compiling repeats them. */
static char *preprocess(struct attempt *attempt, const char *path) {
    struct command command = unit_command(attempt->unit, attempt->compiler, attempt->stand_in);
    for (size_t i = 0; i < command.argv.count; i++)
        attempt->key = hash_string(attempt->key, command.argv.items[i]);
    add_words(&command.argv, "-w -E -dD -dI");
    add_string(&command.argv, path);
    if (!run_step(attempt, &command, "unit.i"))
        return NULL;
    char *text = read_needed_file(scratch_file(attempt, "unit.i"));
    char *copy = format("%s", text), *rest = copy;
    const char *scratch_name = base_name(attempt->unit->scratch); /* differs from run to run */
    for (char *line; (line = next_line(&rest));)
        if (*line != '#' || !strstr(line, scratch_name))
            attempt->key = hash_string(attempt->key, line);
    free(copy);
    return text;
}

/* Our own functions and libc's are never looked for, though a handout may have its own of those. */
static bool is_provided(const char *name) {
    return starts_with(name, "mem_") || starts_with(name, "__") || platform_next_function(name) ||
           strstr(" if while for switch return sizeof void char int long unsigned mm_sbrk ",
                  format(" %s ", name));
}

/* Adds the sources nearby that define what is wanted, and then those that they need in turn. */
static bool gather_siblings(struct attempt *attempt, struct strings wanted, size_t own_functions,
                            const struct linkage *own) {
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = wanted.items[i];
        if (has_string(&own->functions, name) || has_string(&own->exported, name) ||
            has_string(&attempt->elsewhere, name) || (i >= own_functions && is_provided(name)))
            continue;
        const char *path = source_defining(attempt->unit->project, name,
                                           function_of(attempt->interface->malloc), &attempt->code);
        if (!path || has_string(&attempt->siblings, path))
            continue;
        const char *text = preprocess(attempt, path);
        if (!text)
            return false;
        struct code code = read_code(text, home_path("courses/include"));
        struct linkage linkage = linkage_of(&code);
        add_string(&attempt->siblings, path);
        add_all(&attempt->elsewhere, &linkage.exported);
        add_all(&wanted, &linkage.needed);
    }
    return true;
}

static bool find_siblings(struct attempt *attempt) {
    const struct interface *row = attempt->interface;
    const char *entries[] = {row->free, row->init, row->is_standalone ? row->realloc : NULL,
                             row->is_standalone ? row->calloc : NULL};
    struct linkage own = linkage_of(&attempt->code);
    struct strings wanted = {0};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (entries[i])
            add_string(&wanted, function_of(entries[i]));
    size_t own_functions = wanted.count;
    add_all(&wanted, &own.needed);
    return attempt->unit->recipe->is_reference ||
           gather_siblings(attempt, wanted, own_functions, &own);
}

/* A syntax error can hide every function, and then the compiler has the better message. */
static bool is_valid_c(struct attempt *attempt) {
    struct command command = unit_command(attempt->unit, attempt->compiler, attempt->stand_in);
    add_words(&command.argv, "-w -fsyntax-only");
    add_string(&command.argv, attempt->unit->path);
    return run_step(attempt, &command, "unit.o");
}

/* The preprocessed text holds every header, so any edit that matters changes the key. */
static bool compute_key(struct attempt *attempt) {
    const struct recipe *recipe = attempt->unit->recipe;
    char here[PATH_MAX] = ""; /* debug information depends on it */
    attempt->key = hash_string(recipe->is_confined + 2U * recipe->omits_checker,
                               getcwd(here, sizeof here) ? here : "");
    attempt->key = hash_file_stamp(attempt->key, attempt->library);
    attempt->key = hash_file_stamp(attempt->key, home_path("mdriver"));
    attempt->key = hash_string(attempt->key, attempt->compiler->version);
    attempt->key = hash_string(attempt->key, attempt->unit->text); /* warnings quote it */
    unit_write(attempt->unit, "");
    const char *text = preprocess(attempt, attempt->unit->path);
    if (!text)
        return false;
    attempt->code = read_code(text, home_path("courses/include"));
    const char *objection =
        recipe->is_confined ? objection_to_submission(attempt->unit, &attempt->code) : NULL;
    const struct interface *row = attempt->interface =
        recipe->interface ? recipe->interface : interface_of(&attempt->code);
    bool is_unknown =
        !row || (recipe->interface && !find_function(&attempt->code, function_of(row->malloc)));
    if (is_unknown && !objection && !is_valid_c(attempt))
        return false;
    if (is_unknown)
        attempt->refusal =
            about_unknown_interface(base_name(recipe->source), &attempt->code, recipe->interface);
    if (objection || is_unknown) {
        attempt->log = format("error: %s\n", objection ? objection : attempt->refusal);
        attempt->gave_up = true;
        return false;
    }
    if (!find_siblings(attempt))
        return false;
    struct text adapter;
    print_adapter(text_open(&adapter), row, &attempt->code, &attempt->elsewhere,
                  !recipe->omits_checker);
    unit_write(attempt->unit, text_close(&adapter));
    attempt->key = hash_string(attempt->key, adapter.bytes);
    return true;
}

/* ---- The steps ---- */

static bool compile_to(struct attempt *attempt, const char *more_flags, const char *output) {
    struct command command = unit_command(attempt->unit, attempt->compiler, attempt->stand_in);
    /* One object, in which common symbols have been given space, so that they can be hidden too. */
    add_words(&command.argv, format("-r -nostdlib -Wl,-d %s", more_flags));
    /* Left to itself, the compiler makes a calloc that calls malloc and memset call calloc. And a
     * header may define a global for each file that includes it. */
    if (attempt->interface->is_standalone)
        add_words(&command.argv, "-fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc "
                                 "-fno-builtin-free -Wno-array-bounds -Wl,-z,muldefs");
    add_string(&command.argv, attempt->unit->path);
    add_all(&command.argv, &attempt->siblings);
    return run_step(attempt, &command, output);
}

/* gcc is told to keep globals in their order, which also makes it keep those that nothing uses. A
 * course would not count those, so where it may matter, the file is compiled again without that. */
static char *list_symbols(struct attempt *attempt) {
    enum { FEW_GLOBALS = 128 };
    char *listing = run_nm(scratch_file(attempt, "allocator.o"));
    if (attempt->compiler->is_clang || attempt->interface->is_standalone ||
        attempt->unit->recipe->flavour != FLAVOUR_FAST ||
        parse_symbols(format("%s", listing)).global_bytes <= FEW_GLOBALS ||
        !compile_to(attempt, "-w -O2 -ftoplevel-reorder", "lean.o"))
        return listing;
    return run_nm(scratch_file(attempt, "lean.o"));
}

static bool takes_int_increment(const struct attempt *attempt) {
    if (attempt->interface->is_standalone)
        return find_phrase(&attempt->code, "sbrk(int") != NULL;
    return find_declaration(&attempt->code, "mem_sbrk")
               ? find_phrase(&attempt->code, "mem_sbrk(int") != NULL
               : attempt->stand_in <= STAND_IN_CMU_2011;
}

static struct symbols symbols_from(const struct attempt *attempt, char *listing) {
    struct symbols symbols = parse_symbols(listing);
    if (attempt->interface->is_standalone && attempt->interface->memory == MEMORY_SYSTEM)
        find_array(&symbols);
    return symbols;
}

static bool link_program(struct attempt *attempt) {
    const struct recipe *recipe = attempt->unit->recipe;
    struct command command = compiler_command(attempt->compiler, recipe->bits);
    bool is_library = recipe->flavour == FLAVOUR_PRELOAD;
    add_words(&command.argv,
              is_library ? "-shared -Wl,-z,defs,-z,now,-u,malloc,-Bsymbolic" : "-no-pie");
    add_string(&command.argv, scratch_file(attempt, "allocator.o"));
    add_string(&command.argv, attempt->library);
    add_words(&command.argv, "-Wl,--as-needed " LIBRARIES);
    if (recipe->omits_checker && recipe->flavour == FLAVOUR_WATCHED)
        add_string(&command.argv, "-Wl,--unresolved-symbols=ignore-all");
    if (recipe->flags)
        add_words(&command.argv, recipe->flags);
    return run_step(attempt, &command, "done/program");
}

static bool build_and_publish(struct attempt *attempt) {
    if (!compile_to(attempt, "", "allocator.o"))
        return false;
    make_folders(scratch_file(attempt, "done"));
    char *listing = list_symbols(attempt);
    write_file(scratch_file(attempt, "done/symbols"), listing);
    struct symbols symbols = symbols_from(attempt, listing);
    if (symbols.runs_at_load && attempt->unit->recipe->is_confined) {
        attempt->log = "error: indirect functions (ifunc) are not allowed in a submission\n";
        return false;
    }
    redirect(scratch_file(attempt, "allocator.o"), attempt->unit->recipe, attempt->interface,
             &symbols, takes_int_increment(attempt));
    if ((attempt->failed_to_link = !link_program(attempt)))
        return false;
    write_file(scratch_file(attempt, "done/log"), attempt->log);
    cache_publish(scratch_file(attempt, "done"), attempt->key);
    return true;
}

/* ---- Trying each way in turn ---- */

static struct build finished_build(const struct attempt *attempt) {
    const char *entry = cache_entry(attempt->key);
    return (struct build){
        .program = format("%s/program", entry),
        .log = read_needed_file(format("%s/log", entry)),
        .needed_clang = attempt->compiler != main_compiler(),
        .interface = attempt->interface,
        .siblings = attempt->siblings,
        .symbols = symbols_from(attempt, read_needed_file(format("%s/symbols", entry))),
    };
}

/* Of several failures, the first to reach the linker, or else the one with the fewest errors, had
 * the right idea of the interface. */
static struct build try_stand_ins(const struct unit *unit, const struct compiler *compiler,
                                  const char *library) {
    struct build failure = {0};
    for (size_t i = 0; i < unit->stand_in_count && !failure.met_limit; i++) {
        struct attempt attempt = {unit, compiler, unit->stand_ins[i], library, .log = ""};
        bool built =
            compute_key(&attempt) && (cache_has(attempt.key) || build_and_publish(&attempt));
        if (built)
            return finished_build(&attempt);
        const char *log = *attempt.log ? attempt.log : "error: the compiler failed\n";
        if (!failure.log ||
            (!failure.failed_to_link &&
             (attempt.failed_to_link || error_count(log) < error_count(failure.log))))
            failure.log = log;
        failure.met_limit = attempt.gave_up;
        failure.refusal = attempt.refusal;
        failure.failed_to_link |= attempt.failed_to_link;
        failure.lacks_header = unit->stand_in_count > 1 && !failure.failed_to_link;
    }
    return failure;
}

/* A failure is the file's only if the same compiler, flags and machine can build a correct one. */
static void expect_working_compiler(const struct recipe *recipe, const char *library,
                                    const char *scratch) {
    struct recipe plain = *recipe;
    plain.handout = NULL;
    plain.interface = NULL;
    plain.source = home_path("courses/starter.c");
    struct unit unit = unit_prepare(&plain, read_needed_file(plain.source), scratch);
    struct attempt attempt = {&unit, main_compiler(), unit.stand_ins[0], library, .log = ""};
    plain.is_confined = false;
    if (!compute_key(&attempt) || !build_and_publish(&attempt))
        fatal("the compiler '%s' cannot build a correct allocator either, so %s was not judged: %s",
              main_compiler()->command, recipe->source, first_error(attempt.log));
}

static struct build try_compilers(const struct recipe *recipe, const char *text,
                                  const char *library, const char *scratch) {
    struct unit unit = unit_prepare(recipe, text, scratch);
    struct build build = try_stand_ins(&unit, main_compiler(), library);
    if (build.program || build.met_limit)
        return build;
    if (build.failed_to_link && !recipe->omits_checker) {
        /* A course's compiler drops a static function that nothing calls, whatever is wrong in it.
         */
        struct recipe lean = *recipe;
        lean.omits_checker = true;
        struct unit lean_unit = unit_prepare(&lean, text, scratch);
        struct build second = try_stand_ins(&lean_unit, main_compiler(), library);
        second.dead_checker = first_error(replaced(build.log, format("%s/", scratch), ""));
        if (second.program)
            return second;
    }
    expect_working_compiler(recipe, library, scratch);
    if (recipe->is_confined) /* a mark of 0 takes a failure that repeats */
        build = try_stand_ins(&unit, main_compiler(), library);
    if (!build.program && recipe->is_confined && memory_ulimit() < COMPILER_MEMORY)
        fatal("%s does not compile, and ulimit leaves the compiler only %s", recipe->source,
              human_bytes(memory_ulimit()));
    struct build second = build.program || !second_compiler()
                              ? build
                              : try_stand_ins(&unit, second_compiler(), library);
    return second.program ? second : build;
}

struct build build_allocator(const struct recipe *recipe) {
    const char *text = read_text_file(recipe->source);
    if (!text)
        return (struct build){.log = format("error: cannot read %s: %s\n",
                                            printable(recipe->source), strerror(errno))};
    if (!ends_with(recipe->source, ".c") && !ends_with(recipe->source, ".C")) {
        struct code code = read_code(text, NULL);
        const char *refusal = about_unknown_interface(base_name(recipe->source), &code, NULL);
        return (struct build){.log = "", .met_limit = true, .refusal = refusal};
    }
    show_progress("compiling %s", recipe->source);
    const char *library = recipe->flavour == FLAVOUR_PRELOAD ? home_path("build/libhost.a")
                                                             : runner_library(recipe->bits);
    if (!library)
        return (struct build){.log = "", .lacks_libc = true};
    const char *scratch = scratch_open(cache_folder());
    struct build build = try_compilers(recipe, text, library, scratch);
    build.log = build.refusal ? "" : build.log;
    /* The scratch folder means nothing to a student, and is gone by the time that they read this.
     */
    build.log = replaced(printable_lines(build.log), format("%s/", scratch), "");
    scratch_close();
    return build;
}
