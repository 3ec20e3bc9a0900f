#include "driver/run/lab.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/process.h"
#include "driver/base/quote.h"
#include "driver/build/catalog.h"
#include "driver/build/toolchain.h"
#include "driver/commands/commands.h"

#include <stdlib.h>
#include <string.h>

enum { GENEROUS_FACTOR = 8, GENEROUS_OVERHEAD = 64 };
static const uint64_t GENEROUS_MINIMUM = 256 << 20, MAX_32_BIT_HEAP = 768 << 20;
static const double PATIENCE = 3, PATIENCE_AFTER_HANG = 0.3;
static const double BYTES_COPIED_A_SECOND = 2e8; /* at the very worst, with page faults */

/* ---- Who and what ---- */

_Noreturn static void reject_word(const char *word) {
    struct strings known = command_names();
    if (has_string(&known, word))
        fatal("the command '%s' must come first: mdriver %s ...", word, word);
    for (size_t i = 0; i < catalog()->names.count; i++)
        add_string(&known, catalog()->names.items[i]);
    for (size_t i = 0; i < bundled_traces()->names.count; i++)
        add_string(&known, bundled_traces()->names.items[i]);
    if (strchr(word, '/'))
        fatal("cannot read %s: No such file or directory", word);
    const char *hint = suggestion(word, &known);
    fatal("'%s' is no allocator, command or file%s", word,
          *hint ? hint : "; --list shows what there is");
}

static void tell_namesakes_apart(struct lab *lab) {
    for (size_t i = 0; i < lab->count; i++)
        for (size_t j = 0; j < lab->count; j++)
            if (i != j &&
                same(base_name(lab->allocators[i].word), base_name(lab->allocators[j].word)))
                lab->allocators[i].name = lab->allocators[i].word;
}

struct strings lab_choose_allocators(struct lab *lab, const struct strings *words) {
    struct strings chosen = {0}, rest = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!names_allocator(word) && !path_exists(word) && !bundled_path(word))
            reject_word(word);
        if (!has_string(&chosen, word))
            add_string(names_allocator(word) ? &chosen : &rest, word);
    }
    for (size_t i = 0; lab->options->all && i < catalog()->names.count; i++)
        if (!has_string(&chosen, catalog()->names.items[i]))
            add_string(&chosen, catalog()->names.items[i]);
    if (chosen.count == 0)
        add_string(&chosen,
                   path_exists("mm.c") || !names_allocator("segregated") ? "mm.c" : "segregated");
    if (lab->options->with_libc && !has_string(&chosen, "libc"))
        add_string(&chosen, "libc");
    lab->allocators = allocate(chosen.count, sizeof *lab->allocators);
    for (lab->count = 0; lab->count < chosen.count; lab->count++)
        lab->allocators[lab->count] = allocator_named(chosen.items[lab->count]);
    tell_namesakes_apart(lab);
    return rest;
}

uint64_t fixed_heap_limit(const struct lab *lab) {
    const struct options *options = lab->options;
    if (options->heap_limit.given)
        return options->heap_limit.value;
    return options->course ? find_course(options->course)->heap_limit : 0;
}

static void expect_room_for(const struct lab *lab, const struct trace *trace) {
    uint64_t limit = fixed_heap_limit(lab);
    if (lab->options->bits.value == 32 && (!limit || limit > MAX_32_BIT_HEAP))
        limit = MAX_32_BIT_HEAP;
    if (limit && trace->peak_at_8 > limit)
        fatal("%s has a peak payload of %s, so no allocator can run it in a heap of %s; raise "
              "--heap-limit",
              trace->path, human_bytes(trace->peak_payload), human_bytes(limit));
}

void lab_load_traces(struct lab *lab, const struct strings *paths) {
    const struct options *options = lab->options;
    struct strings all = {0};
    for (size_t i = 0; i < paths->count + options->traces.count; i++)
        add_string(&all,
                   i < paths->count ? paths->items[i] : options->traces.items[i - paths->count]);
    lab->is_bundled = all.count == 0;
    lab->suite =
        suite_load(&all, (struct variation){options->scale.given ? options->scale.value : 1,
                                            options->seed.given, options->seed.value});
    for (size_t i = 0; i < lab->suite.count; i++) {
        protect_input(lab->suite.traces[i].path);
        expect_room_for(lab, &lab->suite.traces[i]);
    }
}

struct lab lab_open(const struct options *options) {
    struct lab lab = {.options = options, .timeout = (double)options->timeout.value};
    struct strings paths = lab_choose_allocators(&lab, &options->words);
    lab_load_traces(&lab, &paths);
    for (size_t i = 0; i < lab.count; i++)
        if (lab.allocators[i].recipe.source)
            protect_input(lab.allocators[i].recipe.source);
    if (options->log)
        lab.log = open_log(options->log);
    return lab;
}

/* ---- The rules ---- */

static enum speed_by parse_speed_by(const char *word, enum speed_by usual) {
    static const char *const words[] = {
        [BY_CLOCK] = "clock", [BY_LIBC] = "libc", [BY_ACCESSES] = "accesses"};
    for (size_t i = 0; word && i < sizeof words / sizeof *words; i++)
        if (same(word, words[i]))
            return (enum speed_by)i;
    if (word)
        fatal("--speed-by takes clock, libc or accesses, not '%s'", word);
    return usual;
}

struct rules choose_rules(const struct lab *lab, const char *usual_course) {
    const struct options *options = lab->options;
    struct rules rules = {*find_course(options->course ? options->course : usual_course),
                          parse_speed_by(options->speed_by, BY_LIBC), options->checkpoint};
    struct course *course = &rules.course;
    struct formula *formula =
        formula_in_force(&rules) == &course->formula ? &course->formula : &course->checkpoint;
    if (options->util_weight.given)
        formula->util_weight = options->util_weight.value;
    if (options->util_range.given)
        formula->util = options->util_range;
    if (options->speed_range.given)
        formula->speed = options->speed_range;
    if (options->speed_range.is_relative)
        formula->reference = (struct speed){1, true};
    if (options->reference.value > 0)
        course->formula.reference = options->reference;
    if (options->checkpoint_reference.value > 0)
        course->checkpoint.reference = options->checkpoint_reference;
    if (options->globals_limit.given)
        course->globals_limit = options->globals_limit.value;
    return rules;
}

static void load(const struct lab *lab, struct allocator *allocator, unsigned alignment) {
    const struct options *options = lab->options;
    allocator->recipe.alignment = alignment;
    allocator->recipe.is_confined = lab->is_confined && is_students(allocator);
    allocator->recipe.flags = is_students(allocator) ? options->cflags : NULL;
    if (options->bits.given && allocator->recipe.source)
        allocator->recipe.bits = (unsigned)options->bits.value;
    allocator_load(allocator);
    if (allocator->build.lacks_libc)
        fatal("%s", NO_32_BITS);
    allocator->alignment = alignment ? alignment : own_alignment(allocator);
    allocator->results = allocate(lab->suite.count, sizeof *allocator->results);
}

void lab_prepare(struct lab *lab) {
    const struct options *options = lab->options;
    unsigned alignment = (unsigned)options->alignment.value;
    if (!alignment && options->course)
        alignment = find_course(options->course)->alignment;
    const struct allocator *leader = NULL;
    for (size_t i = 0; i < lab->count; i++) {
        if (is_students(&lab->allocators[i])) {
            load(lab, &lab->allocators[i], alignment);
            leader = leader ? leader : &lab->allocators[i];
        }
    }
    lab->rules = choose_rules(lab, leader ? course_of(leader) : "classic");
    /* Without a course or a student's file, no course's driver is being stood in for. */
    if (lab->rules.course.ignores_weights && !lab->is_bundled && (leader || options->course))
        for (size_t i = 0; i < lab->suite.count; i++)
            lab->suite.traces[i].scores_space = lab->suite.traces[i].scores_speed = true;
    if (!alignment)
        alignment = leader ? leader->alignment : lab->rules.course.alignment;
    for (size_t i = 0; i < lab->count; i++)
        if (!is_students(&lab->allocators[i]))
            load(lab, &lab->allocators[i], alignment);
}

bool lab_has_failure(const struct lab *lab) {
    for (size_t i = 0; i < lab->count; i++)
        if (lab->allocators[i].score.errors)
            return true;
    return false;
}

void lab_print_build_logs(const struct lab *lab) {
    clear_progress();
    fflush(stdout);
    for (size_t i = 0; i < lab->count; i++) {
        const struct allocator *allocator = &lab->allocators[i];
        /* To a grading script any stderr is a failure, and a file may have warnings only at our
         * width. */
        if (!lab->is_confined &&
            (!allocator->build.program || !(lab->options->grader_lines || lab->options->autolab)))
            fputs(allocator->build.log, stderr);
        if (allocator->build.needed_clang)
            note("the usual compiler rejects %s, so it was built with clang", allocator->name);
    }
}

/* ---- Launching ---- */

/* Enough for any sensible allocator, and little enough to stop one that never reuses memory. */
static uint64_t heap_limit_for(const struct lab *lab, const struct allocator *allocator,
                               const struct trace *trace) {
    uint64_t need = trace->peak_at_16 + GENEROUS_OVERHEAD * (uint64_t)trace->slot_count;
    uint64_t limit = fixed_heap_limit(lab), most = MAX_HEAP;
    if (!limit)
        limit =
            GENEROUS_FACTOR * need > GENEROUS_MINIMUM ? GENEROUS_FACTOR * need : GENEROUS_MINIMUM;
    if (allocator->recipe.bits == 32)
        most = MAX_32_BIT_HEAP;
    return limit < most ? limit : most;
}

/* A heap that is cut short changes no result until the allocator asks for more than it has. The
 * debugger needs several times the heap, and libc its share. */
static void fit_under_ulimit(struct launch *plan) {
    uint64_t room = memory_ulimit() / 6, peak = plan->trace->peak_at_16;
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

struct launch lab_launch(const struct lab *lab, const struct allocator *allocator,
                         const struct trace *trace) {
    struct launch plan = {
        .program = allocator->build.program,
        .trace = trace,
        .task = plain_task(trace, allocator->alignment, heap_limit_for(lab, allocator, trace)),
        .patience = (allocator->has_hung ? PATIENCE_AFTER_HANG : PATIENCE) +
                    (double)trace->largest_request / BYTES_COPIED_A_SECOND,
        .deadline = allocator->deadline,
        .log = lab->log,
    };
    if (!lab->options->heap_limit.given)
        fit_under_ulimit(&plan);
    plan.task.confined = allocator->recipe.is_confined;
    plan.task.realloc_zero_gives_null = lab->rules.course.realloc_zero_gives_null;
    plan.task.sbrk_fails_with_null = allocator->build.is_virginia_tech;
    return plan;
}

static const char *without_folder(const char *text, const char *folder) {
    char *real = realpath(folder, NULL);
    const char *forms[] = {real ? real : folder, folder, display_path(real ? real : folder)};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (!same(forms[i], "/") && !same(forms[i], "."))
            text =
                replaced(text, format("%s%s", forms[i], ends_with(forms[i], "/") ? "" : "/"), "");
    free(real);
    return text;
}

const char *without_staff_paths(const struct lab *lab, const struct allocator *allocator,
                                const char *text) {
    struct strings folders = search_paths(lab->options->cflags);
    if (allocator->recipe.source)
        text = without_folder(text, folder_of(allocator->recipe.source));
    for (size_t i = 0; i < lab->suite.count; i++)
        text = replaced(text, lab->suite.traces[i].path, base_name(lab->suite.traces[i].path));
    for (size_t i = 0; i < folders.count; i++)
        text = without_folder(text, is_folder(folders.items[i]) ? folders.items[i]
                                                                : folder_of(folders.items[i]));
    return without_folder(text, home_path(""));
}

const char *program_word(void) {
    if (is_same_file("mdriver", home_path("mdriver")))
        return "./mdriver";
    return path_exists(home_path("Makefile")) ? quote_shell(display_path(home_path("mdriver")))
                                              : "mdriver";
}

const char *debug_command(const struct lab *lab, const struct allocator *allocator,
                          const struct trace *trace) {
    if (lab->is_confined) /* the staff's options and paths are not the student's to know */
        return printable(format("mdriver debug --course=%s --bits=%u mm.c", lab->rules.course.name,
                                allocator->recipe.bits));
    const char *command = format("%s debug", program_word());
    for (size_t i = 0; i < lab->options->replay.count; i++)
        command = format("%s %s", command, lab->options->replay.items[i]);
    if (!lab->options->bits.given && allocator->recipe.bits == 32)
        command = format("%s --bits=32", command);
    command = format("%s %s", command, quote_shell(allocator->word));
    return printable(trace ? format("%s %s", command, quote_shell(trace->path)) : command);
}
