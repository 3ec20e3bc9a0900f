/* mdriver overhead [ALLOCATOR...]: what each request size really costs. */
#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/commands/setup.h"
#include "driver/explain/cost.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

#include <inttypes.h>

static const char *span(uint64_t low, uint64_t high) {
    return low == high ? format("%" PRIu64, low) : format("%" PRIu64 " to %" PRIu64, low, high);
}

static void print_steps(const struct trial *trial, const struct costs *costs) {
    printf("%s: %u-bit%s\n%12s %9s %12s\n",
           coloured(stdout, COLOUR_STRONG, printable(trial->allocator.name)),
           trial->allocator.recipe.bits,
           trial->allocator.recipe.source ? format(", %u-byte alignment", trial->rules.alignment)
                                          : "",
           "request", "occupies", "overhead");
    for (const struct cost_step *step = costs->steps; step < costs->steps + costs->count; step++)
        printf("%12s %9" PRIu64 " %12s%s\n", span(step->first, step->last), step->cost,
               span(step->cost - step->last, step->cost - step->first),
               step->cost == step->last ? format("  no header at %u", step->last) : "");
}

static void print_csv_steps(const struct trial *trial, const struct costs *costs) {
    for (const struct cost_step *step = costs->steps; step < costs->steps + costs->count; step++)
        printf("%s,%u,%u,%" PRIu64 "\n", quote_csv(trial->allocator.name), step->first, step->last,
               step->cost);
}

static void print_json_steps(const struct trial *trial, const struct costs *costs) {
    printf(" {\"name\": %s, \"valid\": %s, \"steps\": [", quote_json(trial->allocator.name),
           costs->count ? "true" : "false");
    for (const struct cost_step *step = costs->steps; step < costs->steps + costs->count; step++)
        printf("%s\n  {\"from\": %u, \"to\": %u, \"occupies\": %" PRIu64 "}",
               step == costs->steps ? "" : ",", step->first, step->last, step->cost);
    fputs("]}", stdout);
}

static int command_overhead(const struct options *options) {
    struct strings rest = {0};
    struct lab lab = choose_allocators(options, &rest);
    if (rest.count)
        fatal("overhead takes allocators only, and %s is none", rest.items[0]);
    if (leader_of(&lab)) /* its width shows only on real traces */
        lab.suite = load_traces(options, rest, leader_of(&lab));
    open_trials(&lab, settings_from(options, UNTIMED));
    for (size_t i = 0; i < lab.count; i++)
        settle_width(&lab.trials[i]);
    print_build_logs(&lab, true);

    int status = EXIT_OK;
    fputs(options->json  ? "{\"version\": 1, \"allocators\": [\n"
          : options->csv ? "allocator,from,to,occupies\n"
                         : "",
          stdout);
    for (size_t i = 0; i < lab.count; i++) {
        const struct trial *trial = &lab.trials[i];
        struct costs costs = measure_costs(trial);
        clear_progress();
        fputs(i == 0 ? "" : options->json ? ",\n" : options->csv ? "" : "\n", stdout);
        (options->json  ? print_json_steps
         : options->csv ? print_csv_steps
                        : print_steps)(trial, &costs);
        if (costs.count == 0) {
            note("%s fails on a run of equal requests; to find the cause: %s",
                 trial->allocator.name, debug_command(trial, NULL));
            status = EXIT_ALLOCATOR_FAILED;
        }
    }
    fputs(options->json ? "]}\n" : "", stdout);
    return status;
}

const struct verb OVERHEAD_VERB = {"overhead",       command_overhead,
                                   "[ALLOCATOR...]", "measure what each request size costs",
                                   "pool libc",      BUILD_OPTIONS "all json csv"};
