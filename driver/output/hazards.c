#include "driver/output/output.h"

#include <inttypes.h>

enum { USUAL_GLOBALS_LIMIT = 4096 };

uint64_t globals_limit_of(const struct trial *trial) {
    return trial->rules.course.globals_limit ? trial->rules.course.globals_limit
                                             : USUAL_GLOBALS_LIMIT;
}

/* ---- Of the file ---- */

static const char *about_libc(const struct trial *trial) {
    const char *call = outside_memory_call(&trial->allocator.build.symbols);
    return call && !trial->allocator.facts.is_standalone ? format("calls libc's %s", call) : NULL;
}

static const char *about_globals(const struct trial *trial) {
    const struct symbols *symbols = &trial->allocator.build.symbols;
    double points = trial->score.deduction;
    if (symbols->global_bytes <= globals_limit_of(trial) ||
        (trial->allocator.facts.is_standalone && !trial->rules.course.globals_limit))
        return NULL;
    return format(
        "has %" PRIu64 " bytes of globals, over the limit of %" PRIu64 " (the largest is %s)%s",
        symbols->global_bytes, globals_limit_of(trial), largest_global(symbols).name,
        points > 0 ? format(", which costs %g point%s", points, points == 1 ? "" : "s") : "");
}

static const char *about_checker(const struct trial *trial) {
    const char *reason = trial->allocator.build.dead_checker;
    return reason
               ? format("has a checker or a helper that nothing calls, and that would not link: %s",
                        reason)
               : NULL;
}

static const char *about_second_run(const struct trial *trial) {
    if (trial->clearing != CLEAR_NEVER)
        return NULL;
    return format("passes a second run only while the heap keeps its old bytes, so mm_init leaves "
                  "some global as it was; to see which: %s",
                  debug_command(trial, NULL));
}

/* ---- Of a trace ---- */

static const char *about_tolerated(const struct trial *trial, size_t index) {
    const struct trace *trace = &trial->suite.traces[index];
    const struct finding *fault = &trial->results[index].tolerated;
    if (!fault->kind)
        return NULL;
    return format("has a bug that the course's driver misses, because it checks payloads less "
                  "closely: %s; to find the cause: %s",
                  failure_text(trace, fault), debug_command(trial, trace));
}

static const char *about_realloc(const struct trial *trial, size_t index) {
    const struct trace *trace = &trial->suite.traces[index];
    for (uint32_t i = 0; i < trace->op_count && !trial->allocator.facts.has_realloc &&
                         !trial->allocator.unusable.kind;
         i++)
        if (op_kind(trace->ops[i]) == OP_REALLOC)
            return "has no realloc, so a new block, a copy and a free stand in for it";
    return NULL;
}

static const char *about_side_memory(const struct trial *trial, size_t index) {
    uint64_t bytes = trial->results[index].side_bytes;
    return bytes ? format("keeps %s outside the heap; all but %s of that counts as heap",
                          human_bytes(bytes + SIDE_ALLOWANCE), human_bytes(SIDE_ALLOWANCE))
                 : NULL;
}

static const char *about_heap_limit(const struct trial *trial, size_t index) {
    const struct trace *trace = &trial->suite.traces[index];
    const struct result *result = &trial->results[index];
    uint64_t size = result->heap_size - result->side_bytes, limit = trial->rules.course.heap_limit;
    if (size <= limit || trace->peak_at_16 > limit || !is_students(&trial->allocator))
        return NULL;
    return format(
        "would fail in the %s course: on %s its heap grows to %s, and that course's limit is %s",
        trial->rules.course.name, trace->name, human_bytes(size), human_bytes(limit));
}

static const char *about_break(const struct trial *trial, size_t index) {
    const struct trace *trace = &trial->suite.traces[index];
    uint32_t line = trial->results[index].past_break_line;
    return line ? format("writes past the break, by %s line %u; to see where: %s", trace->name,
                         line, debug_command(trial, trace))
                : NULL;
}

static const char *about_slow_checker(const struct trial *trial, size_t index) {
    return trial->results[index].checker_period
               ? format("has a slow checker, so on long traces such as %s it was not called after "
                        "every request; -D does that",
                        trial->suite.traces[index].name)
               : NULL;
}

static const char *about_printing(const struct trial *trial, size_t index) {
    return trial->results[index].printing_is_untimed
               ? format("prints so much on %s that it was timed without its printing; the course's "
                        "driver would find it far slower",
                        trial->suite.traces[index].name)
               : NULL;
}

struct strings remarks_on(const struct trial *trial) {
    static const char *(*const of_file[])(const struct trial *) = {about_libc, about_globals,
                                                                   about_checker, about_second_run};
    static const char *(*const of_trace[])(const struct trial *, size_t) = {
        about_tolerated, about_realloc,      about_side_memory, about_heap_limit,
        about_break,     about_slow_checker, about_printing};
    struct strings remarks = {0};
    for (size_t i = 0; i < sizeof of_file / sizeof *of_file; i++)
        add_list(&remarks, of_file[i](trial), NULL);
    for (size_t i = 0; i < sizeof of_trace / sizeof *of_trace; i++) {
        const char *remark = NULL;
        for (size_t index = 0; index < trial->suite.count && !remark; index++)
            remark = of_trace[i](trial, index);
        add_list(&remarks, remark, NULL);
    }
    return remarks;
}
