/* mdriver show [ALLOCATOR...] TRACE: the heap after each request. */
#include "driver/show/show.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/commands/setup.h"
#include "driver/debug/debug.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

enum { USUAL_STEPS = 40, MOST_STILL_STEPS = 200, MOST_STEPS = 1000000 };
enum form { AS_TEXT, AS_JSON, AS_STILL, AS_PAGE };

struct excerpt {
    uint32_t first, end; /* ops */
};

static enum form form_of(const struct options *options) {
    if (!options->output)
        return options->json ? AS_JSON : AS_TEXT;
    if (options->json ||
        !(ends_with(options->output, ".svg") || ends_with(options->output, ".html")))
        fatal("show takes either --json, or -o with a name that ends in .html or .svg");
    return ends_with(options->output, ".svg") ? AS_STILL : AS_PAGE;
}

static struct excerpt excerpt_of(const struct options *options, const struct trace *trace) {
    struct excerpt excerpt = {0, trace->op_count};
    while (excerpt.first < excerpt.end && trace->origins[excerpt.first].line < options->from)
        excerpt.first++;
    while (options->to && excerpt.first < excerpt.end &&
           trace->origins[excerpt.end - 1].line > options->to)
        excerpt.end--;
    if (excerpt.first == excerpt.end)
        fatal("there is no request on those lines; %s has them from line %u to line %u",
              printable(trace->name), trace->origins[0].line,
              trace->origins[trace->op_count - 1].line);
    return excerpt;
}

static struct mishap mishap_of(struct debugger *debugger, const struct trace *trace) {
    const struct result *result = debugger->trial->results;
    struct failure failure = {watched_launch(debugger, trace)};
    if (result->valid || !attempt(&failure))
        return (struct mishap){0};
    struct cause cause = find_cause(debugger, &failure);
    uint64_t offset = failure.run.outcome.fault.address - failure.run.outcome.heap_start;
    return (struct mishap){with_place(&cause.finding), cause.op,
                           cause.breach.deed ? cause.breach.word_offset : offset};
}

/* Without --to, a long trace gives its first requests, or those just before the heap broke. */
static struct excerpt shortened(struct excerpt excerpt, const struct options *options,
                                const struct mishap *mishap) {
    if (mishap->message && !options->from && !options->to && mishap->op != NO_OP &&
        mishap->op >= USUAL_STEPS)
        excerpt.first = (uint32_t)mishap->op + 1 - USUAL_STEPS;
    if (!options->to && excerpt.end - excerpt.first > USUAL_STEPS)
        excerpt.end = excerpt.first + USUAL_STEPS;
    return excerpt;
}

static bool is_shown_heap(FILE *file) {
    return opens_with_mark(file, SHOW_MARK);
}

static void write_form(const struct options *options, const struct lab *lab,
                       struct replay *replays) {
    enum form form = form_of(options);
    if (form == AS_TEXT) {
        print_steps(stdout, replays, lab->count);
    } else if (form == AS_JSON) {
        for (size_t i = 0; i < lab->count; i++) {
            lab->trials[i].steps = steps_as_json(&replays[i]);
            if (replays[i].shortfall)
                note("%s: %s", printable(lab->trials[i].allocator.name), replays[i].shortfall);
        }
        print_json(stdout, lab);
    } else {
        FILE *draft = draft_open(options->output);
        (form == AS_STILL ? print_still : print_page)(draft, replays, lab->count);
        draft_publish(draft);
        printf("Wrote %s\n", printable(options->output));
    }
}

static struct replay *open_replays(const struct options *options, const struct lab *lab,
                                   struct excerpt excerpt) {
    enum form form = form_of(options);
    const struct trace *trace = lab->suite.traces;
    struct replay *replays = allocate(lab->count, sizeof *replays);
    for (size_t i = 0; i < lab->count; i++) {
        show_progress("watching %s", lab->trials[i].allocator.name);
        replays[i].debugger = debugger_open(&lab->trials[i]);
        replays[i].mishap = mishap_of(&replays[i].debugger, trace);
    }
    if (form == AS_TEXT || form == AS_STILL)
        excerpt = shortened(excerpt, options, &replays->mishap);
    uint32_t most = form == AS_STILL ? MOST_STILL_STEPS : MOST_STEPS;
    if (excerpt.end - excerpt.first > most)
        fatal("that is more than %s; choose fewer with --from and --to", counted(most, "request"));
    for (size_t i = 0; i < lab->count; i++) {
        replays[i].first_op = excerpt.first;
        replays[i].end_op = excerpt.end;
        replay_open(&replays[i], trace);
    }
    clear_progress();
    return replays;
}

static int command_show(const struct options *options) {
    enum form form = form_of(options);
    struct lab lab = open_lab(options, settings_from(options, UNTIMED));
    if (lab.suite.count != 1)
        fatal("show needs one trace, as in: mdriver show lesson-coalesce");
    const struct trace *trace = lab.suite.traces;
    if (trace->peak_at_16 > MOST_WATCHED_HEAP)
        fatal("%s needs more than %s of heap, which is too much to watch", printable(trace->name),
              human_bytes(MOST_WATCHED_HEAP));
    struct excerpt asked = excerpt_of(options, trace);
    if (options->output)
        expect_replaceable(options->output, "an output of show", is_shown_heap);
    int status = evaluate_all(&lab);
    print_build_logs(&lab, false);
    for (size_t i = 0; i < lab.count; i++) {
        if (lab.trials[i].allocator.unusable.kind) {
            print_failures(stderr, &lab.trials[i]);
            return status;
        }
    }
    struct replay *replays = open_replays(options, &lab, asked);
    write_form(options, &lab, replays);
    for (size_t i = 0; i < lab.count && form != AS_JSON; i++)
        if (!is_at_mishap(&replays[i]))
            print_failures(stdout, &lab.trials[i]);
    if (replays->first_op > asked.first || replays->end_op < asked.end)
        printf("\nThat was lines %u to %u of %u. Choose others with --from LINE and --to LINE,\nor "
               "see them all with -o heap.html.\n",
               trace->origins[replays->first_op].line, trace->origins[replays->end_op - 1].line,
               trace->origins[trace->op_count - 1].line);
    return status;
}

const struct verb SHOW_VERB = {"show",
                               command_show,
                               "[ALLOCATOR...] TRACE",
                               "draw the heap after each request",
                               "implicit implicit-best lesson-fit -o fit.html",
                               TRACE_OPTIONS "o json from to"};
