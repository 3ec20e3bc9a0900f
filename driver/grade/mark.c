#include "driver/grade/mark.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/quote.h"
#include "driver/grade/feedback.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"
#include "driver/run/fault.h"

#include <math.h>
#include <string.h>

const char GRADES_HEADING[] =
    "name,score,status,reason,flags,utilization,vs_libc,kops,traces_passed,traces,course,bits";

const char *row_without_result(const struct submission *submission, const char *score,
                               const char *status, const char *reason) {
    return format("%s,%s,%s,%s,,,,,0,,,", quote_csv(submission->name), score, status,
                  quote_csv(reason));
}

static const char *row_of(const struct trial *trial, const char *name) {
    const struct score *score = &trial->score;
    size_t failed = first_failure(trial);
    const struct finding *fault = failed == SIZE_MAX ? NULL : &trial->results[failed].fault;
    struct strings remarks = remarks_on(trial);
    if (is_noisy(score->spread) && !fault)
        add_string(&remarks, "noisy timing");
    double if_valid = fault ? NAN : 1;
    return format(
        "%s,%.1f,%s,%s,%s,%s,%s,%s,%u,%zu,%s,%u", quote_csv(name), score->mark,
        fault ? fault_name(fault->kind) : "ok",
        fault ? quote_csv(failure_text(&trial->suite.traces[failed], fault)) : "",
        quote_csv(joined(&remarks, "; ")), figure(if_valid * score->utilization, 4, "", ""),
        figure(if_valid * score->vs_libc, 3, "", ""), figure(if_valid * score->kops, 0, "", ""),
        score->correct, trial->suite.count, trial->rules.course.name, trial->allocator.recipe.bits);
}

/* The state comes last: once it says "graded", all else is in place. */
static void conclude(const struct submission *submission, const char *feedback, const char *row) {
    write_in_folder(submission->out, submission->feedback_name, feedback, strlen(feedback));
    save_state(submission, (struct state){STAGE_GRADED, 0, row});
}

static void run_submission(const struct settings *settings, struct suite suite,
                           const struct submission *submission, unsigned bits) {
    struct allocator file = allocator_named(source_of(submission, settings->interface));
    file.recipe.fence = submission->path;
    file.recipe.bits = bits;
    struct trial trial = trial_open(settings, file, suite, NULL);
    trial.width_is_settled = settings->is_checked;
    if (bits == 32 && !settings->bits)
        trial.width_note = "it fails at 64 bits and passes at 32";
    evaluate(&trial);
    bool speed_counts =
        trial.rules.speed_by != BY_ACCESSES && formula_in_force(&trial.rules)->util_weight < 1;
    if (!settings->is_checked && !trial.score.errors && speed_counts)
        save_state(submission, (struct state){STAGE_CHECKED, trial.allocator.recipe.bits, NULL});
    else
        conclude(submission, feedback_for(&trial), row_of(&trial, submission->name));
}

void check_submission(const struct class *class, const struct submission *submission) {
    struct settings untimed = class->settings;
    untimed.time_ms = 0;
    if (source_of(submission, untimed.interface)) {
        run_submission(&untimed, class->suite, submission, 64);
        return;
    }
    conclude(submission,
             "There is no file named mm.c, and no other with an allocator.\nMark: 0.0\n",
             row_without_result(
                 submission, "0.0", "missing",
                 printable(format("there is no mm.c or other allocator in %s", submission->path))));
}

void time_submission(const struct class *class, const struct submission *submission) {
    struct settings checked = class->settings;
    checked.is_checked = true;
    run_submission(&checked, class->suite, submission, load_state(submission).bits);
}
