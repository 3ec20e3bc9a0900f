/* mdriver grade DIR [TRACE...] -o OUT: a whole class. */
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/quote.h"
#include "driver/commands/setup.h"
#include "driver/compile/cache.h"
#include "driver/compile/toolchain.h"
#include "driver/grade/mark.h"
#include "driver/output/output.h"
#include "platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_SECONDS = 60, CLASS_TIME_MS = 12 };

typedef void step_fn(const struct class *class, const struct submission *submission);

/* All that decides a grade, apart from the submission itself. */
static uint64_t hash_setup(const struct options *options, const struct suite *suite) {
    uint64_t hash = hash_string(hash_file_stamp(0, home_path("mdriver")), main_compiler()->version);
    hash = hash_string(hash, main_compiler()->command);
    struct strings paths = search_paths(options->settings.cflags);
    for (size_t i = 0; i < paths.count; i++)
        hash = hash_path(hash, paths.items[i], ".h");
    hash = hash_string(hash, joined(&options->given, "\n"));
    for (const struct trace *trace = suite->traces; trace < suite->traces + suite->count; trace++) {
        hash = hash_bytes(hash_string(hash, trace->name), trace->ops,
                          trace->op_count * sizeof *trace->ops);
        hash = hash_bytes(hash, (bool[]){trace->scores_space, trace->scores_speed}, 2);
    }
    return hash;
}

static void start_worker(const struct class *class, const struct submission *submission,
                         step_fn *step) {
    fflush(NULL);
    pid_t pid = fork();
    if (pid < 0)
        fatal("cannot start a worker: %s", strerror(errno));
    if (pid == 0) {
        platform_die_with_parent(SIGTERM);
        hide_progress();
        name_subject(submission->name);
        step(class, submission);
        exit(EXIT_OK);
    }
}

/* Takes every submission that is at `stage` one step further. Returns how many there were. */
static size_t advance(const struct class *class, struct submissions all, enum stage stage,
                      step_fn *step, unsigned workers) {
    size_t started = 0;
    unsigned running = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (load_state(&all.items[i]).stage != stage)
            continue;
        if (running == workers && wait(NULL) > 0)
            running--;
        show_progress("%s %zu of %zu: %s", stage == STAGE_NEW ? "checking" : "timing", i + 1,
                      all.count, all.items[i].name);
        start_worker(class, &all.items[i], step);
        running++;
        started++;
    }
    while (wait(NULL) > 0)
        continue;
    return started;
}

struct tally {
    size_t passed, failed, ungraded;
};

static struct tally write_grades(const char *out, struct submissions all) {
    struct tally tally = {0, 0, 0};
    struct text text;
    fprintf(text_open(&text), "%s\n", GRADES_HEADING);
    for (const struct submission *submission = all.items; submission < all.items + all.count;
         submission++) {
        const char *row = load_state(submission).row;
        if (!row) {
            row =
                row_without_result(submission, "", "ungraded",
                                   "the machine could not grade it, and the next run tries again");
            tally.ungraded++;
        } else {
            const char *status = strchr(row + strlen(quote_csv(submission->name)) + 1, ',');
            ++*(status && starts_with(status, ",ok,") ? &tally.passed : &tally.failed);
        }
        fprintf(text.stream, "%s\n", row);
    }
    text_close(&text);
    write_in_folder(out, "grades.csv", text.bytes, text.length);
    return tally;
}

/* Two graders in one folder would disturb each other's files, and each other's timing. */
static void claim_folder(const char *out) {
    open_output_folder(out, "grades.csv", GRADES_HEADING, "state feedback");
    if (flock(open(out, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fatal("another run is grading into %s", out);
}

static struct class open_class(const struct options *options) {
    struct strings paths = {0};
    for (size_t i = 1; i < options->words.count; i++)
        add_string(&paths, options->words.items[i]);
    struct class class = {*settings_from(options, CLASS_TIME_MS),
                          load_traces(options, paths, &(struct allocator){0})};
    class.settings.is_confined = true;
    class.settings.timeout = options->timeout.given ? options->timeout.value : USUAL_SECONDS;
    expect_room(&class.settings, NULL,
                &class.suite); /* here too, so that a slip is reported once */
    return class;
}

static int command_grade(const struct options *options) {
    const char *out = options->output;
    if (options->words.count == 0 || !out)
        fatal("grade takes a folder of submissions and -o, as in: mdriver grade submissions -o "
              "graded");
    if (!is_folder(options->words.items[0]))
        fatal("%s is not a folder", options->words.items[0]);
    struct class class = open_class(options);
    claim_folder(out);
    struct submissions all =
        find_submissions(options->words.items[0], out, hash_setup(options, &class.suite));
    if (all.count == 0)
        fatal("%s holds no NAME.c or NAME/mm.c", options->words.items[0]);
    if (!path_exists(
            format("%s/grades.csv", out))) /* so that an interrupted run is known for ours */
        write_grades(out, all);

    size_t fresh = advance(&class, all, STAGE_NEW, check_submission, platform_core_count());
    advance(&class, all, STAGE_CHECKED, time_submission, 1);
    const char *path = format("%s/grades.csv", out);
    struct tally tally = write_grades(out, all);
    clear_progress();
    printf("Graded %s (%zu new or changed): %zu passed, %zu failed. See %s and %s/feedback/.\n",
           counted(all.count, "submission"), fresh, tally.passed, tally.failed, printable(path),
           printable(out));
    if (!class.settings.changes.course)
        note("without --course, each file was scored by the course of its interface; the CSV says "
             "which");
    struct trial typical = {&class.settings,
                            .rules = make_rules(&class.settings.changes, NULL, COURSES, 0),
                            .suite = class.suite};
    if (about_thresholds(&typical))
        note("%s", about_thresholds(&typical));
    if (tally.ungraded)
        fatal("%s could not be graded, for the reasons above, and got no mark; the next run tries "
              "again",
              counted(tally.ungraded, "submission"));
    return EXIT_OK;
}

const struct verb GRADE_VERB = {"grade",
                                command_grade,
                                "DIR [TRACE...] -o DIR",
                                "grade a whole class",
                                "submissions --course classic -o graded",
                                MARK_OPTIONS "o time s q C p"};
