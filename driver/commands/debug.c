/* mdriver debug [ALLOCATOR] [TRACE...]: the source line of the first fault. */
#include "driver/debug/debug.h"
#include "driver/base/message.h"
#include "driver/commands/setup.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

/* The JSON has a row for each trace, so a fault outside them all gets a row of its own. */
static void add_row_for_contracts(struct trial *trial) {
    struct suite *suite = &trial->suite;
    size_t result_capacity = suite->count;
    suite->traces = make_room(suite->traces, &suite->capacity, suite->count, sizeof *suite->traces);
    trial->results =
        make_room(trial->results, &result_capacity, suite->count, sizeof *trial->results);
    suite->traces[suite->count++] = (struct trace){.name = "contracts and rules", .path = ""};
}

/* The traces before the fault have passed, and those after it were not looked at. */
static void enter_results(struct trial *trial, const struct diagnosis *diagnosis) {
    bool in_trace = diagnosis->trace_index != SIZE_MAX;
    if (in_trace)
        trial->suite.count = diagnosis->trace_index;
    trial->has_hung = false;
    evaluate(trial);
    if (diagnosis->finding.kind && !trial->allocator.unusable.kind) {
        if (in_trace)
            trial->suite.count++;
        else
            add_row_for_contracts(trial);
        trial->results[trial->suite.count - 1] = failed_result(diagnosis->finding);
        trial->score.errors++;
    }
}

static void print_all_clear(FILE *out, const struct trial *trial) {
    uint64_t ops = 0;
    for (size_t i = 0; i < trial->suite.count; i++)
        ops += trial->suite.traces[i].op_count;
    fprintf(out, "%s in %s (%s), the contracts or the rules%s.\n",
            coloured(out, COLOUR_GOOD, "No fault"), counted(trial->suite.count, "trace"),
            counted(ops, "op"),
            trial->allocator.facts.has_checker ? ", and its own checker agrees" : "");
    if (trial->allocator.recipe.bits == 32 && !trial->settings->bits)
        fputs("To see why it fails at 64 bits, add --bits 64.\n", out);
}

static int debug(const struct options *options, struct trial *trial) {
    if (options->dump && !trial->allocator.unusable.kind)
        return dump_heap_at(trial, (uint32_t)options->dump);
    FILE *out = options->json ? stderr : stdout;
    struct diagnosis diagnosis = {trial->allocator.unusable, SIZE_MAX, NULL};
    if (!trial->allocator.unusable.kind)
        diagnosis = diagnose(trial, 0, trial->suite.count,
                             options->output ? options->output : "mm-failure.rep");
    print_heading(out, trial);
    if (trial->allocator.unusable.kind)
        print_failures(out, trial);
    else if (diagnosis.finding.kind)
        fprintf(out, "\n%s", diagnosis.report);
    else
        print_all_clear(out, trial);
    if (options->json)
        enter_results(trial, &diagnosis);
    return diagnosis.finding.kind ? EXIT_ALLOCATOR_FAILED : EXIT_OK;
}

static int command_debug(const struct options *options) {
    struct settings *settings = settings_from(options, UNTIMED);
    struct lab lab = open_lab(options, settings);
    if (!same(lab.trials[0].allocator.word, lab.trials[lab.count - 1].allocator.word))
        fatal("debug takes one allocator");
    int status = EXIT_OK;
    for (size_t i = 0; i < lab.count; i++) { /* a file may hold two */
        lab.trials[i].has_hung = true; /* so that trying the widths does not wait long for a hang */
        settle_width(&lab.trials[i]);
        print_build_logs(&(struct lab){&lab.trials[i], 1}, i == 0);
        status |= debug(options, &lab.trials[i]);
    }
    if (options->json)
        print_json(stdout, &lab);
    close_log(settings);
    return status;
}

const struct verb DEBUG_VERB = {"debug",
                                command_debug,
                                "[ALLOCATOR] [TRACE...]",
                                "find the source line of a bug",
                                "mm.c short-split.rep",
                                TRACE_OPTIONS "o json dump log"};
