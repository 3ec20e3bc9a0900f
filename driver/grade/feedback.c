#include "driver/grade/feedback.h"

#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/debug/debug.h"
#include "driver/output/output.h"

enum { DEBUGGER_SECONDS = 10 };

size_t first_failure(const struct lab *lab, const struct allocator *allocator) {
    for (size_t i = 0; i < lab->suite.count; i++)
        if (!allocator->results[i].valid)
            return i;
    return SIZE_MAX;
}

static void print_diagnosis(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    size_t failed = first_failure(lab, allocator);
    if (failed == SIZE_MAX || allocator->unusable.kind || !allocator->recipe.source ||
        allocator->results[failed].fault.kind == FAULT_TIMEOUT || !watched_build(allocator).program)
        return;
    struct allocator patient = *allocator;
    patient.deadline = children_seconds() + DEBUGGER_SECONDS;
    struct diagnosis diagnosis = diagnose(lab, &patient, failed, failed + 1, NULL);
    if (diagnosis.trace_index != SIZE_MAX && diagnosis.finding.kind != FAULT_TIMEOUT)
        fprintf(out, "\nWhat `mdriver debug` says about %s:\n\n%s",
                printable(lab->suite.traces[failed].name), diagnosis.report);
}

const char *feedback_for(const struct lab *lab, const struct allocator *allocator) {
    struct text text;
    FILE *out = text_open(&text);
    print_heading(out, lab, allocator);
    if (*allocator->build.log)
        fprintf(out, "\nThe compiler said:\n%s\n", allocator->build.log);
    print_failures(out, lab, allocator);
    if (!allocator->unusable.kind) {
        fputc('\n', out);
        print_table(out, lab, allocator);
        fputc('\n', out);
    }
    struct strings remarks = remarks_on(lab, allocator);
    for (size_t i = 0; i < remarks.count; i++)
        fprintf(out, "note: this file %s\n", printable(remarks.items[i]));
    if (about_thresholds(lab))
        fprintf(out, "note: %s\n", about_thresholds(lab));
    print_speed(out, lab, allocator);
    print_formula(out, lab, allocator);
    print_summary(out, lab, allocator);
    fprintf(out, "Mark: %.1f\n", allocator->score.mark);
    print_diagnosis(out, lab, allocator);
    return without_staff_paths(lab, allocator, text_close(&text));
}
