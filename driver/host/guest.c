#include "driver/host/guest.h"

#include "driver/base/message.h"
#include "platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128, NOT_FOUND_STATUS = 127 };

static volatile sig_atomic_t guest_pid;

struct guest guest_open(const struct strings *argv) {
    if (argv->count == 0)
        fatal("name the program after --, as in: -- ls -l");
    struct guest guest = {
        .board = MAP_FAILED, .board_fd = platform_memory_file(), .name = argv->items[0]};
    if (guest.board_fd >= 0 && ftruncate(guest.board_fd, sizeof *guest.board) == 0)
        guest.board =
            mmap(NULL, sizeof *guest.board, PROT_READ | PROT_WRITE, MAP_SHARED, guest.board_fd, 0);
    if (guest.board == MAP_FAILED)
        fatal("cannot make shared memory: %s", strerror(errno));
    guest.board->driver_pid = getpid();
    return guest;
}

static const char *descriptor_path(int fd) {
    char path[64];
    platform_descriptor_path(fd, path, sizeof path);
    return format("%s", path);
}

/* LD_PRELOAD is split at spaces and colons, and has no way to quote them. */
static const char *preload_list(const char *library) {
    if (strpbrk(library, " :$"))
        library = descriptor_path(open(library, O_RDONLY | O_CLOEXEC));
    const char *others = getenv("LD_PRELOAD");
    return others && *others ? format("%s:%s", library, others) : library;
}

/* What comes from the terminal has reached the guest as well; what comes from kill has not. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code == SI_USER && guest_pid)
        kill(guest_pid, number);
    else if (!guest_pid)
        _exit(SIGNAL_STATUS + number);
}

static void outlive_guest(void) {
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
}

void guest_start(struct guest *guest, const struct strings *argv, const char *library) {
    const char *preload = preload_list(library), *board_path = descriptor_path(guest->board_fd);
    int report[2]; /* closes at a good exec, and carries errno after a bad one */
    fflush(NULL);
    if (pipe(report) != 0 || fcntl(report[1], F_SETFD, FD_CLOEXEC) != 0 ||
        (guest->pid = fork()) < 0)
        fatal("cannot start %s: %s", guest->name, strerror(errno));
    if (guest->pid == 0) {
        close(report[0]);
        signal(SIGPIPE, SIG_DFL);
        signal(SIGXFSZ, SIG_DFL);
        guest->board->command_pid = getpid();
        setenv("LD_PRELOAD", preload, 1);
        setenv(BOARD_VARIABLE, board_path, 1);
        execvp(guest->name, (char *const *)argv->items);
        _exit(write(report[1], &errno, sizeof errno) < 0 ? EXIT_BAD_INPUT : NOT_FOUND_STATUS);
    }
    guest_pid = guest->pid;
    outlive_guest();
    close(report[1]);
    int error;
    if (read(report[0], &error, sizeof error) == sizeof error)
        fatal("cannot run %s: %s", guest->name, strerror(error));
    close(report[0]);
}

bool guest_has_ended(struct guest *guest, bool wait) {
    int status;
    if (waitpid(guest->pid, &status, wait ? 0 : WNOHANG) != guest->pid)
        return false;
    guest_pid = 0;
    guest->exit_status =
        WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
        fprintf(stderr, "mdriver: %s ended by a signal: %s\n", printable(guest->name),
                strsignal(WTERMSIG(status)));
    return true;
}

size_t guest_process_count(const struct guest *guest) {
    uint64_t count = guest->board->process_count;
    return count < MAX_PROCESSES ? (size_t)count : MAX_PROCESSES;
}

const char *process_name(const struct process_entry *entry) {
    return printable(format("%.*s", NAME_SIZE, entry->name));
}

void expect_library_taken(const struct guest *guest) {
    if (guest_process_count(guest) == 0)
        fatal(
            "%s did not load our library, so its calls of malloc cannot be seen: it is statically "
            "linked, set-user-id, or built for another libc or width",
            guest->name);
}
