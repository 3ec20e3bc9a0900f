#include "driver/run/launch.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/process.h"
#include "platform/platform.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 25, KEPT_BYTES = 1500, KEPT_LINES = 8, MAX_LOG = 256 << 20 };
static const double LAST_WORDS = 0.5; /* for a hung runner to say where it is */
static const double MOST_PATIENCE = 3600, LONG_RUN = 1;
static const uint64_t CONFINED_HEADROOM = 512 << 20;

/* Thousands of giant blocks are live at once, and each page that is filled costs memory. */
static const struct payload_checks GIANT_CHECKS = {256, 128};

struct task plain_task(const struct trace *trace, unsigned alignment, uint64_t heap_limit) {
    return (struct task){.op_count = trace->op_count,
                         .slot_count = trace->slot_count,
                         .peak_payload = trace->peak_payload,
                         .peak_op = trace->peak_op,
                         .alignment = alignment,
                         .heap_limit = heap_limit,
                         .passes = 1,
                         .walk_after = UINT64_MAX,
                         .cleanup_count = trace->cleanup_count,
                         .prints_from = NO_OP,
                         .payload_checks =
                             trace->is_giant ? GIANT_CHECKS : (struct payload_checks){0},
                         .stop_before = UINT64_MAX};
}

/* ---- The two files ---- */

static size_t job_size_of(const struct task *task) {
    return sizeof(struct job) + task->slot_count * sizeof(struct live_block) + appendix_size(task);
}

static void write_ops(const struct launch *launch, FILE *out) {
    const struct trace *trace = launch->trace;
    op_t end = make_op(OP_END, 0, 0);
    fwrite(trace->ops, sizeof end, trace->op_count, out);
    fwrite(&end, sizeof end, 1, out);
    fwrite(trace->ops + trace->op_count, sizeof end, trace->cleanup_count, out);
    fwrite(&end, sizeof end, 1, out);
    for (uint32_t i = 0; launch->task.payload_checks.fills_with_id && i < trace->op_count; i++)
        fputc((int)(trace->origins[i].id & 0xff), out);
}

static void write_job(const struct task *task, FILE *out) {
    fwrite(task, sizeof *task, 1, out);
    fseeko(out, (off_t)job_size_of(task) - 1, SEEK_SET);
    fputc(0, out);
}

void save_launch(const struct launch *launch, const char *ops_path, const char *job_path) {
    FILE *ops = create_file(ops_path), *job = create_file(job_path);
    write_ops(launch, ops);
    write_job(&launch->task, job);
    close_file(ops, ops_path);
    close_file(job, job_path);
}

static FILE *memory_file(void) {
    FILE *file = fdopen(platform_memory_file(), "w");
    if (!file)
        fatal("cannot make shared memory: %s", strerror(errno));
    return file;
}

/* ---- What the allocator prints ---- */

static const char LOG_HEADING[] = "This log has what the allocator printed under mdriver.\n";

static bool is_our_log(FILE *file) {
    return opens_with_mark(file, LOG_HEADING);
}

FILE *open_log(const char *path) {
    expect_replaceable(path, "a log", is_our_log);
    FILE *log = draft_open(path);
    fputs(LOG_HEADING, log);
    return log;
}

struct tail {
    char bytes[KEPT_BYTES + 1];
    size_t length;
    uint64_t total;
    FILE *log;
};

static void keep_tail(void *context, const char *bytes, size_t length) {
    struct tail *tail = context;
    if (tail->log && ftello(tail->log) < MAX_LOG)
        fwrite(bytes, 1, length, tail->log);
    tail->total += length;
    size_t fresh = length < KEPT_BYTES ? length : KEPT_BYTES;
    size_t old = tail->length < KEPT_BYTES - fresh ? tail->length : KEPT_BYTES - fresh;
    memmove(tail->bytes, tail->bytes + tail->length - old, old);
    memcpy(tail->bytes + old, bytes + length - fresh, fresh);
    tail->length = old + fresh;
}

static const char *tail_text(struct tail *tail) {
    if (tail->total == 0)
        return NULL;
    size_t start = tail->length;
    for (int lines = 0; start > 0; start--) {
        char *byte = &tail->bytes[start - 1];
        if (*byte == '\n' && start < tail->length && ++lines == KEPT_LINES)
            break;
        if (*byte == '\0')
            *byte = '?';
    }
    tail->bytes[tail->length] = '\0';
    uint64_t skipped = tail->total - (tail->length - start);
    return format(
        "%s%s",
        skipped ? format("[%s before this; --log FILE keeps it all]\n", human_bytes(skipped)) : "",
        printable_lines(tail->bytes + start));
}

/* ---- Supervising ---- */

struct ending {
    int status;
    enum fault_kind cause; /* why we ended it, if we did */
};

/* Shadow memory takes three times the heap. */
static uint64_t memory_allowance(const struct launch *launch) {
    return launch->task.heap_limit * (launch->task.watch ? 5 : 2) *
               (launch->interface->is_standalone ? 3 : 1) +
           2 * launch->trace->peak_at_16 + 64 * launch->task.op_count + CONFINED_HEADROOM;
}

static struct command runner_command(const struct launch *launch, const int *fds) {
    struct command command = {.pass_fds = fds, .variables = launch->variables};
    const char *wrapper = getenv("MDRIVER_WRAPPER");
    add_words(&command.argv, wrapper ? wrapper : "");
    add_string(&command.argv, launch->program);
    command.memory_limit = launch->task.confined ? memory_allowance(launch) : 0;
    return command;
}

static struct ending supervise(const struct launch *launch, const struct job *job, const int *fds,
                               struct tail *tail) {
    struct command command = runner_command(launch, fds);
    struct process process = process_start(&command);
    struct ending ending = {0, FAULT_NONE};
    uint64_t beat = job->progress.beat;
    double start = children_seconds(), last_beat = 0;
    while (process_wait(&process, TICK_MS, keep_tail, tail)) {
        double patience =
            fmax(launch->patience, fmin(MOST_PATIENCE, (double)job->progress.patience_ns / 1e9));
        if (beat != job->progress.beat && !ending.cause)
            last_beat = process.seconds;
        beat = job->progress.beat;
        if (process.seconds > LONG_RUN && job->progress.op < launch->task.op_count)
            show_progress("%s: %s", launch->trace->name,
                          job->progress.phase < PHASE_TIMING
                              ? format("request %s of %s", with_commas(job->progress.op),
                                       with_commas(launch->task.op_count))
                              : "timing");
        double idle = process.seconds - last_beat;
        if (!ending.cause && idle > patience) {
            ending.cause = FAULT_HANG;
            process_signal(&process, SIGALRM);
        } else if (launch->deadline > 0 && start + process.seconds > launch->deadline) {
            ending.cause = ending.cause ? ending.cause : FAULT_TIMEOUT;
            process_signal(&process, SIGKILL);
        } else if (idle > patience + LAST_WORDS) {
            process_signal(&process, SIGKILL);
        }
    }
    ending.status = process.status;
    free(command.argv.items);
    return ending;
}

/* ---- The verdict ---- */

static void at_most(uint64_t *value, uint64_t most) {
    *value = *value < most ? *value : most;
}

static void make_safe(struct run *run) {
    struct outcome *outcome = &run->outcome;
    struct evidence *evidence = &outcome->evidence;
    if (run->progress.op >= run->task.op_count)
        run->progress.op = NO_OP;
    if (outcome->fault.kind > FAULT_HANG)
        outcome->fault.kind = FAULT_CRASH;
    at_most(&outcome->dump_count, run->task.dumps_heap ? MAX_DUMP_WORDS : 0);
    at_most(&outcome->past_break_op, run->task.op_count);
    at_most(&outcome->event_count, run->task.event_room);
    at_most(&outcome->slip_count, MAX_SLIPS);
    for (struct slip *slip = outcome->slips; slip < outcome->slips + MAX_SLIPS; slip++) {
        at_most(&slip->fault.kind, FAULT_ASSERTION);
        slip->fault.text[TEXT_SIZE - 1] = '\0';
    }
    at_most(&evidence->reads.count, MAX_WORDS);
    at_most(&evidence->nearby.count, MAX_WORDS);
    at_most(&evidence->cycle.count, MAX_WORDS);
    at_most(&evidence->stale.count, MAX_WORDS);
    outcome->fault.text[TEXT_SIZE - 1] = outcome->trouble[TEXT_SIZE - 1] = '\0';
    for (size_t i = 0; i < sizeof outcome->facts.team / sizeof *outcome->facts.team; i++)
        outcome->facts.team[i][sizeof *outcome->facts.team - 1] = '\0';
}

static void judge(struct run *run, struct ending ending) {
    struct fault *fault = &run->outcome.fault;
    bool signalled = WIFSIGNALED(ending.status);
    if (fault->kind || (run->progress.phase == PHASE_DONE && ending.status == 0))
        return;
    fault->detail = (uint64_t)(signalled ? WTERMSIG(ending.status) : WEXITSTATUS(ending.status));
    if (ending.cause)
        fault->kind = ending.cause;
    else if (signalled)
        fault->kind = WTERMSIG(ending.status) == SIGSYS ? FAULT_FORBIDDEN : FAULT_CRASH;
    else
        fault->kind = FAULT_EXIT;
}

/* No fault in an allocator raises these. */
static bool comes_from_outside(int signal) {
    return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP ||
           signal == SIGQUIT || signal == SIGXCPU || signal == SIGXFSZ || signal == SIGUSR1 ||
           signal == SIGUSR2 || signal == SIGPIPE;
}

static void expect_working_machine(const struct launch *launch, const struct run *run,
                                   struct ending ending) {
    int signal = WIFSIGNALED(ending.status) && !ending.cause ? WTERMSIG(ending.status) : 0;
    if (run->outcome.trouble[0] && run->progress.phase != PHASE_DONE)
        fatal("%s", run->outcome.trouble);
    if (run->progress.phase == PHASE_START && run_fault(run) == FAULT_EXIT &&
        run->outcome.fault.detail == CANNOT_EXECUTE && run->output)
        fatal("cannot start %s: %.*s",
              launch->variables.count ? strchr(launch->variables.items[0], '=') + 1
                                      : launch->program,
              (int)strcspn(run->output, "\n"), run->output);
    if (run_fault(run) && comes_from_outside(signal))
        fatal("the runner was ended from outside (%s), by a user, a ulimit or a lack of memory; "
              "that is no fault of the allocator",
              strsignal(signal));
    if (run_fault(run) && run->outcome.sbrk_refused && launch->due_heap_limit &&
        run->outcome.refused_increment <= launch->due_heap_limit - run->outcome.heap_size)
        fatal("%s needs more heap than the %s that ulimit leaves room for, and the rules allow %s; "
              "raise the ulimit",
              launch->trace->name, human_bytes(launch->task.heap_limit),
              human_bytes(launch->due_heap_limit));
    if (run_fault(run) == FAULT_CRASH && launch->task.confined &&
        (memory_ulimit() < memory_allowance(launch) || !has_usual_stack()))
        fatal("the runner crashed under a ulimit that may be the cause; allow it %s of memory and "
              "8 MiB of stack",
              human_bytes(memory_allowance(launch)));
}

static bool awaits_restart(const struct launch *launch, const struct job *job,
                           struct ending ending) {
    return launch->task.restart_period && job->progress.phase == PHASE_RESTART && !ending.cause &&
           WIFSIGNALED(ending.status) && WTERMSIG(ending.status) == SIGKILL;
}

static struct run launch_once(const struct launch *launch) {
    FILE *ops = memory_file(), *job = memory_file();
    write_ops(launch, ops);
    write_job(&launch->task, job);
    struct run run = {.interface = launch->interface,
                      .task = launch->task,
                      .job_size = job_size_of(&launch->task),
                      .job = MAP_FAILED};
    if (fflush(ops) == 0 && fflush(job) == 0)
        run.job = mmap(NULL, run.job_size, PROT_READ, MAP_SHARED, fileno(job), 0);
    if (run.job == MAP_FAILED)
        fatal("cannot share %s with the allocator: %s", launch->trace->name, strerror(errno));

    struct tail tail = {.log = launch->log};
    struct ending ending;
    do
        ending = supervise(launch, run.job, (int[]){fileno(ops), fileno(job)}, &tail);
    while (awaits_restart(launch, run.job, ending));
    fclose(ops);
    fclose(job);

    run.progress = run.job->progress;
    run.outcome = run.job->outcome;
    run.output = tail_text(&tail);
    make_safe(&run);
    judge(&run, ending);
    expect_working_machine(launch, &run, ending);
    return run;
}

/* What was printed just before a failure matters most, so if that was dropped it is fetched. */
struct run launch(const struct launch *launch) {
    struct launch plan = *launch;
    plan.task.prints_from = plan.log ? 0 : plan.task.prints_from;
    struct run run = launch_once(&plan);
    if (!run_fault(&run) || !run.outcome.dropped_prints || run.progress.phase >= PHASE_TIMING ||
        run_fault(&run) == FAULT_HANG || plan.task.confined)
        return run;
    plan.task.prints_from = run.progress.op - (run.progress.op > 0);
    struct run loud = launch_once(&plan);
    run.output = loud.output;
    run_close(&loud);
    return run;
}

void run_close(struct run *run) {
    munmap(run->job, run->job_size);
    run->job = NULL;
}
