/* The calls that only Linux has. */
#define _GNU_SOURCE
#include "platform/platform.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

void *platform_reserve(void *hint, size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *mapping = mmap(hint, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

void *platform_reserve_unshared(size_t bytes) {
    void *memory = platform_reserve(NULL, bytes);
    if (memory)
        madvise(memory, bytes, MADV_WIPEONFORK);
    return memory;
}

void platform_map_pages(void *start, size_t bytes) {
    enum { POPULATE_WRITE = 23 }; /* from madvise(2); newer than some libcs */
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - into_page, bytes + into_page, POPULATE_WRITE);
}

int platform_memory_file(void) {
    return memfd_create("mdriver", MFD_CLOEXEC);
}

void platform_descriptor_path(int fd, char *path, size_t size) {
    snprintf(path, size, "/proc/%ld/fd/%d", (long)getpid(), fd);
}

bool platform_program_path(char *path, size_t size) {
    ssize_t length = readlink("/proc/self/exe", path, size - 1);
    path[length < 0 ? 0 : length] = '\0';
    return length > 0;
}

const char *platform_program_name(void) {
    return program_invocation_short_name;
}

unsigned platform_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

void (*platform_next_function(const char *name))(void) {
    void *address = dlsym(RTLD_NEXT, name);
    void (*function)(void);
    memcpy(&function, &address, sizeof function);
    return function;
}

void platform_die_with_parent(int signal) {
    prctl(PR_SET_PDEATHSIG, (long)signal);
}

void platform_keep_libc_warm(void) {
#ifdef M_TRIM_THRESHOLD /* musl has no such settings */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_MAX, 0);
#endif
}

/* ---- What differs between processors ---- */

#if defined(__x86_64__)
static const uint32_t AUDIT_ARCHITECTURE = 0xc000003e;
void platform_signal_frame(const void *context, void **pc, void **frame) {
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    *pc = (void *)registers->gregs[REG_RIP];
    *frame = (void *)registers->gregs[REG_RBP];
}
#elif defined(__i386__)
static const uint32_t AUDIT_ARCHITECTURE = 0x40000003;
void platform_signal_frame(const void *context, void **pc, void **frame) {
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    *pc = (void *)registers->gregs[REG_EIP];
    *frame = (void *)registers->gregs[REG_EBP];
}
#elif defined(__aarch64__)
static const uint32_t AUDIT_ARCHITECTURE = 0xc00000b7;
void platform_signal_frame(const void *context, void **pc, void **frame) {
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    *pc = (void *)registers->pc;
    *frame = (void *)registers->regs[29];
}
#else
#error "mdriver runs on x86-64, i386 and aarch64"
#endif

/* ---- Confinement, as in seccomp(2) ----
 * The few definitions are spelled out because the kernel's headers are not part of every libc. */

struct filter_step {
    uint16_t code;
    uint8_t skip_if_true, skip_if_false;
    uint32_t operand;
};

enum { LOAD_WORD = 0x20, JUMP_IF_EQUAL = 0x15, RETURN = 0x06, MODE_FILTER = 2 };
enum { CALL_NUMBER_OFFSET = 0, ARCHITECTURE_OFFSET = 4, FIRST_ARGUMENT_OFFSET = 16 };
static const uint32_t ALLOW = 0x7fff0000, KILL_PROCESS = 0x80000000, FAIL_WITH = 0x00050000;

static const uint32_t ALLOWED_CALLS[] = {
    SYS_read,
    SYS_write,
    SYS_writev,
    SYS_close,
    SYS_dup3,
    SYS_brk,
    SYS_munmap,
    SYS_mremap,
    SYS_mprotect,
    SYS_madvise,
    SYS_exit,
    SYS_exit_group,
    SYS_getpid,
    SYS_gettid,
    SYS_getrandom,
    SYS_futex,
    SYS_sched_yield,
    SYS_rt_sigaction,
    SYS_nanosleep,
    SYS_rt_sigprocmask,
    SYS_sigaltstack,
    SYS_rt_sigreturn,
    SYS_restart_syscall,
    SYS_getrusage,
    SYS_times,
#ifdef __i386__
    SYS_mmap2,
    SYS_sigreturn,
    SYS_clock_gettime64,
    SYS_clock_nanosleep_time64,
#else
    SYS_mmap,
#endif
    SYS_clock_gettime,
    SYS_clock_nanosleep,
    SYS_gettimeofday,
#ifdef SYS_dup2
    SYS_dup2,
#endif
};

/* libc makes these on its own, in printf and qsort, and copes when they fail. */
static const uint32_t REFUSED_CALLS[] = {
    SYS_ioctl,   SYS_statx,     SYS_fstat, SYS_sysinfo,
#ifdef __i386__
    SYS_fstat64, SYS_fstatat64,
#else
    SYS_newfstatat,
#endif
};

static struct filter_step *add_rules(struct filter_step *step, const uint32_t *calls, size_t count,
                                     uint32_t verdict) {
    for (size_t i = 0; i < count; i++) {
        *step++ = (struct filter_step){JUMP_IF_EQUAL, 0, 1, calls[i]};
        *step++ = (struct filter_step){RETURN, 0, 0, verdict};
    }
    return step;
}

bool platform_confine(void) {
    enum {
        ALLOWED = sizeof ALLOWED_CALLS / sizeof *ALLOWED_CALLS,
        REFUSED = sizeof REFUSED_CALLS / sizeof *REFUSED_CALLS,
        PREAMBLE = 10,
    };
    struct filter_step steps[PREAMBLE + 2 * (ALLOWED + REFUSED) + 1] = {
        {LOAD_WORD, 0, 0, ARCHITECTURE_OFFSET},
        {JUMP_IF_EQUAL, 1, 0, AUDIT_ARCHITECTURE},
        {RETURN, 0, 0, KILL_PROCESS},
        {LOAD_WORD, 0, 0, CALL_NUMBER_OFFSET},
        /* A process may signal itself, as abort does, and no other. */
        {JUMP_IF_EQUAL, 1, 0, SYS_tgkill},
        {JUMP_IF_EQUAL, 0, 4, SYS_tkill},
        {LOAD_WORD, 0, 0, FIRST_ARGUMENT_OFFSET},
        {JUMP_IF_EQUAL, 0, 1, (uint32_t)getpid()},
        {RETURN, 0, 0, ALLOW},
        {RETURN, 0, 0, KILL_PROCESS},
    };
    struct filter_step *step = add_rules(steps + PREAMBLE, ALLOWED_CALLS, ALLOWED, ALLOW);
    step = add_rules(step, REFUSED_CALLS, REFUSED, FAIL_WITH | EPERM);
    *step = (struct filter_step){RETURN, 0, 0, KILL_PROCESS};
    struct {
        unsigned short length;
        struct filter_step *steps;
    } program = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)MODE_FILTER, &program) == 0;
}
