/* mdriver explain [ALLOCATOR] [TRACE...]: where the space and the time went, as text. */
#include "driver/base/message.h"
#include "driver/commands/setup.h"
#include "driver/explain/profile.h"
#include "driver/explain/space.h"
#include "driver/output/output.h"

#include <stdlib.h>
#include <string.h>

enum { HOT_LINES = 6, TEXT_WIDTH = 96 };

struct entry {
    const struct trace *trace;
    const struct result *result;
    double points;
};

static int costliest_first(const void *a, const void *b) {
    const struct entry *x = a, *y = b;
    if (x->points != y->points)
        return x->points < y->points ? 1 : -1;
    return x->trace < y->trace ? -1 : 1;
}

/* Breaks between sentences only, so that a finding can be searched for as one line. */
static void print_advice(const char *text) {
    const char *end = strstr(text, ". ");
    if (end && strlen(text) > TEXT_WIDTH)
        printf("  - %.*s\n    %s\n", (int)(end + 1 - text), text, end + 2);
    else
        printf("  - %s\n", text);
}

static void print_waste(const struct waste *waste, const struct trace *trace) {
    printf("  the heap of %s at the peak, line %u%s:\n", counted(waste->heap_size, "byte"),
           trace->origins[trace->peak_op].line,
           waste->is_inferred ? " (inferred from the gaps between payloads)" : "");
    for (int part = 0; part < PARTS; part++)
        printf("    %-15s %13s %7s\n", PART_NAMES[part], with_commas(waste->parts[part]),
               percent((double)waste->parts[part] / (double)waste->heap_size, 1));
}

static void explain_trace(struct debugger *debugger, struct profile *profile,
                          const struct entry *entry) {
    const struct trace *trace = entry->trace;
    struct layout layout;
    show_progress("examining %s", trace->name);
    if (!entry->result->valid || !layout_open(&layout, debugger->trial, trace))
        return;
    struct space space = analyse_space(&layout);
    layout_close(&layout);
    uint64_t accesses = profile_trace(profile, debugger, trace);
    clear_progress();
    printf("\n%s: utilization %s of a possible %s, %s\n",
           coloured(stdout, COLOUR_STRONG, printable(trace->name)),
           percent(entry->result->utilization, 1), percent(entry->result->bound, 1),
           trace->scores_space ? format("which takes %.2f points off the mean", entry->points)
                               : "not scored");
    print_waste(&space.waste, trace);
    printf("  time: %.1f heap accesses per op\n", (double)accesses / trace->op_count);
    struct strings advice = advise(&space, trace);
    for (size_t i = 0; i < advice.count; i++)
        print_advice(advice.items[i]);
}

static void print_profile(struct profile *profile) {
    profile_sort(profile);
    if (profile->count)
        puts("\nThe source lines that make the most heap accesses, over all these traces:");
    for (size_t i = 0; i < profile->count && i < HOT_LINES; i++) {
        const struct places *places = &profile->lines[i].places;
        printf("%6s  %s\n",
               percent((double)profile->lines[i].samples / (double)profile->samples, 1),
               chain_text(places, PROFILE_DEPTH));
        for (size_t depth = 0; depth < places->count && depth < PROFILE_DEPTH; depth++)
            print_source(stdout, &places->at[depth]);
    }
}

static void explain(const struct trial *trial) {
    print_heading(stdout, trial);
    print_failures(stdout, trial);
    if (!trial->allocator.recipe.source)
        printf("%s does not use the simulated heap; `mdriver overhead %s` shows what it spends.\n",
               trial->allocator.name, trial->allocator.name);
    if (!trial->allocator.recipe.source || trial->score.correct == 0)
        return;
    printf("Mean utilization %s of a possible %s. The costliest trace comes first.\n",
           percent(trial->score.utilization, 1), percent(trial->score.bound, 1));
    struct entry *entries = allocate(trial->suite.count, sizeof *entries);
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct trace *trace = &trial->suite.traces[i];
        entries[i] = (struct entry){trace, &trial->results[i],
                                    points_lost(&trial->score, trace, &trial->results[i])};
    }
    qsort(entries, trial->suite.count, sizeof *entries, costliest_first);
    struct debugger debugger = debugger_open(trial);
    struct profile profile = {0};
    for (size_t i = 0; i < trial->suite.count; i++)
        explain_trace(&debugger, &profile, &entries[i]);
    print_profile(&profile);
    free(entries);
}

static int command_explain(const struct options *options) {
    struct lab lab = open_lab(options, settings_from(options, UNTIMED));
    int status = evaluate_all(&lab);
    print_build_logs(&lab, true);
    for (size_t i = 0; i < lab.count; i++) {
        fputs(i ? "\n" : "", stdout);
        explain(&lab.trials[i]);
    }
    return status;
}

const struct verb EXPLAIN_VERB = {"explain",
                                  command_explain,
                                  "[ALLOCATOR] [TRACE...]",
                                  "say where the space and the time went",
                                  "explicit alternate.rep",
                                  MARK_OPTIONS "all"};
