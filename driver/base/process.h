/* Child processes, and leaving nothing behind: Ctrl-C ends the child and removes the scratch
 * folder. There is one of each at a time. */
#ifndef DRIVER_BASE_PROCESS_H
#define DRIVER_BASE_PROCESS_H

#include "driver/base/text.h"

#include <sys/types.h>

enum { CANNOT_EXECUTE = 127 };

struct command {
    struct strings argv;
    struct strings variables; /* NAME=VALUE, to add to its environment */
    const char *folder;       /* to run in, if not the current one */
    const int *pass_fds;      /* if set, two descriptors that become 3 and 4 */
    uint64_t memory_limit;    /* 0 for none */
    uint64_t file_limit;
    uint64_t cpu_limit; /* in seconds, for each process that it starts */
};

struct process {
    pid_t pid;
    int output; /* its stdout and stderr together; its stdin is empty */
    int status; /* as from waitpid, once it has ended */

    /* What it has cost so far: its CPU time, and a tenth of the time that it has chosen to sleep.
     * Waiting for a core and being stopped are free, so no limit depends on the machine's load. */
    double seconds;
    double seconds_asleep, last_look;
};

typedef void output_fn(void *context, const char *bytes, size_t length);

void catch_interrupts(void);

struct process process_start(const struct command *command);

/* Waits up to `milliseconds`, passing on what the process prints. Returns whether it still runs. */
bool process_wait(struct process *process, int milliseconds, output_fn *on_output, void *context);

/* Signals the process and its descendants. */
void process_signal(const struct process *process, int signal);

struct captured {
    bool ok, missing;
    bool met_limit; /* of time, or nearly that of memory */
    char *output;
};

/* Runs a tool to its end, and keeps up to `most` bytes. */
struct captured process_capture(const struct command *command, size_t most);

/* The CPU seconds of all children that have ended, and their sleep as above. */
double children_seconds(void);

/* The bytes of address space that `ulimit` leaves to a child, and whether it has the usual stack.
 */
uint64_t memory_ulimit(void);
bool has_usual_stack(void);

/* A new, empty folder inside `parent`, which lasts until scratch_close or the end of the program.
 * Tools that run meanwhile keep their temporary files there. */
const char *scratch_open(const char *parent);
void scratch_close(void);

/* A file that must not outlast the program, until it is known to be gone. */
void remove_at_exit(const char *path);
void keep_at_exit(const char *path);

#endif
