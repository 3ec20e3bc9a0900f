/* mdriver [ALLOCATOR...] [TRACE...]: check, time and score. */
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/build/catalog.h"
#include "driver/commands/commands.h"
#include "driver/grade/feedback.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

/* In CPU time. Gradescope allows 600 s on half a core, and Autolab 180 s, which include our build.
 */
enum { GRADESCOPE_SECONDS = 240, AUTOLAB_SECONDS = 120 };

static void print_listing(const char *title, const struct listing *listing) {
    puts(title);
    for (size_t i = 0; i < listing->names.count; i++)
        printf("  %-22s %s\n", listing->names.items[i], listing->descriptions.items[i]);
}

static void print_steps(const struct lab *lab, bool is_libc) {
    printf("\nTesting %s malloc\n", is_libc ? "libc" : "mm");
    for (size_t i = 0; i < lab->suite.count; i++)
        printf("Reading tracefile: %s\nChecking %s for correctness, %sand performance.\n",
               printable(lab->suite.traces[i].name), is_libc ? "libc malloc" : "mm_malloc",
               is_libc ? "" : "efficiency, ");
}

static void print_results(const struct lab *lab, const struct allocator *allocator) {
    const struct options *options = lab->options;
    bool is_classic = lab->rules.course.look == LOOK_CLASSIC,
         is_libc = same(allocator->word, "libc");
    if (options->verbosity > 1 && is_classic && !allocator->unusable.kind)
        print_steps(lab, is_libc);
    print_failures(stdout, lab, allocator);
    bool wants_table = options->verbosity > 0 || options->tabs || options->with_libc ||
                       (!is_classic && !options->silent);
    if (!wants_table || allocator->unusable.kind)
        return;
    printf("\nResults for %s malloc:\n", is_libc ? "libc" : "mm");
    (options->tabs ? print_tabbed_table : print_table)(stdout, lab, allocator);
    putchar('\n');
}

static void print_remarks(const struct lab *lab, const struct allocator *allocator) {
    print_allocator_output(lab, allocator);
    struct strings remarks = remarks_on(lab, allocator);
    for (size_t i = 0; i < remarks.count; i++)
        note("%s %s", allocator->name, remarks.items[i]);
    if (lab->options->call_checker && is_students(allocator) && !allocator->facts.has_checker &&
        !allocator->unusable.kind)
        note("%s has no mm_checkheap, mm_check or validate_heap that -D could call",
             allocator->name);
    uint64_t restarts = 0;
    bool timed_out = false;
    for (size_t i = 0; i < lab->suite.count; i++) {
        restarts += allocator->results[i].restarts;
        timed_out |= allocator->results[i].fault.kind == FAULT_TIMEOUT;
    }
    if (lab->options->restart_every.given && !allocator->score.errors)
        note("%s was killed and resumed %s, with every payload intact", allocator->name,
             counted(restarts, "time"));
    fflush(stdout);
    if (timed_out)
        fprintf(stderr, "The driver timed out after %.0f secs\n", lab->timeout);
}

static void print_verdicts(const struct lab *lab, const struct allocator *allocator) {
    print_failures(stdout, lab, allocator);
    print_remarks(lab, allocator);
    for (size_t i = 0; i < lab->suite.count; i++) {
        const char *path = printable(lab->suite.traces[i].path);
        bool valid = allocator->results[i].valid;
        if (lab->rules.course.look == LOOK_CMU_2016)
            printf("%s: tracefile \"%s\": mm malloc behaves %scorrectly.\n", valid ? "ok" : "FAIL",
                   path, valid ? "" : "in");
        else
            printf("correctness check finished, by running tracefile \"%s\".\n => %scorrect.\n",
                   path, valid ? "" : "in");
    }
}

static void print_one(const struct lab *lab, const struct json *baseline) {
    const struct options *options = lab->options;
    const struct allocator *allocator = lab->allocators;
    if (!options->skip_team)
        print_team(stdout, allocator);
    print_heading(stdout, lab, allocator);
    if (lab->is_bundled)
        printf("Using default tracefiles in %s/\n", printable(display_path(home_path("traces"))));
    if (options->verbosity > 0)
        puts("Measuring performance with the thread's CPU clock, in turn with libc.");
    if (lab->count > 1)
        print_results(lab, allocator + 1);
    print_results(lab, allocator);
    print_remarks(lab, allocator);
    if (baseline)
        print_changes(stdout, lab, baseline);
    print_speed(stdout, lab, allocator);
    if (options->verbosity > 1)
        print_formula(stdout, lab, allocator);
    print_summary(stdout, lab, allocator);
}

static void print_several(const struct lab *lab, const struct json *baseline) {
    for (size_t i = 0; i < lab->count; i++) {
        const struct allocator *allocator = &lab->allocators[i];
        if (i == 0 || is_students(allocator) || allocator->score.errors)
            print_heading(stdout, lab, allocator);
        print_failures(stdout, lab, allocator);
        print_remarks(lab, allocator);
    }
    print_comparison(lab);
    if (baseline)
        print_changes(stdout, lab, baseline);
}

static void print_data(const struct lab *lab, const struct json *baseline) {
    for (size_t i = 0; i < lab->count; i++)
        print_remarks(lab, &lab->allocators[i]);
    if (baseline)
        print_changes(stderr, lab, baseline);
    (lab->options->json ? print_json : print_csv)(stdout, lab);
}

static void print_report(const struct lab *lab, const struct json *baseline, const char *feedback) {
    const struct options *options = lab->options;
    if (about_thresholds(lab) && !lab->is_confined)
        note("%s", about_thresholds(lab));
    if (options->json || options->csv) {
        print_data(lab, baseline);
        return;
    }
    if (lab->is_confined)
        fputs(feedback, stdout);
    else if (options->check_only)
        for (size_t i = 0; i < lab->count; i++)
            print_verdicts(lab, &lab->allocators[i]);
    else if (lab->count == 1 ||
             (lab->count == 2 && options->with_libc && same(lab->allocators[1].word, "libc")))
        print_one(lab, baseline);
    else
        print_several(lab, baseline);
    print_grader_lines(lab, lab->allocators);
}

/* For a grading service the file is someone else's, and a result must come out in time. */
static void prepare_for_service(struct lab *lab) {
    const struct options *options = lab->options;
    lab->is_confined = options->gradescope || options->for_autolab;
    if (lab->is_confined && !options->timeout.given)
        lab->timeout = options->gradescope ? GRADESCOPE_SECONDS : AUTOLAB_SECONDS;
    if (options->gradescope)
        begin_gradescope(options->gradescope);
}

static void expect_resumable(const struct lab *lab) {
    for (size_t i = 0; lab->options->restart_every.given && i < lab->count; i++)
        if (!lab->allocators[i].facts.has_resume && !lab->allocators[i].unusable.kind)
            fatal("%s has no mm_resume, which --restart-every needs; binned has one",
                  lab->allocators[i].name);
}

int command_score(const struct options *options) {
    if (options->list) {
        print_listing("Allocators:", catalog());
        print_listing("\nTraces:", bundled_traces());
        return EXIT_OK;
    }
    const struct json *baseline = options->baseline ? read_baseline(options->baseline) : NULL;
    if (baseline)
        protect_input(options->baseline);
    struct lab lab = lab_open(options);
    lab.is_timed = !options->check_only;
    prepare_for_service(&lab);
    lab_prepare(&lab);
    expect_resumable(&lab);
    if (options->checkpoint && !lab.rules.course.checkpoint.util.given &&
        !lab.rules.course.checkpoint_summary)
        note("the %s rules have no checkpoint", lab.rules.course.name);
    evaluate_all(&lab);
    lab_print_build_logs(&lab);
    const char *feedback = lab.is_confined ? feedback_for(&lab, lab.allocators) : NULL;
    if (lab.log)
        draft_publish(lab.log);
    if (options->gradescope)
        write_gradescope(options->gradescope, &lab, lab.allocators, feedback);
    print_report(&lab, baseline, feedback);
    bool script_reads_verdict = options->grader_lines || options->autolab || lab.is_confined;
    return lab_has_failure(&lab) && !script_reads_verdict ? EXIT_ALLOCATOR_FAILED : EXIT_OK;
}
