/* mdriver [ALLOCATOR...] [TRACE...]: check, time and score. */
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/commands/setup.h"
#include "driver/compile/catalog.h"
#include "driver/grade/feedback.h"
#include "driver/output/output.h"

/* In CPU time. Gradescope allows 600 s on half a core, and Autolab 180 s, which include our build.
 */
enum { GRADESCOPE_SECONDS = 240, AUTOLAB_SECONDS = 120 };

static void print_listing(const char *title, const struct listing *listing) {
    puts(title);
    for (size_t i = 0; i < listing->names.count; i++)
        printf("  %-22s %s\n", listing->names.items[i], listing->descriptions.items[i]);
}

static void print_steps(const struct trial *trial, bool is_libc) {
    printf("\nTesting %s malloc\n", is_libc ? "libc" : "mm");
    for (size_t i = 0; i < trial->suite.count; i++)
        printf("Reading tracefile: %s\nChecking %s for correctness, %sand performance.\n",
               printable(trial->suite.traces[i].name), is_libc ? "libc malloc" : "mm_malloc",
               is_libc ? "" : "efficiency, ");
}

static void print_results(const struct options *options, const struct trial *trial) {
    bool is_terse = trial->rules.course.look->is_terse,
         is_libc = same(trial->allocator.word, "libc");
    if (options->verbosity > 1 && is_terse && !trial->allocator.unusable.kind)
        print_steps(trial, is_libc);
    print_failures(stdout, trial);
    bool wants_table = options->verbosity > 0 || options->tabs || options->with_libc ||
                       (!is_terse && !options->silent);
    if (!wants_table || trial->allocator.unusable.kind)
        return;
    printf("\nResults for %s malloc:\n", is_libc ? "libc" : "mm");
    (options->tabs ? print_tabbed_table : print_table)(stdout, trial);
    putchar('\n');
}

/* A script may be reading both streams for a score, and may take any stderr for a failure. */
static bool is_read_by_script(const struct options *options) {
    return options->grader_lines || options->autolab || options->gradescope || options->for_autolab;
}

static void print_remarks(const struct options *options, const struct trial *trial) {
    if (!is_read_by_script(options) && !options->log)
        print_allocator_output(trial);
    struct strings remarks = remarks_on(trial);
    for (size_t i = 0; i < remarks.count; i++)
        note("%s %s", trial->allocator.name, remarks.items[i]);
    if (options->call_checker && is_students(&trial->allocator) &&
        !trial->allocator.facts.has_checker && !trial->allocator.unusable.kind)
        note("%s has no mm_checkheap, mm_check or validate_heap that -D could call",
             trial->allocator.name);
    uint64_t restarts = 0;
    bool timed_out = false;
    for (size_t i = 0; i < trial->suite.count; i++) {
        restarts += trial->results[i].restarts;
        timed_out |= trial->results[i].fault.kind == FAULT_TIMEOUT;
    }
    if (trial->settings->restart_period && !trial->score.errors)
        note("%s was killed and resumed %s, with every payload intact", trial->allocator.name,
             counted(restarts, "time"));
    fflush(stdout);
    if (timed_out)
        fprintf(stderr, "The driver timed out after %.0f secs\n", (double)trial->settings->timeout);
}

static void print_verdicts(const struct options *options, const struct trial *trial) {
    const struct look *look = trial->rules.course.look;
    print_failures(stdout, trial);
    print_remarks(options, trial);
    for (size_t i = 0; i < trial->suite.count; i++)
        print_for_trace(stdout, trial->results[i].valid ? look->passed_check : look->failed_check,
                        trial, i);
}

static void print_one(const struct options *options, const struct lab *lab,
                      const struct json *baseline) {
    const struct trial *trial = lab->trials;
    if (!options->skip_team)
        print_team(stdout, &trial->allocator);
    print_heading(stdout, trial);
    const char *folder =
        trial->suite.is_bundled ? display_path(home_path("traces")) : trial->suite.folder;
    if (folder)
        printf("Using default tracefiles in %s%s\n", printable(folder),
               ends_with(folder, "/") ? "" : "/");
    if (options->verbosity > 0)
        puts("Measuring performance with the thread's CPU clock, in turn with libc.");
    if (lab->count > 1)
        print_results(options, trial + 1);
    print_results(options, trial);
    print_footprints(lab);
    print_remarks(options, trial);
    if (baseline)
        print_changes(stdout, lab, baseline);
    print_speed(stdout, trial);
    if (options->verbosity > 1)
        print_formula(stdout, trial);
    print_summary(stdout, trial);
}

static void print_several(const struct options *options, const struct lab *lab,
                          const struct json *baseline) {
    for (const struct trial *trial = lab->trials; trial < lab->trials + lab->count; trial++) {
        if (trial == lab->trials || is_students(&trial->allocator) || trial->score.errors)
            print_heading(stdout, trial);
        print_failures(stdout, trial);
        print_remarks(options, trial);
    }
    print_comparison(lab);
    print_footprints(lab);
    if (baseline)
        print_changes(stdout, lab, baseline);
}

static void print_data(const struct options *options, const struct lab *lab,
                       const struct json *baseline) {
    for (size_t i = 0; i < lab->count; i++)
        print_remarks(options, &lab->trials[i]);
    if (baseline)
        print_changes(stderr, lab, baseline);
    (options->json ? print_json : print_csv)(stdout, lab);
}

static void print_grader_lines(const struct options *options, const struct trial *trial) {
    if (options->autolab)
        print_for_score(stdout, trial->rules.course.autolab, trial);
    if (options->grader_lines)
        print_for_score(stdout, "correct:{correct}\nperfidx:{index}\n", trial);
    if (options->for_autolab) /* the older courses' own lines are not JSON */
        print_for_score(stdout, COURSES->autolab, trial);
}

static bool has_only_giants(const struct suite *suite) {
    for (size_t i = 0; i < suite->count; i++)
        if (!suite->traces[i].is_giant)
            return false;
    return true;
}

static void print_report(const struct options *options, const struct lab *lab,
                         const struct json *baseline, const char *feedback) {
    if (about_thresholds(lab->trials) && !feedback)
        note("%s", about_thresholds(lab->trials));
    if (options->json || options->csv) {
        print_data(options, lab, baseline);
        return;
    }
    if (feedback)
        fputs(feedback, stdout);
    else if (options->check_only || has_only_giants(&lab->suite))
        for (size_t i = 0; i < lab->count; i++)
            print_verdicts(options, &lab->trials[i]);
    else if (lab->count == 1 ||
             (lab->count == 2 && options->with_libc && same(lab->trials[1].allocator.word, "libc")))
        print_one(options, lab, baseline);
    else
        print_several(options, lab, baseline);
    print_grader_lines(options, lab->trials);
}

/* For a grading service the file is someone else's, and a result must come out in time. */
static struct settings *scoring_settings(const struct options *options) {
    struct settings *settings =
        settings_from(options, options->check_only ? UNTIMED : USUAL_TIME_MS);
    settings->is_confined = options->gradescope || options->for_autolab;
    if (settings->is_confined && !options->timeout.given)
        settings->timeout = options->gradescope ? GRADESCOPE_SECONDS : AUTOLAB_SECONDS;
    return settings;
}

static void expect_resumable(const struct lab *lab) {
    for (const struct trial *trial = lab->trials; trial < lab->trials + lab->count; trial++)
        if (trial->settings->restart_period && !trial->allocator.facts.has_resume &&
            !trial->allocator.unusable.kind)
            fatal("%s has no mm_resume, which --restart-every needs; binned has one",
                  trial->allocator.name);
}

static int command_score(const struct options *options) {
    if (options->list) {
        print_listing("Allocators:", catalog());
        print_listing("\nTraces:", bundled_traces());
        struct strings lessons = list_folder(home_path("traces/lessons"));
        printf("\nLessons, for show:\n  %s\n", replaced(joined(&lessons, " "), ".rep", ""));
        fputs("\nCourses:\n ", stdout);
        for (const struct course *course = COURSES; course->name; course++)
            printf(" %s", course->name);
        putchar('\n');
        return EXIT_OK;
    }
    const struct json *baseline = options->baseline ? read_baseline(options->baseline) : NULL;
    struct settings *settings = scoring_settings(options);
    for (size_t i = 0; i < options->words.count; i++)
        protect_input(options->words.items[i]);
    if (options->gradescope)
        begin_gradescope(options->gradescope);
    struct lab lab = open_lab(options, settings);
    const struct course *course = &lab.trials->rules.course;
    expect_resumable(&lab);
    if (settings->changes.at_checkpoint && !course->checkpoint.util.given &&
        !course->checkpoint_summary)
        note("the %s rules have no checkpoint", course->name);
    int status = evaluate_all(&lab);
    if (!settings->is_confined)
        print_build_logs(&lab, !is_read_by_script(options));
    const char *feedback = settings->is_confined ? feedback_for(lab.trials) : NULL;
    close_log(settings);
    if (options->gradescope)
        write_gradescope(options->gradescope, lab.trials, feedback);
    print_report(options, &lab, baseline, feedback);
    return is_read_by_script(options) ? EXIT_OK : status;
}

static void print_overview(void) {
    puts("\nALLOCATOR is a reference's name, a C file or a shared library. With none, it is ./mm.c "
         "if that\n"
         "exists, or else segregated. TRACE is a file or a folder. With none, it is the list in "
         "the\n"
         "course's config.h, or else the bundled suite.\n"
         "\nOther commands, each with its own --help:");
    for (size_t i = 1; VERBS[i]; i++)
        printf("  %-21s %s\n", VERBS[i]->name, VERBS[i]->purpose);
}

const struct verb SCORE_VERB = {"",
                                command_score,
                                "[ALLOCATOR...] [TRACE...]",
                                "check, time and score",
                                "-V mm.c",
                                MARK_OPTIONS
                                "giant all list v V l json csv baseline time log restart-every "
                                "gradescope autolab A g a c s d D q T C p version",
                                print_overview};
