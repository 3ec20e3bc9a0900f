#include "driver/base/message.h"
#include "driver/output/output.h"

#include <inttypes.h>
#include <string.h>

enum { USUAL_GLOBALS_LIMIT = 4096 };

void print_heading(FILE *out, const struct trial *trial) {
    uint64_t limit = trial->rules.heap_limit;
    bool follows_file = !trial->settings->changes.course && is_students(&trial->allocator) &&
                        !trial->allocator.unusable.kind;
    fprintf(out, "%s: %s rules%s, %u-bit, %u-byte alignment, heap limit %s\n",
            coloured(out, COLOUR_STRONG, printable(trial->allocator.name)),
            trial->rules.course.name, follows_file ? " (by its interface)" : "",
            trial->allocator.recipe.bits, trial->rules.alignment,
            limit ? human_bytes(limit) : "fitted to each trace");
    if (trial->width_note)
        fprintf(out, "Width: %s.\n", trial->width_note);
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

static void print_failure(FILE *out, const struct trial *trial, size_t index) {
    const struct trace *trace = &trial->suite.traces[index];
    const struct finding *fault = &trial->results[index].fault;
    print_for_trace(out, trial->rules.course.look->failure, trial, index);
    fprintf(out, "%s\n", fault->message);
    if (fault->request)
        fprintf(out, "  during %s line %u: %s\n", printable(trace->name), fault->trace_line,
                fault->request);
    else
        fprintf(out, "  during %s\n", printable(trace->name));
}

void print_failures(FILE *out, const struct trial *trial) {
    if (trial->allocator.unusable.kind) {
        fprintf(out, "%s: %s\n", coloured(out, COLOUR_BAD, "ERROR"),
                trial->allocator.unusable.kind == FAULT_BUILD
                    ? format("%s does not compile", printable(trial->allocator.name))
                    : trial->allocator.unusable.message);
        return;
    }
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct result *result = &trial->results[i];
        if (result->valid)
            continue;
        print_failure(out, trial, i);
        if (trial->allocator.recipe.source && result->fault.kind != FAULT_TIMEOUT)
            fprintf(out, "  to find the cause: %s\n",
                    debug_command(trial, &trial->suite.traces[i]));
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

/* On stderr, and only for the first trace that passes and the first that fails. */
void print_allocator_output(const struct trial *trial) {
    bool shown[2] = {false, false};
    fflush(stdout);
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct result *result = &trial->results[i];
        if (result->output && !shown[result->valid])
            print_quoted_output(&trial->allocator, &trial->suite.traces[i], result->output);
        shown[result->valid] |= result->output != NULL;
    }
}

const char *about_thresholds(const struct trial *trial) {
    if (!trial->suite.is_bundled || trial->settings->changes.util_range.given)
        return NULL;
    return format(
        "the %s thresholds were set for that course's own traces, so on the bundled suite "
        "the index is not the one that the course would give",
        trial->rules.course.name);
}

/* The most that any trace was charged. */
static uint64_t side_bytes_of(const struct trial *trial) {
    uint64_t most = 0;
    for (size_t i = 0; i < trial->suite.count; i++)
        most = trial->results[i].side_bytes > most ? trial->results[i].side_bytes : most;
    return most;
}

uint64_t globals_limit_of(const struct trial *trial) {
    return trial->rules.course.globals_limit ? trial->rules.course.globals_limit
                                             : USUAL_GLOBALS_LIMIT;
}

struct strings remarks_on(const struct trial *trial) {
    struct strings remarks = {0};
    const struct symbols *symbols = &trial->allocator.build.symbols;
    if (outside_memory_call(symbols))
        add_string(&remarks, format("calls libc's %s", outside_memory_call(symbols)));
    if (side_bytes_of(trial))
        add_string(&remarks, format("keeps %s outside the heap; all but %s of that counts as heap",
                                    human_bytes(side_bytes_of(trial) + SIDE_ALLOWANCE),
                                    human_bytes(SIDE_ALLOWANCE)));
    if (symbols->global_bytes > globals_limit_of(trial))
        add_string(&remarks, format("has %" PRIu64 " bytes of globals, over the limit of %" PRIu64
                                    " (the largest is %s)%s",
                                    symbols->global_bytes, globals_limit_of(trial),
                                    largest_global(symbols).name,
                                    trial->score.deduction > 0
                                        ? format(", which costs %g point%s", trial->score.deduction,
                                                 trial->score.deduction == 1 ? "" : "s")
                                        : ""));
    for (size_t i = 0; i < trial->suite.count; i++) {
        const struct trace *trace = &trial->suite.traces[i];
        if (trial->results[i].past_break_line) {
            add_string(&remarks,
                       format("writes past the break, by %s line %u; to see where: %s", trace->name,
                              trial->results[i].past_break_line, debug_command(trial, trace)));
            break;
        }
    }
    return remarks;
}
