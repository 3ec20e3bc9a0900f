#include "driver/base/process.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PASSED_FD = 3, LIFELINE_FD = 5, FIRST_SPARE_FD = 10, MAX_DOOMED = 8 };

static const rlim_t USUAL_STACK = 8 << 20;
static const double SLEEP_SHARE = 0.1;
static const double SHORTEST_LOOK = 0.01, LONGEST_LOOK = 0.2; /* in a longer one, we were stopped */

static double all_seconds_asleep;
static volatile sig_atomic_t child_group, pending_signal;
static const char *volatile scratch;
static const char *volatile doomed[MAX_DOOMED];

/* ---- Interrupts ---- */

static void swap_doomed(const char *old, const char *new) {
    for (size_t i = 0; i < MAX_DOOMED; i++) {
        if (doomed[i] == old) {
            doomed[i] = new;
            return;
        }
    }
}

void remove_at_exit(const char *path) {
    swap_doomed(NULL, path);
}

void keep_at_exit(const char *path) {
    swap_doomed(path, NULL);
}

static void remove_doomed(void) {
    for (size_t i = 0; i < MAX_DOOMED; i++)
        if (doomed[i])
            unlink(doomed[i]);
}

static void die_of(int number) {
    remove_doomed();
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
    signal(SIGXFSZ, SIG_IGN); /* and so is a file that passes its ulimit */
    atexit(remove_doomed);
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

uint64_t memory_ulimit(void) {
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
}

bool has_usual_stack(void) {
    struct rlimit stack;
    return getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur >= USUAL_STACK;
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
    signal(SIGXFSZ, SIG_DFL);
    arrange_descriptors(command, output);
    if (scratch)
        setenv("TMPDIR", scratch, 1);
    for (size_t i = 0; i < command->variables.count; i++)
        putenv((char *)command->variables.items[i]);
    limit(RLIMIT_CORE, 0);
    if (command->memory_limit)
        limit(RLIMIT_AS, command->memory_limit);
    if (command->file_limit)
        limit(RLIMIT_FSIZE, command->file_limit);
    if (command->cpu_limit)
        limit(RLIMIT_CPU, command->cpu_limit);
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
    return (struct process){.pid = pid, .output = ends[0], .last_look = seconds_now()};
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

static void update_cost(struct process *process) {
    double now = seconds_now(), passed = now - process->last_look;
    clockid_t clock;
    struct timespec cpu;
    if (passed < SHORTEST_LOOK || clock_getcpuclockid(process->pid, &clock) != 0 ||
        clock_gettime(clock, &cpu) != 0)
        return;
    double slept = platform_is_asleep(process->pid) ? fmin(passed, LONGEST_LOOK) : 0;
    process->last_look = now;
    process->seconds_asleep += slept;
    all_seconds_asleep += slept;
    process->seconds =
        (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9 + SLEEP_SHARE * process->seconds_asleep;
}

double children_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6 +
           SLEEP_SHARE * all_seconds_asleep;
}

bool process_wait(struct process *process, int milliseconds, output_fn *on_output, void *context) {
    enum pipe_state state = relay(process->output, milliseconds, on_output, context);
    update_cost(process);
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

static uint64_t largest_child_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
}

/* A compiler sleeps while the programs that it has started work, however busy the machine is. So
 * only what they have used can be held against its input. */
struct captured process_capture(const struct command *command, size_t most) {
    struct text text;
    struct capture capture = {text_open(&text), most};
    double start = children_seconds(), limit = (double)command->cpu_limit;
    uint64_t bytes_before = largest_child_bytes();
    struct process process = process_start(command);
    while (process_wait(&process, 100, keep_output, &capture))
        if (limit > 0 && process.seconds > limit)
            fatal("%s has not finished in %.0f seconds: the machine is overloaded, or it waits for "
                  "input",
                  command->argv.items[0], process.seconds_asleep);
    all_seconds_asleep -= process.seconds_asleep;
    uint64_t bytes = largest_child_bytes();
    int code = WIFEXITED(process.status) ? WEXITSTATUS(process.status) : -1;
    bool is_spent =
        (limit > 0 && children_seconds() - start > limit - 1) ||
        (command->memory_limit && bytes > bytes_before && bytes > command->memory_limit / 4);
    return (struct captured){code == 0, code == CANNOT_EXECUTE, code != 0 && is_spent,
                             text_close(&text)};
}
