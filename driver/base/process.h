/* Child processes, and leaving nothing behind: Ctrl-C ends the child and removes the scratch
 * folder. There is one of each at a time. */
#ifndef DRIVER_BASE_PROCESS_H
#define DRIVER_BASE_PROCESS_H

#include "driver/base/text.h"

#include <sys/types.h>

enum { CANNOT_EXECUTE = 127 };

struct command {
    struct strings argv;
    const char *folder;    /* to run in, if not the current one */
    const int *pass_fds;   /* if set, two descriptors that become 3 and 4 */
    uint64_t memory_limit; /* 0 for none */
    uint64_t file_limit;
};

struct process {
    pid_t pid;
    int output; /* its stdout and stderr together; its stdin is empty */
    int status; /* as from waitpid, once it has ended */
};

typedef void output_fn(void *context, const char *bytes, size_t length);

void catch_interrupts(void);

struct process process_start(const struct command *command);

/* Waits up to `milliseconds`, passing on what the process prints. Returns whether it still runs. */
bool process_wait(struct process *process, int milliseconds, output_fn *on_output, void *context);

/* Signals the process and its descendants. */
void process_signal(const struct process *process, int signal);

struct captured {
    bool ok, missing, timed_out;
    char *output;
};

/* Runs a tool to its end, or for `seconds` if that is not 0, and keeps up to `most` bytes. */
struct captured process_capture(const struct command *command, double seconds, size_t most);

/* A new, empty folder inside `parent`, which lasts until scratch_close or the end of the program.
 * Tools that run meanwhile keep their temporary files there. */
const char *scratch_open(const char *parent);
void scratch_close(void);

#endif
