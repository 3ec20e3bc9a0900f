#include "driver/base/process.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PASSED_FD = 3, LIFELINE_FD = 5, FIRST_SPARE_FD = 10 };

static volatile sig_atomic_t child_group, pending_signal;
static const char *volatile scratch;

/* ---- Interrupts ---- */

static void die_of(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

/* Removing a folder is not safe in a handler, so that is left to obey_interrupt. */
static void on_interrupt(int number) {
    if (child_group)
        kill(-child_group, SIGKILL);
    pending_signal = number;
    if (!scratch && !child_group)
        die_of(number);
}

void catch_interrupts(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN); /* a closed pipe is reported like any other failed write */
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, waitpid would have nothing to say */
    atexit(scratch_close);
}

const char *scratch_open(const char *parent) {
    char *path = format("%s/scratch-XXXXXX", parent);
    scratch = path;
    if (!mkdtemp(path))
        fatal("cannot write in %s: %s", parent, strerror(errno));
    return path;
}

void scratch_close(void) {
    if (scratch)
        remove_tree(scratch);
    scratch = NULL;
    if (pending_signal) {
        clear_progress();
        die_of(pending_signal);
    }
}

static void obey_interrupt(void) {
    if (pending_signal)
        scratch_close();
}

/* ---- Starting ---- */

static void limit(int resource, uint64_t most) {
    struct rlimit now;
    if (getrlimit(resource, &now) == 0 && most < now.rlim_cur)
        setrlimit(resource, &(struct rlimit){most, most});
}

/* The lifeline keeps the pipe open until the child ends, even if it closes its stdout. */
static void arrange_descriptors(const struct command *command, int output) {
    int passed[2] = {-1, -1};
    output = fcntl(output, F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
    for (int i = 0; i < 2 && command->pass_fds; i++)
        passed[i] = fcntl(command->pass_fds[i], F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(output, LIFELINE_FD);
    for (int i = 0; i < 2 && command->pass_fds; i++)
        dup2(passed[i], FIRST_PASSED_FD + i);
}

_Noreturn static void become(const struct command *command, int output) {
    setpgid(0, 0);
    platform_die_with_parent(SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    arrange_descriptors(command, output);
    if (scratch)
        setenv("TMPDIR", scratch, 1);
    limit(RLIMIT_CORE, 0);
    if (command->memory_limit)
        limit(RLIMIT_AS, command->memory_limit);
    if (command->file_limit)
        limit(RLIMIT_FSIZE, command->file_limit);
    if (!command->folder || chdir(command->folder) == 0)
        execvp(command->argv.items[0], (char *const *)command->argv.items);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command->argv.items[0], strerror(errno));
    _exit(CANNOT_EXECUTE);
}

struct process process_start(const struct command *command) {
    obey_interrupt();
    int ends[2];
    pid_t pid = -1;
    if (pipe(ends) == 0) {
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        pid = fork();
    }
    if (pid < 0)
        fatal("cannot start %s: %s", command->argv.items[0], strerror(errno));
    if (pid == 0)
        become(command, ends[1]);
    setpgid(pid, pid); /* here as well, since either side may get there first */
    child_group = pid;
    close(ends[1]);
    return (struct process){.pid = pid, .output = ends[0]};
}

/* ---- Waiting ---- */

void process_signal(const struct process *process, int signal) {
    kill(-process->pid, signal);
}

enum pipe_state { PIPE_QUIET, PIPE_SPOKE, PIPE_CLOSED };

static enum pipe_state relay(int fd, int milliseconds, output_fn *on_output, void *context) {
    char bytes[1 << 16];
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds) <= 0)
        return PIPE_QUIET;
    ssize_t length = read(fd, bytes, sizeof bytes);
    if (length <= 0)
        return PIPE_CLOSED;
    on_output(context, bytes, (size_t)length);
    return PIPE_SPOKE;
}

bool process_wait(struct process *process, int milliseconds, output_fn *on_output, void *context) {
    enum pipe_state state = relay(process->output, milliseconds, on_output, context);
    if (pending_signal)
        process_signal(process, SIGKILL);
    if (waitpid(process->pid, &process->status, pending_signal ? 0 : WNOHANG) != process->pid) {
        if (state == PIPE_CLOSED) /* it is on its way out */
            nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
        return true;
    }
    process_signal(process, SIGKILL); /* whatever it left running */
    child_group = 0;
    obey_interrupt();
    while (relay(process->output, 0, on_output, context) == PIPE_SPOKE)
        continue;
    close(process->output);
    return false;
}

struct capture {
    FILE *stream;
    size_t room;
};

static void keep_output(void *context, const char *bytes, size_t length) {
    struct capture *capture = context;
    capture->room -=
        fwrite(bytes, 1, length < capture->room ? length : capture->room, capture->stream);
}

struct captured process_capture(const struct command *command, double seconds, size_t most) {
    struct text text;
    struct capture capture = {text_open(&text), most};
    struct captured result = {0};
    double deadline = seconds_now() + seconds;
    struct process process = process_start(command);
    while (process_wait(&process, 100, keep_output, &capture)) {
        if (seconds > 0 && seconds_now() > deadline) {
            result.timed_out = true;
            process_signal(&process, SIGKILL);
        }
    }
    result.ok = WIFEXITED(process.status) && WEXITSTATUS(process.status) == 0;
    result.missing = WIFEXITED(process.status) && WEXITSTATUS(process.status) == CANNOT_EXECUTE;
    result.output = text_close(&text);
    return result;
}
