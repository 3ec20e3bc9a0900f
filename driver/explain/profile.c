#include "driver/explain/profile.h"

#include "driver/base/message.h"

#include <stdlib.h>

static bool is_same_line(const struct places *a, const struct places *b) {
    for (size_t i = 0; i < PROFILE_DEPTH && (i < a->count || i < b->count); i++)
        if (i >= a->count || i >= b->count || a->at[i].line != b->at[i].line ||
            !same(a->at[i].file, b->at[i].file))
            return false;
    return true;
}

static void add_samples(struct profile *profile, struct places places, uint64_t samples) {
    size_t i = 0;
    while (i < profile->count && !is_same_line(&profile->lines[i].places, &places))
        i++;
    if (i == profile->count) {
        profile->lines =
            make_room(profile->lines, &profile->capacity, profile->count++, sizeof *profile->lines);
        profile->lines[i] = (struct hot_line){places, 0};
    }
    profile->lines[i].samples += samples;
    profile->samples += samples;
}

uint64_t profile_trace(struct profile *profile, struct debugger *debugger,
                       const struct trace *trace) {
    struct launch plan = watched_launch(debugger, trace);
    plan.task.watch = WATCH_PROFILE;
    plan.task.skip_payloads = true;
    struct run run = launch(&plan);
    const struct site *sites = run_appendix(&run);
    for (size_t i = 0; i < MAX_SITES; i++)
        locator_expect(&debugger->locator, &sites[i].stack);
    for (size_t i = 0; i < MAX_SITES; i++)
        if (sites[i].samples)
            add_samples(profile, locate(&debugger->locator, &sites[i].stack), sites[i].samples);
    run_close(&run);
    return run.outcome.accesses;
}

static int hottest_first(const void *a, const void *b) {
    const struct hot_line *x = a, *y = b;
    return (x->samples < y->samples) - (x->samples > y->samples);
}

void profile_sort(struct profile *profile) {
    if (profile->count)
        qsort(profile->lines, profile->count, sizeof *profile->lines, hottest_first);
}
