/* mdriver debug [ALLOCATOR] [TRACE...]: the cause of a failure, and what else is wrong. */
#include "driver/debug/debug.h"
#include "driver/base/message.h"
#include "driver/commands/setup.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

/* The traces before the fault have passed, and those after it were not looked at. */
static void enter_for_json(struct trial *trial, const struct findings *findings) {
    size_t failed = first_failure(trial);
    if (failed != SIZE_MAX && !trial->allocator.unusable.kind) {
        trial->suite.count = failed + 1;
        trial->results[failed].fault = *findings->items;
    }
    evaluate(trial);
    trial->findings = findings;
}

static int debug(const struct options *options, struct trial *trial) {
    FILE *out = options->json ? stderr : stdout;
    struct diagnosis *diagnosis = allocate(1, sizeof *diagnosis);
    if (trial->allocator.unusable.kind) {
        print_heading(out, trial);
        print_failures(out, trial);
        add_finding(&diagnosis->findings, trial->allocator.unusable, SEVERITY_FAULT);
    } else if (options->dump) {
        return dump_heap_at(trial, (uint32_t)options->dump);
    } else {
        *diagnosis = diagnose(trial, options->output ? options->output : "mm-failure.rep",
                              options->verbosity > 1);
        fputs(diagnosis->report, out);
    }
    bool fails = first_failure(trial) != SIZE_MAX;
    if (!fails && trial->width_note && trial->allocator.recipe.bits == 32)
        fputs("To see why it fails at 64 bits, add --bits 64.\n", out);
    if (options->json)
        enter_for_json(trial, &diagnosis->findings);
    return fails || (options->strict && diagnosis->findings.count) ? EXIT_ALLOCATOR_FAILED
                                                                   : EXIT_OK;
}

static int command_debug(const struct options *options) {
    struct settings *settings = settings_from(options, UNTIMED);
    settings->is_hurried = true;
    struct lab lab = open_lab(options, settings);
    if (!same(lab.trials[0].allocator.word, lab.trials[lab.count - 1].allocator.word))
        fatal("debug takes one allocator");
    int status = EXIT_OK;
    for (size_t i = 0; i < lab.count; i++) { /* a file may hold two */
        lab.trials[i].has_hung = true;       /* so that a hang is not waited for long */
        run_until_failure(&lab.trials[i]);
        print_build_logs(&(struct lab){&lab.trials[i], 1}, i == 0 && options->verbosity > 1);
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
                                TRACE_OPTIONS "o V json strict dump log"};
