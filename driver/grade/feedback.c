#include "driver/grade/feedback.h"

#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/debug/debug.h"
#include "driver/output/output.h"

enum { DEBUGGER_SECONDS = 10 };

static void print_diagnosis(FILE *out, const struct trial *trial) {
    size_t failed = first_failure(trial);
    if (failed == SIZE_MAX || trial->allocator.unusable.kind || !trial->allocator.recipe.source ||
        trial->results[failed].fault.kind == FAULT_TIMEOUT ||
        !watched_build(&trial->allocator).program)
        return;
    struct trial patient = *trial;
    patient.deadline = children_seconds() + DEBUGGER_SECONDS;
    fprintf(out, "\nWhat `mdriver debug` says about %s:\n\n%s",
            printable(trial->suite.traces[failed].name), diagnose(&patient, NULL, false).report);
}

const char *feedback_for(const struct trial *trial) {
    struct text text;
    FILE *out = text_open(&text);
    print_heading(out, trial);
    if (*trial->allocator.build.log)
        fprintf(out, "\nThe compiler said:\n%s\n", trial->allocator.build.log);
    print_failures(out, trial);
    if (!trial->allocator.unusable.kind) {
        fputc('\n', out);
        print_table(out, trial);
        fputc('\n', out);
    }
    struct strings remarks = remarks_on(trial);
    for (size_t i = 0; i < remarks.count; i++)
        fprintf(out, "note: this file %s\n", printable(remarks.items[i]));
    if (about_thresholds(trial))
        fprintf(out, "note: %s\n", about_thresholds(trial));
    print_speed(out, trial);
    print_formula(out, trial);
    print_summary(out, trial);
    fprintf(out, "Mark: %.1f\n", trial->score.mark);
    print_diagnosis(out, trial);
    return without_staff_paths(trial, text_close(&text));
}
