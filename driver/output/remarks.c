#include "driver/base/message.h"
#include "driver/output/output.h"

#include <string.h>

static bool takes_config(const struct trial *trial) {
    return trial->handout && trial->handout->config_path && !trial->settings->changes.course;
}

static const char *taken_from_config(const struct trial *trial) {
    const struct handout *handout = trial->handout;
    const struct rule_changes *changes = &trial->settings->changes;
    struct strings taken = {0};
    if (trial->suite.folder && handout->config_path)
        add_string(&taken, counted(trial->suite.count, "trace"));
    if (takes_config(trial) && handout->alignment && !changes->alignment)
        add_string(&taken, "alignment");
    if (takes_config(trial) && handout->heap_limit && !changes->heap_limit)
        add_string(&taken, "heap limit");
    if (takes_config(trial) && handout->has_formula)
        add_string(&taken, "thresholds");
    return taken.count ? format("From %s: %s. ", handout->config_path, joined(&taken, ", ")) : "";
}

static const char *taken_from_makefile(const struct trial *trial) {
    const struct handout *handout = trial->allocator.recipe.handout;
    struct strings taken = {0};
    if (!handout || !handout->makefile_path)
        return "";
    if (!trial->settings->bits && trial->allocator.recipe.bits == handout->bits)
        add_string(&taken, format("%u bits", handout->bits));
    add_string(&taken, handout->optimization);
    for (size_t i = 0; i < handout->flags.count; i++)
        if (!starts_with(handout->flags.items[i], "-I"))
            add_string(&taken, handout->flags.items[i]);
    return format("From %s: %s.", handout->makefile_path, joined(&taken, ", "));
}

static void print_fitting(FILE *out, const struct trial *trial) {
    struct room room = room_of(&trial->allocator);
    const char *traces = counted(trial->suite.fitted_count, "trace");
    if (room.heap_size)
        fprintf(out, "Its heap has only %s, so %s got fewer and smaller blocks, to fit it.\n",
                human_bytes(room.heap_size), traces);
    else if (room.largest_request)
        fprintf(out,
                "Its assignment asks for at most %s at a time, so %s got smaller blocks, to fit "
                "that.\n",
                human_bytes(room.largest_request), traces);
}

void print_heading(FILE *out, const struct trial *trial) {
    const struct allocator *allocator = &trial->allocator;
    uint64_t limit = trial->rules.heap_limit;
    bool follows_file =
        !trial->settings->changes.course && is_students(allocator) && !allocator->unusable.kind;
    fprintf(out, "%s: %s rules%s, %u-bit, %u-byte alignment, heap limit %s\n",
            coloured(out, COLOUR_STRONG, printable(allocator->name)), trial->rules.course.name,
            takes_config(trial) && trial->handout->course ? " (by its config.h)"
            : follows_file                                ? " (by its interface)"
                                                          : "",
            allocator->recipe.bits, trial->rules.alignment,
            limit ? human_bytes(limit) : "fitted to each trace");
    const char *taken = trimmed(
        format("%s%s", trial->handout ? taken_from_config(trial) : "", taken_from_makefile(trial)));
    if (*taken && is_students(allocator))
        fprintf(out, "%s\n", printable(taken));
    if (allocator->build.siblings.count)
        fprintf(out, "Compiled with %s.\n", printable(joined(&allocator->build.siblings, ", ")));
    if (trial->suite.fitted_count && is_students(allocator))
        print_fitting(out, trial);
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
                trial->allocator.unusable.kind == FAULT_BUILD && !trial->allocator.build.refusal
                    ? format("%s does not compile", printable(trial->allocator.name))
                    : trial->allocator.unusable.message);
        if (trial->allocator.build.lacks_header)
            fputs("  There is no mm.h beside it, so a stand-in was used. If it needs more, put the "
                  "course's mm.h beside it.\n",
                  out);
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
    if (takes_config(trial) && !trial->handout->has_formula &&
        same(trial->rules.course.name, COURSES->name) && !trial->suite.is_bundled)
        return "this course's formula cannot be known from its folder, so the index is the "
               "textbook's";
    if (!trial->suite.is_bundled || trial->allocator.facts.is_standalone ||
        trial->allocator.unusable.kind || trial->settings->changes.util_range.given)
        return NULL;
    return format(
        "the %s thresholds were set for that course's own traces, so on the bundled suite "
        "the index is not the one that the course would give",
        trial->rules.course.name);
}
