/* mdriver explain [ALLOCATOR] [TRACE...]: where the space and the time went, as text. */
#include "driver/analysis/profile.h"
#include "driver/analysis/space.h"
#include "driver/base/message.h"
#include "driver/commands/commands.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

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
    if (!entry->result->valid || !layout_open(&layout, debugger->lab, debugger->allocator, trace))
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

static void explain(const struct lab *lab, const struct allocator *allocator) {
    print_heading(stdout, lab, allocator);
    print_failures(stdout, lab, allocator);
    if (!allocator->recipe.source)
        printf("%s does not use the simulated heap; `mdriver overhead %s` shows what it spends.\n",
               allocator->name, allocator->name);
    if (!allocator->recipe.source || allocator->score.correct == 0)
        return;
    printf("Mean utilization %s of a possible %s. The costliest trace comes first.\n",
           percent(allocator->score.utilization, 1), percent(allocator->score.bound, 1));
    struct entry *entries = allocate(lab->suite.count, sizeof *entries);
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        entries[i] = (struct entry){trace, &allocator->results[i],
                                    points_lost(&allocator->score, trace, &allocator->results[i])};
    }
    qsort(entries, lab->suite.count, sizeof *entries, costliest_first);
    struct debugger debugger = debugger_open(lab, allocator);
    struct profile profile = {0};
    for (size_t i = 0; i < lab->suite.count; i++)
        explain_trace(&debugger, &profile, &entries[i]);
    print_profile(&profile);
    free(entries);
}

int command_explain(const struct options *options) {
    struct lab lab = lab_open(options);
    lab_prepare(&lab);
    evaluate_all(&lab);
    lab_print_build_logs(&lab);
    for (size_t i = 0; i < lab.count; i++) {
        fputs(i ? "\n" : "", stdout);
        explain(&lab, &lab.allocators[i]);
    }
    return lab_has_failure(&lab) ? EXIT_ALLOCATOR_FAILED : EXIT_OK;
}
