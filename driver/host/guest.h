/* A user's program, run with one of our libraries preloaded. It keeps our terminal, input and
 * output, and gets the signals that are meant for it. */
#ifndef DRIVER_HOST_GUEST_H
#define DRIVER_HOST_GUEST_H

#include "driver/base/text.h"
#include "preload/board.h"

#include <sys/types.h>

struct guest {
    struct board *board;
    int board_fd;
    const char *name;
    pid_t pid;
    int exit_status; /* as a shell would give it */
};

/* Makes the board, for the caller to fill in before the start. */
struct guest guest_open(const struct strings *argv);
void guest_start(struct guest *guest, const struct strings *argv, const char *library);
bool guest_has_ended(struct guest *guest, bool wait);

size_t guest_process_count(const struct guest *guest);
const char *process_name(const struct process_entry *entry);

/* Stops the program, with the likely reasons, if no process took the library. */
void expect_library_taken(const struct guest *guest);

#endif
