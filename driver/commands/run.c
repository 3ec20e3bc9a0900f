/* mdriver run ALLOCATOR -- COMMAND...: a real program on a lab allocator. */
#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/commands/setup.h"
#include "driver/host/guest.h"
#include "driver/output/output.h"

#include <inttypes.h>

enum { LISTED_PROCESSES = 20, PROGRAM_ALIGNMENT = 16 };

static struct build build_library(const struct options *options,
                                  const struct allocator *allocator) {
    if (!allocator->recipe.source)
        fatal("%s needs no mdriver to run a program; name a reference or a C file",
              allocator->name);
    struct recipe recipe = allocator->recipe;
    recipe.flavour = FLAVOUR_PRELOAD;
    recipe.alignment = PROGRAM_ALIGNMENT;
    recipe.flags = options->settings.cflags;
    struct build build = build_allocator(&recipe);
    clear_progress();
    fputs(build.log, stderr);
    if (build.refusal)
        fatal("%s", build.refusal);
    return build;
}

static uint64_t heap_limit(const struct options *options) {
    uint64_t room = memory_ulimit() / 3;
    uint64_t given = options->settings.changes.heap_limit;
    return given || room > UINT32_MAX ? given : room;
}

static void print_usage(const struct guest *guest, const struct allocator *allocator) {
    size_t busy = 0;
    for (size_t i = 0; i < guest_process_count(guest); i++) {
        const struct process_entry *entry = &guest->board->processes[i];
        if ((entry->requests == 0 && i > 0) || ++busy > LISTED_PROCESSES)
            continue;
        fprintf(stderr,
                "mdriver: %s on %s: %s%s, peak payload %" PRIu64 " bytes, heap size %" PRIu64
                " bytes, utilization %s\n",
                process_name(entry), printable(allocator->name),
                counted(entry->requests, "request"),
                entry->refusals ? format(" (%s refused)", with_commas(entry->refusals)) : "",
                entry->peak_payload, entry->heap_size,
                percent((double)entry->peak_payload / (double)entry->heap_size, 1));
    }
    if (busy > LISTED_PROCESSES)
        fprintf(stderr, "mdriver: and %zu more processes\n", busy - LISTED_PROCESSES);
}

static int command_run(const struct options *options) {
    keep_stdout_for_data();
    struct guest guest = guest_open(&options->program);
    struct strings rest = {0};
    struct lab lab = choose_allocators(options, &rest);
    lab.trials->settings = &options->settings;
    if (rest.count > 0 ||
        !same(lab.trials[0].allocator.word, lab.trials[lab.count - 1].allocator.word))
        fatal("run takes one allocator, then --, then the command");
    struct build build = build_library(options, &lab.trials->allocator);
    if (!build.program)
        return EXIT_ALLOCATOR_FAILED;
    guest.board->heap_limit =
        build.symbols.array.size ? build.symbols.array.size : heap_limit(options);
    guest_start(&guest, &options->program, build.program);
    guest_has_ended(&guest, true);
    expect_library_taken(&guest);
    print_usage(&guest, &lab.trials->allocator);
    if (guest.exit_status > 128 && is_students(&lab.trials->allocator))
        fprintf(stderr,
                "mdriver: real programs are 64-bit, so this shows whether the file is at fault: %s "
                "--bits=64\n",
                debug_command(lab.trials, NULL));
    return guest.exit_status;
}

const struct verb RUN_VERB = {"run",
                              command_run,
                              "ALLOCATOR -- COMMAND...",
                              "run a real program on an allocator",
                              "segregated -- ls -l",
                              "heap-limit cflags functions",
                              .runs_program = true};
