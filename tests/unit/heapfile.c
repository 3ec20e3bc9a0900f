/* What attaching refuses, and that it then leaves the file alone. */
#include "heapfile/heapfile.h"
#include "memlib.h"
#include "mm.h"
#include "tests/unit/unit.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LIMIT = 16 << 20,
    HEADER_SPACE = 64 << 10,
    MOST = 1 << 20,
    VERSION_AT = 8,
    WORD_SIZE_AT = 16,
    ADDRESS_AT = 24
};
static const char PATH[] = "test.heap";

static char good[MOST], scratch[MOST], afterwards[MOST];
static size_t good_size, header_offset;
static void *good_start;

static size_t load(char *bytes) {
    FILE *file = fopen(PATH, "rb");
    size_t size = fread(bytes, 1, MOST, file);
    fclose(file);
    return size;
}

static void make_good_heap(void) {
    mem_attach_file(PATH, 8, LIMIT);
    mm_init();
    *mm_root() = memcpy(mm_malloc(100), "kept", 5);
    good_start = mem_heap_lo();
    header_offset = HEADER_SPACE + (size_t)((char *)*mm_root() - (char *)good_start) - 4;
    mem_detach();
    good_size = load(good);
}

/* Tries the good heap cut to `size`, with the bits of `flip` changed in the byte at `at`. */
static bool refuses(size_t size, size_t at, int flip, unsigned alignment, const char *reason) {
    memcpy(scratch, good, good_size);
    scratch[at] = (char)(scratch[at] ^ flip);
    FILE *file = fopen(PATH, "wb");
    fwrite(scratch, 1, size, file);
    fclose(file);
    const char *problem = mem_attach_file(PATH, alignment, LIMIT);
    if (!problem) {
        problem = mm_resume() == 0 ? "accepted" : mm_resume_problem();
        mem_detach();
    }
    return strstr(problem, reason) && load(afterwards) == size &&
           memcmp(afterwards, scratch, size) == 0;
}

static bool refuses_while_attached(void) {
    int ready[2], done[2];
    char byte = 0;
    if (pipe(ready) != 0 || pipe(done) != 0)
        return false;
    if (fork() == 0)
        _exit(mem_attach_file(PATH, 8, LIMIT) || write(ready[1], &byte, 1) < 0 ||
              read(done[0], &byte, 1) < 0);
    bool refused = read(ready[0], &byte, 1) == 1 && refuses(good_size, 0, 0, 8, "another process");
    return write(done[1], &byte, 1) == 1 && wait(NULL) > 0 && refused;
}

static bool refuses_a_taken_address(void) {
    void *squatter = mmap(good_start, HEADER_SPACE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool refused = squatter == good_start && refuses(good_size, 0, 0, 8, "address is taken");
    munmap(squatter, HEADER_SPACE);
    return refused;
}

static bool resumes_in_shared_memory(void) {
    char name[40];
    snprintf(name, sizeof name, "/mdriver-test-%ld", (long)getpid());
    bool ok =
        !mem_attach_shared(name, 8, LIMIT) && mm_init() == 0 && (*mm_root() = mm_calloc(1, 500000));
    mem_detach();
    ok = ok && !mem_attach_shared(name, 8, LIMIT) && mm_resume() == 0 &&
         holds(*mm_root(), 0, 500000);
    mem_detach();
    shm_unlink(name);
    return ok;
}

static bool gives_null_when_full(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST, MOST});
    size_t count = 0;
    bool ok = !mem_attach_file(PATH, 8, LIMIT) && mm_resume() == 0;
    while (ok && mm_calloc(1, 3000))
        count++;
    return ok && count > 100 && count < MOST / 3000 && mm_checkheap(__LINE__) &&
           strcmp(*mm_root(), "kept") == 0;
}

int main(void) {
    test_subject = "heap file: ";
    make_good_heap();
    check(refuses(good_size, 0, 1, 8, "not a heap file"), "a foreign file is refused");
    check(refuses(20, 0, 0, 8, "truncated") && refuses(HEADER_SPACE + 100, 0, 0, 8, "truncated"),
          "a truncated one is refused");
    check(refuses(good_size, VERSION_AT, 2, 8, "version"), "another version is refused");
    check(refuses(good_size, WORD_SIZE_AT, 12, 8, "word size"), "another word size is refused");
    check(refuses(good_size, 0, 0, 16, "alignment"), "another alignment is refused");
    check(refuses(good_size, ADDRESS_AT + 3, 1, 8, "header is damaged"),
          "a damaged file header is refused");
    check(refuses(good_size, header_offset, 16, 8, "damaged") &&
              refuses(good_size, header_offset, 1, 8, "damaged"),
          "a damaged block is refused");
    check(refuses(good_size, 0, 0, 8, "accepted"),
          "the undamaged file is accepted, and not changed");
    check(refuses_while_attached(), "one that another process has is refused");
    check(refuses_a_taken_address(), "one whose address is taken is refused");
    check(resumes_in_shared_memory(), "POSIX shared memory works too");
    check(gives_null_when_full(), "a file that cannot grow gives NULL");
    return 0;
}
