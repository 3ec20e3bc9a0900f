#include "driver/base/message.h"
#include "driver/output/output.h"

#include <inttypes.h>
#include <string.h>

enum { USUAL_GLOBALS_LIMIT = 4096 };

void print_heading(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    uint64_t limit = fixed_heap_limit(lab);
    bool follows_file =
        !lab->options->course && is_students(allocator) && !allocator->unusable.kind;
    fprintf(out, "%s: %s rules%s, %u-bit, %u-byte alignment, heap limit %s\n",
            coloured(out, COLOUR_STRONG, printable(allocator->name)), lab->rules.course.name,
            follows_file ? " (by its interface)" : "", allocator->recipe.bits, allocator->alignment,
            limit ? human_bytes(limit) : "fitted to each trace");
    if (allocator->width_note)
        fprintf(out, "Width: %s.\n", allocator->width_note);
}

/* Scripts search all of stdout for "perfidx:" and its like, so a name must not be able to hold one.
 */
static const char *team_field(const struct allocator *allocator, size_t index) {
    char *text = printable(allocator->facts.team[index]);
    for (char *at = text; (at = strpbrk(at, ":={"));)
        *at = ' ';
    return text;
}

void print_team(FILE *out, const struct allocator *allocator) {
    if (!allocator->facts.has_team)
        return;
    fprintf(out, "Team Name:%s\nMember 1 :%s:%s\n", team_field(allocator, 0),
            team_field(allocator, 1), team_field(allocator, 2));
    if (*team_field(allocator, 3))
        fprintf(out, "Member 2 :%s:%s\n", team_field(allocator, 3), team_field(allocator, 4));
}

const char *failure_text(const struct trace *trace, const struct finding *fault) {
    if (fault->kind == FAULT_BUILD)
        return fault->message;
    if (!fault->trace_line)
        return printable(format("%s: %s", trace->name, fault->message));
    return printable(format("%s line %u (%s): %s", trace->name, fault->trace_line, fault->request,
                            fault->message));
}

static void print_failure(FILE *out, const struct lab *lab, size_t index,
                          const struct finding *fault) {
    const struct trace *trace = &lab->suite.traces[index];
    enum look look = lab->rules.course.look;
    const char *label = look == LOOK_CLASSIC ? format("%zu", index) : printable(trace->path);
    fprintf(out, "%s [%s%s, line %u]: %s\n",
            coloured(out, COLOUR_BAD, look == LOOK_CS107 ? "ALLOCATOR FAILURE" : "ERROR"),
            look == LOOK_CS107 ? "" : "trace ", label, fault->trace_line, fault->message);
    if (fault->request)
        fprintf(out, "  during %s line %u: %s\n", printable(trace->name), fault->trace_line,
                fault->request);
    else
        fprintf(out, "  during %s\n", printable(trace->name));
}

void print_failures(FILE *out, const struct lab *lab, const struct allocator *allocator) {
    if (allocator->unusable.kind) {
        fprintf(out, "%s: %s\n", coloured(out, COLOUR_BAD, "ERROR"),
                allocator->unusable.kind == FAULT_BUILD
                    ? format("%s does not compile", printable(allocator->name))
                    : allocator->unusable.message);
        return;
    }
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct result *result = &allocator->results[i];
        if (result->valid)
            continue;
        print_failure(out, lab, i, &result->fault);
        if (allocator->recipe.source && result->fault.kind != FAULT_TIMEOUT)
            fprintf(out, "  to find the cause: %s\n",
                    debug_command(lab, allocator, &lab->suite.traces[i]));
    }
}

static void print_quoted_output(const struct allocator *allocator, const struct trace *trace,
                                const char *output) {
    fprintf(stderr, "%s printed this during %s:\n", printable(allocator->name),
            printable(trace->name));
    char *rest = format("%s", output);
    for (char *line; (line = next_line(&rest));)
        fprintf(stderr, "  | %s\n", line);
}

/* On stderr, and only for the first trace that passes and the first that fails. Nothing that a
 * submission prints is shown where a script may be reading both streams for a score. */
void print_allocator_output(const struct lab *lab, const struct allocator *allocator) {
    bool shown[2] = {false, false};
    if (lab->options->grader_lines || lab->options->autolab || lab->is_confined || lab->log)
        return;
    fflush(stdout);
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct result *result = &allocator->results[i];
        if (result->output && !shown[result->valid])
            print_quoted_output(allocator, &lab->suite.traces[i], result->output);
        shown[result->valid] |= result->output != NULL;
    }
}

const char *about_thresholds(const struct lab *lab) {
    if (!lab->is_bundled || lab->options->util_range.given)
        return NULL;
    return format(
        "the %s thresholds were set for that course's own traces, so on the bundled suite "
        "the index is not the one that the course would give",
        lab->rules.course.name);
}

/* The most that any trace was charged. */
static uint64_t side_bytes_of(const struct lab *lab, const struct allocator *allocator) {
    uint64_t most = 0;
    for (size_t i = 0; i < lab->suite.count; i++)
        most = allocator->results[i].side_bytes > most ? allocator->results[i].side_bytes : most;
    return most;
}

uint64_t globals_limit_of(const struct lab *lab) {
    return lab->rules.course.globals_limit ? lab->rules.course.globals_limit : USUAL_GLOBALS_LIMIT;
}

struct strings remarks_on(const struct lab *lab, const struct allocator *allocator) {
    struct strings remarks = {0};
    const struct symbols *symbols = &allocator->build.symbols;
    if (outside_memory_call(symbols))
        add_string(&remarks, format("calls libc's %s", outside_memory_call(symbols)));
    if (side_bytes_of(lab, allocator))
        add_string(&remarks, format("keeps %s outside the heap; all but %s of that counts as heap",
                                    human_bytes(side_bytes_of(lab, allocator) + SIDE_ALLOWANCE),
                                    human_bytes(SIDE_ALLOWANCE)));
    if (symbols->global_bytes > globals_limit_of(lab))
        add_string(&remarks,
                   format("has %" PRIu64 " bytes of globals, over the limit of %" PRIu64
                          " (the largest is %s)%s",
                          symbols->global_bytes, globals_limit_of(lab),
                          largest_global(symbols).name,
                          allocator->score.deduction > 0
                              ? format(", which costs %g point%s", allocator->score.deduction,
                                       allocator->score.deduction == 1 ? "" : "s")
                              : ""));
    for (size_t i = 0; i < lab->suite.count; i++) {
        const struct trace *trace = &lab->suite.traces[i];
        if (allocator->results[i].past_break_line) {
            add_string(&remarks, format("writes past the break, by %s line %u; to see where: %s",
                                        trace->name, allocator->results[i].past_break_line,
                                        debug_command(lab, allocator, trace)));
            break;
        }
    }
    return remarks;
}
