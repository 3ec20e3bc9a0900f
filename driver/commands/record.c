/* mdriver record -o FILE -- COMMAND...: a real program's requests as a trace. */
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/commands/verb.h"
#include "driver/host/guest.h"
#include "driver/trace/ledger.h"
#include "driver/trace/write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 4096, NAP_NS = 200000, LISTED_PROCESSES = 10 };

struct recording {
    struct trace_writer writer;
    struct ledger ledger;
    uint64_t most_ops;
    bool follows_exec; /* so it must go on listening once it has its ops */
};

static void write_request(void *context, struct request request) {
    struct recording *recording = context;
    if (recording->writer.op_count < recording->most_ops)
        writer_add(&recording->writer, request);
}

static void start_over(struct recording *recording) {
    if (recording->writer.body)
        writer_close(&recording->writer, NULL);
    map_free(&recording->ledger.ids);
    recording->writer = writer_open(RECORDED);
    recording->ledger = (struct ledger){.emit = write_request, .context = recording};
}

/* Returns how many events it took. */
static uint64_t drain(struct board *board, struct recording *recording) {
    uint64_t first = board->read, waiting = board->written - first;
    if (waiting > RING_SIZE)
        fatal("the program has overwritten the recording");
    uint64_t end = first + (waiting < BATCH ? waiting : BATCH);
    for (uint64_t at = first; at != end; at++) {
        struct call event = board->ring[at % RING_SIZE];
        if (!event.old_address && !event.new_address)
            start_over(recording);
        else if (recording->writer.op_count < recording->most_ops)
            ledger_enter(&recording->ledger, event.old_address, event.new_address, event.size, 0);
    }
    board->read = end;
    if (recording->writer.op_count == recording->most_ops && !recording->follows_exec)
        board->closed = true;
    return end - first;
}

static void listen_to(struct guest *guest, struct recording *recording) {
    for (bool ended = false; !ended;) {
        if (drain(guest->board, recording) == BATCH)
            continue;
        ended = guest_has_ended(guest, false);
        if (!ended)
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    guest->board->closed = true;
    while (drain(guest->board, recording) > 0)
        continue;
}

static void choose_process(struct board *board, const char *choice) {
    if (choice && *choice && !choice[strspn(choice, "0123456789")])
        board->chosen_number = strtoull(choice, NULL, 10);
    else if (choice)
        snprintf(board->chosen_name, sizeof board->chosen_name, "%s", base_name(choice));
}

/* The busiest, since a shell script may start thousands. */
static void list_other_processes(const struct guest *guest) {
    const struct board *board = guest->board;
    bool listed[MAX_PROCESSES] = {false};
    for (int shown = 0; shown < LISTED_PROCESSES; shown++) {
        const struct process_entry *busiest = NULL;
        for (size_t i = 0; i < guest_process_count(guest); i++)
            if (!listed[i] && i + 1 != board->recorded_number &&
                board->processes[i].requests > (busiest ? busiest->requests : 0))
                busiest = &board->processes[i];
        if (!busiest)
            return;
        size_t index = (size_t)(busiest - board->processes);
        listed[index] = true;
        fprintf(stderr, "%s  %4zu  %s, %s\n",
                shown ? "" : "mdriver: --process NAME or --process N records one of the others:\n",
                index + 1, process_name(busiest), counted(busiest->requests, "request"));
    }
}

/* Finds out before the program runs, which may read any file that its command names. */
static void expect_writable(const char *path, const struct strings *argv) {
    if (!path)
        fatal("record needs -o FILE");
    protect_input("/dev/stdin");
    for (size_t i = 0; i < argv->count; i++)
        protect_input(argv->items[i]);
    expect_trace_replaceable(path, RECORDED);
}

static int command_record(const struct options *options) {
    const struct strings *argv = options->program.count ? &options->program : &options->words;
    if (options->program.count && options->words.count)
        fatal("'%s' stands before the --; the whole command goes after it",
              options->words.items[0]);
    expect_writable(options->output, argv);
    struct guest guest = guest_open(argv);
    struct recording recording = {.most_ops = options->ops ? options->ops : MAX_OPS,
                                  .follows_exec = !options->process};
    start_over(&recording);
    choose_process(guest.board, options->process);
    guest_start(&guest, argv, home_path("build/recorder.so"));
    listen_to(&guest, &recording);

    expect_library_taken(&guest);
    uint64_t number = guest.board->recorded_number, op_count = recording.writer.op_count;
    if (op_count == 0) {
        list_other_processes(&guest);
        fprintf(stderr, "mdriver: %s %s, so no trace was written\n",
                number - 1 < MAX_PROCESSES
                    ? process_name(&guest.board->processes[number - 1])
                    : printable(options->process ? options->process : guest.name),
                number ? "made no requests" : "was not among the dynamically linked processes");
        return number && guest.exit_status ? guest.exit_status : EXIT_BAD_INPUT;
    }
    expect_trace_replaceable(options->output,
                             RECORDED); /* the program may have made it meanwhile */
    FILE *out = draft_open(options->output);
    writer_close(&recording.writer, out);
    draft_publish(out);
    fprintf(stderr, "mdriver: recorded %s%s of %s (process %" PRIu64 " of %" PRIu64 ") in %s\n",
            op_count == recording.most_ops ? "the first " : "", counted(op_count, "request"),
            number - 1 < MAX_PROCESSES ? process_name(&guest.board->processes[number - 1])
                                       : printable(guest.name),
            number, (uint64_t)guest.board->process_count, printable(options->output));
    list_other_processes(&guest);
    return guest.exit_status;
}

const struct verb RECORD_VERB = {"record",
                                 command_record,
                                 "-o FILE -- COMMAND...",
                                 "record a real program's requests",
                                 "-o ls.rep -- ls -l",
                                 "o ops process",
                                 .runs_program = true};
