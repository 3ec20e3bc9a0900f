/* mdriver debug [ALLOCATOR] [TRACE...]: the source line of the first fault. */
#include "driver/debug/debug.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/commands/commands.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

#include <math.h>

/* The JSON has a row for each trace, so a fault outside them all gets a row of its own. */
static void add_row_for_contracts(struct lab *lab, struct allocator *allocator) {
    struct suite *suite = &lab->suite;
    size_t result_capacity = suite->count;
    suite->traces = make_room(suite->traces, &suite->capacity, suite->count, sizeof *suite->traces);
    allocator->results =
        make_room(allocator->results, &result_capacity, suite->count, sizeof *allocator->results);
    suite->traces[suite->count++] = (struct trace){.name = "contracts and rules", .path = ""};
}

/* The traces before the fault have passed, and those after it were not looked at. */
static void print_as_json(struct lab *lab, struct allocator *allocator,
                          const struct diagnosis *diagnosis) {
    bool in_trace = diagnosis->trace_index != SIZE_MAX;
    if (in_trace)
        lab->suite.count = diagnosis->trace_index;
    allocator->has_hung = false;
    evaluate(lab, allocator);
    if (diagnosis->finding.kind && !allocator->unusable.kind) {
        if (in_trace)
            lab->suite.count++;
        else
            add_row_for_contracts(lab, allocator);
        allocator->results[lab->suite.count - 1] = (struct result){.done = true,
                                                                   .fault = diagnosis->finding,
                                                                   .utilization = NAN,
                                                                   .bound = NAN,
                                                                   .seconds = NAN,
                                                                   .libc_seconds = NAN,
                                                                   .spread = NAN};
        allocator->score.errors++;
    }
    print_json(stdout, lab);
}

static void print_all_clear(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    uint64_t ops = 0;
    for (size_t i = 0; i < lab->suite.count; i++)
        ops += lab->suite.traces[i].op_count;
    fprintf(out, "%s in %s (%s), the contracts or the rules%s.\n",
            coloured(out, COLOUR_GOOD, "No fault"), counted(lab->suite.count, "trace"),
            counted(ops, "op"), allocator->facts.has_checker ? ", and its own checker agrees" : "");
    if (allocator->recipe.bits == 32 && !lab->options->bits.given)
        fputs("To see why it fails at 64 bits, add --bits 64.\n", out);
}

static int debug(struct lab lab) {
    const struct options *options = lab.options;
    struct allocator *allocator = lab.allocators;
    if (lab.count != 1)
        fatal("debug takes one allocator");
    lab_prepare(&lab);
    allocator->has_hung = true; /* so that the trial of the widths does not wait long for a hang */
    settle_width(&lab, allocator);
    lab_print_build_logs(&lab);
    if (options->dump.given && !allocator->unusable.kind)
        return dump_heap_at(&lab, allocator, (uint32_t)options->dump.value);

    FILE *out = options->json ? stderr : stdout;
    struct diagnosis diagnosis = {allocator->unusable, SIZE_MAX, NULL};
    if (!allocator->unusable.kind)
        diagnosis = diagnose(&lab, allocator, 0, lab.suite.count,
                             options->output ? options->output : "mm-failure.rep");
    print_heading(out, &lab, allocator);
    if (allocator->unusable.kind)
        print_failures(out, &lab, allocator);
    else if (diagnosis.finding.kind)
        fprintf(out, "\n%s", diagnosis.report);
    else
        print_all_clear(out, &lab, allocator);
    if (options->json)
        print_as_json(&lab, allocator, &diagnosis);
    return diagnosis.finding.kind ? EXIT_ALLOCATOR_FAILED : EXIT_OK;
}

int command_debug(const struct options *options) {
    struct lab lab = lab_open(options);
    int status = debug(lab);
    if (lab.log)
        draft_publish(lab.log);
    return status;
}
