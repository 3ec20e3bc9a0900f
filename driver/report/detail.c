#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/explain/space.h"
#include "driver/output/output.h"
#include "driver/report/report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TIMELINE_POINTS = 600, DOUBLINGS = 40, OPEN_MAPS = 3 };

/* ---- The trace itself ---- */

static unsigned doubling_of(uint64_t value) {
    return value ? 63 - (unsigned)__builtin_clzll(value) : 0;
}

/* A block that is never freed lives to the end of the trace. */
static void add_requests(const struct report *report, const struct trace *trace, const char *stem,
                         const char *settings) {
    uint64_t sizes[DOUBLINGS] = {0}, lifetimes[DOUBLINGS] = {0};
    uint32_t *born = allocate(trace->slot_count, sizeof *born);
    for (uint32_t i = 0; i < trace->op_count + trace->cleanup_count; i++) {
        op_t op = trace->ops[i];
        if (op_kind(op) == OP_FREE && op_slot(op))
            lifetimes[doubling_of((i < trace->op_count ? i : trace->op_count) -
                                  born[op_slot(op)])]++;
        if (op_kind(op) != OP_FREE && op_kind(op) != OP_WRITE)
            sizes[doubling_of(op_size(op))]++;
        if (op_kind(op) == OP_MALLOC || op_kind(op) == OP_CALLOC || op_kind(op) == OP_REALLOC_NULL)
            born[op_slot(op)] = i;
    }
    free(born);
    struct text text;
    FILE *data = data_open(
        &text,
        "n, requests of 2^n bytes up to twice that, blocks that live for 2^n ops up to twice that");
    for (unsigned n = 0; n < DOUBLINGS; n++)
        fprintf(data, "%u\t%" PRIu64 "\t%" PRIu64 "\n", n, sizes[n], lifetimes[n]);
    data_close(report, stem, &text);
    add_picture(report,
                (struct picture){
                    stem, "requests",
                    format("%s; last_size = %u; last_life = %u", settings,
                           doubling_of(trace->largest_request), doubling_of(trace->op_count)),
                    "The sizes that the trace asks for, and how long its blocks live.", false});
}

/* ---- One allocator on it ---- */

/* Each point has the most that was live since the last, so no peak falls between two. */
static void write_timeline(FILE *data, size_t number, struct layout *layout) {
    uint32_t ops = layout->trace->op_count, stride = ops / TIMELINE_POINTS + 1;
    uint64_t most = 0;
    fprintf(data, "%zu\t0\t0\t0\n", number);
    for (layout_rewind(layout); layout->next_op < ops;) {
        layout_step(layout);
        most = layout->live_bytes > most ? layout->live_bytes : most;
        if (layout->next_op % stride == 0 || layout->next_op == ops) {
            fprintf(data, "%zu\t%u\t%" PRIu64 "\t%" PRIu64 "\n", number, layout->next_op, most,
                    layout->heap_size);
            most = 0;
        }
    }
}

static void write_waste(FILE *data, size_t number, const struct waste *waste) {
    fprintf(data, "%zu\t%d", number, waste->is_inferred);
    for (int part = 0; part < PARTS; part++)
        fprintf(data, "\t%" PRIu64, waste->parts[part]);
    fputc('\n', data);
}

struct study {
    bool is_made;
    struct space space;
    const char *map_stem, *map_settings;
};

void write_advice(const struct report *report, struct strings advice) {
    fputs("<ul>\n", report->page);
    for (size_t i = 0; i < advice.count; i++)
        fprintf(report->page, "<li>%s\n", quote_html(advice.items[i]));
    fputs("</ul>\n", report->page);
}

static void add_allocator(const struct report *report, size_t trace_index, size_t index,
                          const struct study *study) {
    const struct lab *lab = report->lab;
    const struct trial *trial = &lab->trials[index];
    const struct trace *trace = &lab->suite.traces[trace_index];
    const struct result *result = &trial->results[trace_index];
    if (!result->valid)
        fprintf(report->page, "<p class=\"fault\">%s: %s</p>\n", quote_html(trial->allocator.name),
                quote_html(failure_text(trace, &result->fault)));
    if (!study->is_made)
        return;
    fprintf(report->page, "<details%s><summary>%s: %s</summary>\n",
            lab->count <= OPEN_MAPS ? " open" : "", quote_html(trial->allocator.name),
            percent(result->utilization, 1));
    write_advice(report, advise(&study->space, trace));
    add_picture(
        report,
        (struct picture){
            study->map_stem, "heap-map",
            format("t = %zu; a = %zu; timeline = 'data/%s-timeline.tsv'; %s", trace_index + 1,
                   index + 1, stem_of(trace_index, trace->name), study->map_settings),
            "The heap map. Whatever is pale below the break is heap that holds no payload.", true});
    fputs("</details>\n", report->page);
}

struct strings report_trace(const struct report *report, size_t trace_index) {
    const struct lab *lab = report->lab;
    const struct trace *trace = &lab->suite.traces[trace_index];
    const char *stem = stem_of(trace_index, trace->name), *shown = "";
    const char *timeline_stem = format("%s-timeline", stem), *waste_stem = format("%s-waste", stem);
    struct text timeline_text, waste_text;
    FILE *timeline = data_open(
        &timeline_text, "allocator number, ops done, live payload in bytes, heap size in bytes");
    FILE *waste =
        data_open(&waste_text, "allocator number, 1 if inferred, then bytes of payload, alignment, "
                               "other overhead, holes, unused end");
    struct study *studies = allocate(lab->count, sizeof *studies);
    uint64_t largest_heap = 0;
    for (size_t i = 0; i < lab->count; i++) {
        const struct trial *trial = &lab->trials[i];
        struct layout layout;
        show_progress("examining %s on %s", trial->allocator.name, trace->name);
        if (!trial->results[trace_index].heap_size || !layout_open(&layout, trial, trace))
            continue;
        const char *map_stem = format("%s-map-%s", stem, stem_of(i, trial->allocator.name));
        studies[i] = (struct study){true, analyse_space(&layout), map_stem,
                                    write_heap_map(report, map_stem, &layout)};
        write_timeline(timeline, i + 1, &layout);
        write_waste(waste, i + 1, &studies[i].space.waste);
        largest_heap = layout.heap_size > largest_heap ? layout.heap_size : largest_heap;
        layout_close(&layout);
        shown = format("%s %zu", shown, i + 1);
    }
    data_close(report, timeline_stem, &timeline_text);
    data_close(report, waste_stem, &waste_text);

    const char *settings = format("t = %zu; shown = '%s'; ops = %u; heap = %" PRIu64 ".",
                                  trace_index + 1, shown, trace->op_count, largest_heap);
    fprintf(report->page,
            "<details id=\"t%zu\"%s><summary>%s</summary>\n<p>%s, with a peak payload of %s.</p>\n",
            trace_index + 1, trace_index == costliest_trace(lab) ? " open" : "",
            quote_html(trace->name), counted(trace->op_count, "op"),
            human_bytes(trace->peak_payload));
    add_requests(report, trace, format("%s-requests", stem), settings);
    if (*shown) {
        add_picture(
            report,
            (struct picture){
                timeline_stem, "timeline", settings,
                "Live payload and heap size. The heap never shrinks, so each step up is for good.",
                false});
        add_picture(
            report,
            (struct picture){
                waste_stem, "waste", settings,
                "The heap when the payload peaks. The unused end includes what it grows by later.",
                false});
    }
    for (size_t i = 0; i < lab->count; i++)
        add_allocator(report, trace_index, i, &studies[i]);
    fputs("</details>\n", report->page);
    struct strings advice = studies->is_made ? advise(&studies->space, trace) : (struct strings){0};
    free(studies);
    return advice;
}
