#include "driver/trace/suite.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/trace/patterns.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const struct listing *bundled_traces(void) {
    static struct listing listing;
    if (listing.names.count == 0)
        listing = read_listing(home_path("traces/INDEX"));
    return &listing;
}

const char *bundled_path(const char *name) {
    const char *file = ends_with(name, ".rep") ? name : format("%s.rep", name);
    const char *lesson = home_path(format("traces/lessons/%s", file));
    if (starts_with(file, "lesson-") && is_file(lesson))
        return display_path(lesson);
    if (!has_string(&bundled_traces()->names, file))
        return NULL;
    return display_path(home_path(format("traces/%s", file)));
}

static const struct pattern *pattern_behind(const char *path) {
    const char *name = base_name(path), *bundled = bundled_path(name);
    if (!bundled || !ends_with(name, ".rep") || !is_same_file(path, bundled))
        return NULL;
    return find_pattern(format("%.*s", (int)(strlen(name) - strlen(".rep")), name));
}

static struct trace load(const char *path, struct variation variation) {
    const struct pattern *pattern = variation.reseeds ? pattern_behind(path) : NULL;
    if (!pattern)
        return trace_read(path, variation.scale);
    struct trace_builder builder = trace_begin(path, variation.scale);
    generate(pattern, pattern->usual_ops, variation.seed, trace_add, &builder);
    return trace_end(&builder);
}

/* Why no allocator could be run on a trace, or NULL. */
static const char *obstacle(const struct trace *trace) {
    if (trace->peak_at_16 <= MAX_HEAP && trace->largest_request <= MAX_OP_SIZE)
        return NULL;
    return format(
        "%s: its %u ops have a peak payload of %" PRIu64 " bytes (%s), which is more heap "
        "than can be mapped; the limits are %s in all and under %s a request",
        trace->path, trace->op_count, trace->peak_payload, human_bytes(trace->peak_payload),
        human_bytes(MAX_HEAP), human_bytes(MAX_OP_SIZE + 1));
}

static void add_file(struct suite *suite, const char *path, struct variation variation,
                     bool was_named) {
    show_progress("reading %s", path);
    protect_input(path);
    struct trace trace = load(path, variation);
    const char *reason = obstacle(&trace);
    if (reason && variation.takes_giants && !trace.scores_space && !trace.scores_speed &&
        is_file(path)) {
        struct trace giant = trace_read(path, GIANT_SCALE);
        if (giant.peak_at_16 < GIANT_HEAP) {
            note("%s has a peak payload of %s, so its requests of 4 GiB and more are scaled down "
                 "to between 6 and 8 GiB; it is checked and not timed",
                 trace.name, human_bytes(trace.peak_payload));
            trace_free(&trace);
            trace = giant;
            reason = NULL;
        }
    }
    if (reason && was_named)
        fatal("%s", reason);
    if (reason) {
        note("left out %s", reason);
        trace_free(&trace);
        return;
    }
    suite->traces = make_room(suite->traces, &suite->capacity, suite->count, sizeof trace);
    suite->traces[suite->count++] = trace;
}

static bool has_trace_suffix(const char *name) {
    return ends_with(name, ".rep") || ends_with(name, ".script") || ends_with(name, ".mtrace") ||
           ends_with(name, ".REP");
}

/* MIT's traces have no suffix, so in a folder where no file has ours, those without one count. */
static void add_folder(struct suite *suite, const char *folder, struct variation variation) {
    struct strings names = list_folder(folder);
    bool any_suffix = false;
    for (size_t i = 0; i < names.count; i++)
        any_suffix |= has_trace_suffix(names.items[i]);
    size_t before = suite->count;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = format("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
        bool is_bare = !strchr(name, '.') && !same(name, "README") && !same(name, "Makefile");
        if ((any_suffix ? has_trace_suffix(name) : is_bare) && is_file(path))
            add_file(suite, path, variation, false);
    }
    if (suite->count == before)
        fatal("%s holds no traces that can be run", folder);
}

/* Someone who runs only traces of weight 0 still wants figures for them. */
static void ensure_something_scores(struct suite *suite) {
    bool space = false, speed = false;
    for (size_t i = 0; i < suite->count; i++) {
        space |= suite->traces[i].scores_space;
        speed |= suite->traces[i].scores_speed;
    }
    for (size_t i = 0; i < suite->count; i++) {
        suite->traces[i].scores_space |= !space && !suite->traces[i].is_giant;
        suite->traces[i].scores_speed |= !speed && !suite->traces[i].is_giant;
    }
}

/* Two files of one name, from different folders, go by their paths. */
static void tell_namesakes_apart(struct suite *suite) {
    struct map first = {0};
    for (uint32_t i = 0; i < suite->count; i++) {
        struct trace *trace = &suite->traces[i];
        uint64_t key = hash_string(0, trace->name);
        uint32_t namesake = map_get(&first, key);
        if (namesake) {
            trace->name = trace->path;
            suite->traces[namesake - 1].name = suite->traces[namesake - 1].path;
        } else {
            map_put(&first, key, i + 1);
        }
    }
    map_free(&first);
}

struct suite suite_load(const struct strings *paths, struct variation variation) {
    struct suite suite = {.is_bundled = paths->count == 0};
    const struct strings *wanted = paths->count ? paths : &bundled_traces()->names;
    for (size_t i = 0; i < wanted->count; i++) {
        const char *path = wanted->items[i];
        if ((!paths->count || !path_exists(path)) && bundled_path(path))
            path = bundled_path(path);
        if (is_folder(path))
            add_folder(&suite, path, variation);
        else
            add_file(&suite, path, variation, true);
    }
    ensure_something_scores(&suite);
    tell_namesakes_apart(&suite);
    return suite;
}

struct suite without_weights(struct suite suite) {
    suite.capacity = suite.count;
    suite.traces = memcpy(allocate(suite.count, sizeof *suite.traces), suite.traces,
                          suite.count * sizeof *suite.traces);
    for (size_t i = 0; i < suite.count; i++)
        suite.traces[i].scores_space = suite.traces[i].scores_speed = !suite.traces[i].is_giant;
    return suite;
}

struct strings listed_in(const char *folder, const struct strings *names, struct strings *missing) {
    struct strings paths = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *path = path_in(folder, names->items[i]);
        add_string(is_file(path) ? &paths : missing, is_file(path) ? path : names->items[i]);
    }
    return paths;
}
