/* The calls that only Linux has. */
#define _GNU_SOURCE
#include "platform/platform.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { WIPE_ON_FORK = 18, POPULATE_WRITE = 23, CLOSE_ON_EXEC = 1 }; /* newer than some libcs */
#ifndef SYS_memfd_create
#define SYS_memfd_create (sizeof(long) == 8 ? 319 : 356) /* only x86's headers are that old */
#endif

void *platform_reserve(void *hint, size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *mapping = mmap(hint, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

void *platform_reserve_unshared(size_t bytes) {
    void *memory = platform_reserve(NULL, bytes);
    if (memory)
        madvise(memory, bytes, WIPE_ON_FORK);
    return memory;
}

void platform_map_pages(void *start, size_t bytes) {
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - into_page, bytes + into_page, POPULATE_WRITE);
}

/* A page that is not resident may be in swap, so those are dropped and not skipped. */
static void zero_pages(char *start, size_t count, size_t page, const unsigned char *resident) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && (resident[end] & 1) == (resident[first] & 1))
            end++;
        size_t bytes = (end - first) * page;
        if (resident[first] & 1 || madvise(start + first * page, bytes, MADV_DONTNEED) != 0)
            memset(start + first * page, 0, bytes);
    }
}

enum { PAGES_AT_ONCE = 4096, FEW_BYTES = 128 << 10 };

static size_t look_at_pages(char *start, size_t pages, unsigned char resident[PAGES_AT_ONCE]) {
    size_t count = pages < PAGES_AT_ONCE ? pages : PAGES_AT_ONCE;
    memset(resident, 0, count);
    mincore(start, count * (size_t)sysconf(_SC_PAGESIZE), resident);
    return count;
}

void platform_zero(void *start, size_t bytes) {
    unsigned char resident[PAGES_AT_ONCE];
    size_t page = bytes <= FEW_BYTES ? 1 : (size_t)sysconf(_SC_PAGESIZE);
    size_t head = bytes <= FEW_BYTES ? bytes : -(uintptr_t)start % page;
    char *at = (char *)memset(start, 0, head) + head, *end = (char *)start + bytes;
    for (size_t count; (size_t)(end - at) >= page; at += count * page) {
        count = look_at_pages(at, (size_t)(end - at) / page, resident);
        zero_pages(at, count, page, resident);
    }
    memset(at, 0, (size_t)(end - at));
}

size_t platform_resident(void *start, size_t bytes) {
    unsigned char resident[PAGES_AT_ONCE];
    size_t page = (size_t)sysconf(_SC_PAGESIZE), touched = 0;
    char *at = (char *)start - (uintptr_t)start % page, *end = (char *)start + bytes;
    for (size_t count; at < end; at += count * page) {
        count = look_at_pages(at, ((size_t)(end - at) + page - 1) / page, resident);
        for (size_t i = 0; i < count; i++)
            touched += resident[i] & 1;
    }
    return touched * page;
}

/* This file is exact, where those that count resident pages as they come are not. */
size_t platform_private_bytes(void) {
    char text[2048] = "";
    int fd = open("/proc/self/smaps_rollup", O_RDONLY | O_CLOEXEC);
    const char *line = read(fd, text, sizeof text - 1) > 0 ? strstr(text, "\nAnonymous:") : NULL;
    close(fd);
    return line ? 1024 * (size_t)strtoul(line + strlen("\nAnonymous:"), NULL, 10) : 0;
}

static void (*function_in(void *library, const char *name))(void) {
    void *address = dlsym(library, name);
    void (*function)(void);
    memcpy(&function, &address, sizeof function);
    return function;
}

void (*platform_library_function(const char *library, const char *name))(void) {
    void *handle = dlopen(library ? library : "libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    return handle ? function_in(handle, name) : NULL;
}

size_t platform_usable_size(void *block) {
    return malloc_usable_size(block);
}

/* proc(5): "PID (NAME) STATE ...", where the name may hold anything. */
bool platform_is_asleep(pid_t pid) {
    char path[32], line[64] = "";
    snprintf(path, sizeof path, "/proc/%ld/stat", (long)pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *name_end = read(fd, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(fd);
    return name_end && strncmp(name_end, ") S", 3) == 0;
}

int platform_memory_file(void) {
    return (int)syscall(SYS_memfd_create, "mdriver", CLOSE_ON_EXEC);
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
    return function_in(RTLD_NEXT, name);
}

void platform_die_with_parent(int signal) {
    prctl(PR_SET_PDEATHSIG, (long)signal);
}

void platform_keep_libc_warm(void) {
#ifdef M_TRIM_THRESHOLD /* musl has no such settings */
    /* A preloaded allocator may have a mallopt of its own. */
    int (*set)(int, int) = (int (*)(int, int))platform_library_function(NULL, "mallopt");
    (set ? set : mallopt)(M_TRIM_THRESHOLD, INT_MAX);
    (set ? set : mallopt)(M_MMAP_MAX, 0);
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

enum { LOAD_WORD = 0x20, JUMP_IF_EQUAL = 0x15, JUMP_IF_ANY = 0x45, RETURN = 0x06, MODE_FILTER = 2 };
enum { CALL_NUMBER_OFFSET = 0, ARCHITECTURE_OFFSET = 4, FIRST_ARGUMENT_OFFSET = 16 };
static const uint32_t ALLOW = 0x7fff0000, KILL_PROCESS = 0x80000000, REFUSE = 0x00050000 | EPERM;

/* clang-format off */
static const uint32_t ALLOWED_CALLS[] = {
    SYS_read, SYS_write, SYS_writev, SYS_close, SYS_dup3,
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore,
    SYS_exit, SYS_exit_group, SYS_getpid, SYS_gettid, SYS_futex, SYS_sched_yield,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_sigaltstack, SYS_rt_sigreturn, SYS_restart_syscall,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_gettimeofday, SYS_getrusage, SYS_times,
#if defined(__i386__)
    SYS_mmap2, SYS_dup2, SYS_time, SYS_sigreturn,
    355, 403, 407, /* getrandom, clock_gettime64 and clock_nanosleep_time64, which old headers lack */
#elif defined(__x86_64__)
    SYS_mmap, SYS_dup2, SYS_time, 318, /* getrandom */
#else
    SYS_mmap, SYS_getrandom,
#endif
};

/* libc makes these on its own, in printf, perror, qsort and sysconf, and copes when they fail. */
static const uint32_t REFUSED_CALLS[] = {
    SYS_ioctl, SYS_fstat, SYS_sysinfo, SYS_dup, SYS_fcntl, SYS_lseek, SYS_fsync, SYS_prlimit64,
    SYS_sched_getaffinity,
#if defined(__i386__)
    SYS_fstat64, SYS_fstatat64, SYS_stat64, SYS_fcntl64, SYS__llseek, SYS_ugetrlimit, 383, /* statx */
#elif defined(__x86_64__)
    SYS_newfstatat, SYS_stat, SYS_getrlimit, 332, /* statx */
#else
    SYS_newfstatat, SYS_statx,
#endif
};
/* clang-format on */

static struct filter_step *add_rules(struct filter_step *step, const uint32_t *calls, size_t count,
                                     uint32_t verdict) {
    for (size_t i = 0; i < count; i++) {
        *step++ = (struct filter_step){JUMP_IF_EQUAL, 0, 1, calls[i]};
        *step++ = (struct filter_step){RETURN, 0, 0, verdict};
    }
    return step;
}

/* A call whose verdict depends on a test of one argument. */
static struct filter_step *add_test(struct filter_step *step, uint32_t call, uint32_t argument,
                                    struct filter_step test, uint32_t verdict) {
    *step++ = (struct filter_step){JUMP_IF_EQUAL, 0, 4, call};
    *step++ = (struct filter_step){LOAD_WORD, 0, 0, FIRST_ARGUMENT_OFFSET + 8 * argument};
    *step++ = test;
    *step++ = (struct filter_step){RETURN, 0, 0, verdict};
    *step++ = (struct filter_step){RETURN, 0, 0, KILL_PROCESS};
    return step;
}

bool platform_confine(void) {
    enum {
        ALLOWED = sizeof ALLOWED_CALLS / sizeof *ALLOWED_CALLS,
        REFUSED = sizeof REFUSED_CALLS / sizeof *REFUSED_CALLS,
        PREAMBLE = 4,
        TESTS = 4 * 5,
    };
    struct filter_step steps[PREAMBLE + 2 * (ALLOWED + REFUSED) + TESTS + 1] = {
        {LOAD_WORD, 0, 0, ARCHITECTURE_OFFSET},
        {JUMP_IF_EQUAL, 1, 0, AUDIT_ARCHITECTURE},
        {RETURN, 0, 0, KILL_PROCESS},
        {LOAD_WORD, 0, 0, CALL_NUMBER_OFFSET},
    };
    struct filter_step *step = add_rules(steps + PREAMBLE, ALLOWED_CALLS, ALLOWED, ALLOW);
    step = add_rules(step, REFUSED_CALLS, REFUSED, REFUSE);
    /* A process may signal itself, as abort does, and no other. */
    struct filter_step is_self = {JUMP_IF_EQUAL, 0, 1, (uint32_t)getpid()};
    step = add_test(step, SYS_tgkill, 0, is_self, ALLOW);
    step = add_test(step, SYS_tkill, 0, is_self, ALLOW);
    /* libc looks for files to read in ctime and backtrace, and does without them. */
    struct filter_step only_reads = {JUMP_IF_ANY, 1, 0, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC};
    step = add_test(step, SYS_openat, 2, only_reads, REFUSE);
#ifdef SYS_open
    step = add_test(step, SYS_open, 1, only_reads, REFUSE);
#endif
    *step++ = (struct filter_step){RETURN, 0, 0, KILL_PROCESS};
    struct {
        unsigned short length;
        struct filter_step *steps;
    } program = {(unsigned short)(step - steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)MODE_FILTER, &program) == 0;
}
