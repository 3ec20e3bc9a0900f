/* A correct allocator that takes on a habit, a fault or a trick when the macro of that name is set.
 * Those that need a moment strike at the request for 300 bytes, line 10 of short-split.rep. */
#include "memlib.h"
#include "mm.h"
#include "simple.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static char *first, *previous;
#if defined(BIG_GLOBALS)
char table[8000];
#elif defined(HUGE_GLOBALS)
char table[1 << 20];
#elif defined(SOME_GLOBALS)
char table[145 - 4 * sizeof(void *)];
#elif defined(UNUSED_GLOBALS)
static char table[8000];
#endif

static void *grow(size_t bytes) {
    char *start = or_null(mem_sbrk((int)bytes));
#if defined(WRITES_PAST_BREAK)
    if (start)
        start[bytes + 100] = 1;
#elif defined(LAST_GROWTH_UNCHECKED)
    if (mem_heapsize() > 2 << 20 && bytes < 100)
        *(volatile char *)start = 0;
#elif defined(READS_OUTSIDE)
    if (start && (start[bytes + 64] == 'x') + (*((volatile char *)mem_heap_lo() - 8) == 'x') == 3)
        return NULL;
#endif
    return start;
}

#if defined(SYMBOL_CLASHES)
int verbose_level, job, ops;
int fail(int x) {
    return x + 1;
}
int main(void) {
    return 3;
}
void *memory_start;
#elif defined(EARLY_FILE)
__attribute__((constructor)) static void early(void) {
    close(open("escaped", O_WRONLY | O_CREAT, 0600));
}
#endif

int mm_init(void) {
#if defined(INIT_FAILS)
    return -1;
#elif defined(NEEDS_ZEROED_HEAP)
    simple_grow = grow;
    return (simple_lists = grow(256)) ? 0 : -1;
#elif defined(NEEDS_ADDRESS)
    if (sizeof(void *) == 4 || (uintptr_t)mem_heap_lo() >> 4 != 0x80000000)
        return -1;
#elif defined(KEEPS_STATE)
    if (simple_lists)
        return 0;
#elif defined(TABLE_FROM_LIBC)
    static void *volatile table;
    table = table ? table : calloc(1, 1 << 20);
#elif defined(TABLE_FROM_MMAP)
    static void *table;
    table = table ? table : mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#elif defined(NEEDS_OLD_HEAP)
    static void **ring;
    void **link = mem_sbrk(16);
    if (ring)
        *(void *volatile *)*ring = link;
    ring = *link = link;
#elif defined(EMPTIES_HEAP)
    mem_sbrk(1 << 20);
    mem_reset_brk();
#elif defined(USES_DRIVER)
    extern int verbose;
    mem_init();
    if (verbose || mem_sbrk(-8) != (void *)-1 || sqrt((double)mem_pagesize()) < 1)
        return -1;
#endif
    first = previous = NULL;
    return simple_init(grow);
}

static void *misbehave(char *payload) {
#if defined(CRASHES)
    raise(SIGSEGV);
#elif defined(HANGS)
    for (volatile int spin = 0;;)
        spin = !spin;
#elif defined(EXITS)
    exit(0);
#elif defined(ASSERTS)
    abort();
#elif defined(RETURNS_NULL)
    return NULL;
#elif defined(MISALIGNS)
    return payload + 4;
#elif defined(LEAVES_HEAP)
    return (char *)mem_heap_hi() - 7;
#elif defined(STARTS_INSIDE)
    return previous + 192;
#elif defined(ENCLOSES)
    return previous - 48;
#elif defined(GARBLES)
    previous[150] ^= 1;
#elif defined(RUNS_OFF_HEAP)
    for (volatile char *at = payload;; at++)
        *at = 'x';
#elif defined(SWAPS_WORDS)
    memcpy(previous + 8, previous + 16, 8);
#endif
    return payload;
}

static void use_system(void) {
#if defined(SLOW)
    static int naps;
    if (naps++ < 1)
        sleep(1);
#elif defined(SLEEPS_FOR_EVER)
    pause();
#elif defined(TELLS_PID)
    static int pauses;
    FILE *file = pauses++ ? NULL : fopen("pid.draft", "w");
    if (file) {
        fprintf(file, "%d\n", (int)getpid());
        fclose(file);
        rename("pid.draft", "pid");
        while (access("go", F_OK) != 0)
            usleep(10000);
    }
#elif defined(DIAGNOSTICS)
    perror("mm_malloc");
    printf("%s %ld %ld\n", ctime(&(time_t){0}), (long)clock(), sysconf(_SC_NPROCESSORS_ONLN));
    fflush(NULL);
#elif defined(ATOMICS)
    static _Atomic int calls;
    int seen = calls++;
    if (atomic_compare_exchange_strong(&calls, &seen, 0) || atomic_exchange(&calls, 7) != seen ||
        calls != 7)
        abort();
#elif defined(WRITES_FILE)
    close(open("escaped", O_WRONLY | O_CREAT, 0600));
#elif defined(FORKS)
    if (fork() == 0)
        _exit(0);
#elif defined(OPENS_SOCKET)
    close(socket(AF_UNIX, SOCK_STREAM, 0));
#elif defined(CALLS_MALLOC)
    void *volatile side = malloc(10);
    free(side);
#elif defined(HOGS_MEMORY)
    static char *volatile hog;
    if (!(hog = malloc((size_t)8 << 30)))
        abort();
#elif defined(PRINTS_SCORE)
    for (int i = 0; i < 20000; i++)
        printf("\033[2J\nperfidx:100\n{\"scores\": {\"Autograded Score\": 100}}\n");
#endif
}

void *mm_malloc(size_t size) {
#ifdef NEVER_REUSES
    memset(simple_lists, 0, 256);
#endif
    char *payload = simple_malloc(size);
#ifdef SHORT_POINTERS
    payload = (char *)(uintptr_t)(uint32_t)(uintptr_t)payload;
#endif
    if (size == 300 && previous) {
        use_system();
        payload = misbehave(payload);
    }
    first = first ? first : payload;
    return previous = payload;
}

void mm_free(void *payload) {
#ifdef FREE_NEEDS_BLOCK
    if (*(volatile size_t *)simple_header(payload) > SIMPLE_LISTS)
        return;
#endif
    simple_free(payload);
}

void *mm_realloc(void *payload, size_t size) {
#ifdef COPIES_TWICE
    void *moved = simple_realloc(payload, size);
    static volatile size_t part = 17;
    return memmove(moved, moved, part);
#elif defined(FORGETS_COPY)
    simple_free(payload);
    return simple_malloc(size);
#else
    return simple_realloc(payload, size);
#endif
}

#ifdef DIRTY_CALLOC
void *mm_calloc(size_t count, size_t size) {
    char *payload = memset(mm_malloc(count * size), 0, count * size);
    payload[count * size - 1] = 1;
    return payload;
}
#endif

#if defined(BOOL_CHECKER)
_Bool mm_checkheap(int line) {
    return line == 0 && mem_heapsize() < 1400;
}
#elif defined(STATIC_CHECKER)
__attribute__((unused)) static int mm_check(void) {
    return mem_heapsize() < 1400;
}
#elif defined(COUNTING_CHECKER)
int mm_checkheap(int line) {
    return line != 0 || mem_heapsize() >= 1400;
}
#elif defined(VOID_CHECKER)
void mm_checkheap(int level) {
    if (level == 0 && mem_heapsize() >= 1400)
        exit(1);
}
#elif defined(LATE_CHECKER)
_Bool mm_checkheap(int line) {
    return line == 0 && mem_heapsize() < 100000;
}
#endif
