#include "driver/grade/mark.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/quote.h"
#include "driver/grade/feedback.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"
#include "driver/run/fault.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

const char GRADES_HEADING[] =
    "name,score,status,reason,flags,utilization,vs_libc,kops,traces_passed,traces,course,bits";

const char *row_without_result(const struct submission *submission, const char *score,
                               const char *status, const char *reason) {
    return format("%s,%s,%s,%s,,,,,0,,,", quote_csv(submission->name), score, status,
                  quote_csv(reason));
}

static const char *row_of(const struct lab *lab, const struct allocator *allocator,
                          const char *name) {
    const struct score *score = &allocator->score;
    size_t failed = first_failure(lab, allocator);
    const struct finding *fault = failed == SIZE_MAX ? NULL : &allocator->results[failed].fault;
    struct strings remarks = remarks_on(lab, allocator);
    const char *flags = "";
    for (size_t i = 0; i < remarks.count; i++)
        flags = format("%s%s%s", flags, i ? "; " : "", remarks.items[i]);
    if (is_noisy(score->spread) && !fault)
        flags = format("%s%snoisy timing", flags, *flags ? "; " : "");
    double if_valid = fault ? NAN : 1;
    return format("%s,%.1f,%s,%s,%s,%s,%s,%s,%u,%zu,%s,%u", quote_csv(name), score->mark,
                  fault ? fault_name(fault->kind) : "ok",
                  fault ? quote_csv(failure_text(&lab->suite.traces[failed], fault)) : "",
                  quote_csv(flags), figure(if_valid * score->utilization, 4, "", ""),
                  figure(if_valid * score->vs_libc, 3, "", ""),
                  figure(if_valid * score->kops, 0, "", ""), score->correct, lab->suite.count,
                  lab->rules.course.name, allocator->recipe.bits);
}

/* The state comes last: once it says "graded", all else is in place. */
static void conclude(const struct submission *submission, const char *feedback, const char *row) {
    write_in_folder(submission->out, submission->feedback_name, feedback, strlen(feedback));
    save_state(submission, (struct state){STAGE_GRADED, 0, row});
}

static void run_submission(struct lab lab, const struct submission *submission, unsigned bits) {
    struct allocator allocator = allocator_named(submission->source);
    allocator.recipe.bits = bits;
    allocator.width_is_settled = lab.is_timed;
    if (bits == 32 && !lab.options->bits.given)
        allocator.width_note = "it fails at 64 bits and passes at 32";
    lab.allocators = &allocator;
    lab.count = 1;
    lab_prepare(&lab);
    evaluate(&lab, &allocator);
    bool speed_counts =
        lab.rules.speed_by != BY_ACCESSES && formula_in_force(&lab.rules)->util_weight < 1;
    if (!lab.is_timed && !allocator.score.errors && speed_counts)
        save_state(submission, (struct state){STAGE_CHECKED, allocator.recipe.bits, NULL});
    else
        conclude(submission, feedback_for(&lab, &allocator),
                 row_of(&lab, &allocator, submission->name));
}

void check_submission(const struct lab *class_lab, const struct submission *submission) {
    if (is_file(submission->source)) {
        run_submission(*class_lab, submission, 64);
        return;
    }
    if (access(submission->source, F_OK) != 0 && errno != ENOENT)
        fatal("cannot read %s: %s", submission->source, strerror(errno));
    conclude(submission, "There is no file named mm.c.\nMark: 0.0\n",
             row_without_result(submission, "0.0", "missing",
                                printable(format("there is no file %s", submission->source))));
}

void time_submission(const struct lab *class_lab, const struct submission *submission) {
    struct lab lab = *class_lab;
    lab.is_timed = lab.is_checked = true;
    run_submission(lab, submission, load_state(submission).bits);
}
