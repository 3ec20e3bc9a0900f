#include "driver/commands/setup.h"

#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/compile/catalog.h"
#include "driver/run/evaluate.h"

#include <string.h>

struct settings *settings_from(const struct options *options, uint64_t usual_time_ms) {
    struct settings *settings = allocate(1, sizeof *settings);
    *settings = options->settings;
    if (!settings->time_ms || usual_time_ms == UNTIMED)
        settings->time_ms = usual_time_ms;
    settings->timeout = options->timeout.value;
    settings->skips_payloads = options->debug_level.given && options->debug_level.value == 0;
    if (options->quiet)
        settings->checker_use = CHECKER_NEVER;
    if (options->call_checker || options->debug_level.value == 2)
        settings->checker_use = CHECKER_ALWAYS;
    return settings;
}

_Noreturn static void reject_word(const char *word) {
    struct strings known = {0};
    for (size_t i = 1; VERBS[i]; i++)
        add_string(&known, VERBS[i]->name);
    if (has_string(&known, word))
        fatal("the command '%s' must come first: mdriver %s ...", word, word);
    add_words(&known, joined(&catalog()->names, " "));
    add_words(&known, joined(&bundled_traces()->names, " "));
    if (strchr(word, '/'))
        fatal("cannot read %s: No such file or directory", word);
    const char *hint = suggestion(word, &known);
    fatal("'%s' is no allocator, command or file%s", word,
          *hint ? hint : "; --list shows what there is");
}

static struct allocator named_apart(const struct strings *words, size_t index) {
    struct allocator allocator = allocator_named(words->items[index]);
    for (size_t i = 0; i < words->count; i++)
        if (i != index && same(base_name(words->items[i]), base_name(allocator.word)))
            allocator.name = allocator.word;
    return allocator;
}

struct lab choose_allocators(const struct options *options, struct strings *rest) {
    struct strings chosen = {0};
    for (size_t i = 0; i < options->words.count; i++) {
        const char *word = options->words.items[i];
        if (!names_allocator(word) && !path_exists(word) && !bundled_path(word))
            reject_word(word);
        if (!has_string(&chosen, word))
            add_string(names_allocator(word) ? &chosen : rest, word);
    }
    for (size_t i = 0; options->all && i < catalog()->names.count; i++)
        if (!has_string(&chosen, catalog()->names.items[i]))
            add_string(&chosen, catalog()->names.items[i]);
    if (chosen.count == 0)
        add_string(&chosen,
                   path_exists("mm.c") || !names_allocator("segregated") ? "mm.c" : "segregated");
    if (options->with_libc && !has_string(&chosen, "libc"))
        add_string(&chosen, "libc");
    struct lab lab = {allocate(2 * chosen.count, sizeof *lab.trials)};
    for (size_t i = 0; i < chosen.count; i++) {
        struct allocator *allocator = &lab.trials[lab.count++].allocator;
        *allocator = named_apart(&chosen, i);
        if (!allocator->recipe.is_reference)
            allocator->recipe.interface = options->settings.interface;
        /* When grading, nothing in a submission's folder sets a rule. */
        if (is_students(allocator) && !options->gradescope && !options->for_autolab) {
            struct handout *handout = allocate(1, sizeof *handout);
            *handout = read_handout(allocator->recipe.source);
            allocator->recipe.handout = handout;
        }
        lab.trials[lab.count].allocator = split_off_twin(allocator);
        lab.count += lab.trials[lab.count].allocator.name != NULL;
    }
    return lab;
}

const struct allocator *leader_of(const struct lab *lab) {
    for (size_t i = 0; i < lab->count; i++)
        if (is_students(&lab->trials[i].allocator))
            return &lab->trials[i].allocator;
    return NULL;
}

void open_trials(struct lab *lab, const struct settings *settings) {
    struct trial *leader = lab->trials;
    while (leader_of(lab) && &leader->allocator != leader_of(lab))
        leader++;
    *leader = trial_open(settings, leader->allocator, lab->suite, NULL);
    lab->suite = leader->suite;
    for (struct trial *trial = lab->trials; trial < lab->trials + lab->count; trial++)
        if (trial != leader)
            *trial = trial_open(settings, trial->allocator, lab->suite, leader);
}

struct lab open_lab(const struct options *options, struct settings *settings) {
    struct strings paths = {0};
    struct lab lab = choose_allocators(options, &paths);
    lab.suite = load_traces(options, paths, leader_of(&lab));
    if (options->log)
        settings->log = open_log(options->log);
    open_trials(&lab, settings);
    return lab;
}

void close_log(const struct settings *settings) {
    if (settings->log)
        draft_publish(settings->log);
}

void print_build_logs(const struct lab *lab, bool with_warnings) {
    clear_progress();
    fflush(stdout);
    for (size_t i = 0; i < lab->count; i++) {
        const struct allocator *allocator = &lab->trials[i].allocator;
        if (!allocator->build.program || with_warnings)
            fputs(allocator->build.log, stderr);
        if (allocator->build.needed_clang)
            note("the usual compiler rejects %s, so it was built with clang", allocator->name);
    }
}

int evaluate_all(const struct lab *lab) {
    int status = EXIT_OK;
    for (size_t i = 0; i < lab->count; i++) {
        evaluate(&lab->trials[i]);
        status = lab->trials[i].score.errors ? EXIT_ALLOCATOR_FAILED : status;
    }
    clear_progress();
    return status;
}
