/* `mdriver run`: serves a real program from a lab allocator, and supplies what that lacks. Sizes
 * are kept in a table beside the heap, so the allocator sees the program's own requests, and its
 * utilization is what a trace of them would show. */
#include "memory/memory.h"
#include "platform/platform.h"
#include "preload/backend.h"
#include "runner/calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROGRAM_ALIGNMENT = 16,       /* what compilers assume of malloc */
    MAX_REQUEST = INT32_MAX - 64, /* students' files do their sums in an int */
};
static const uint64_t USUAL_HEAP_LIMIT = (uint64_t)4 << 30;

/* One for each aligned address at which a payload may start. */
struct record {
    uint32_t size;
    uint32_t offset; /* from the allocator's block to the payload, plus 1; 0 if none is live here */
};

static const struct mdriver_allocator *const allocator = &mdriver_allocator;
static struct process_entry *self;
static struct record *records;
static size_t own_alignment;
static uint64_t live_bytes;

_Noreturn static void stop(const char *problem) {
    dprintf(STDERR_FILENO, "mdriver: in %s: %s\n", self->name, problem);
    abort();
}

static void account(uint64_t freed, uint64_t allocated) {
    live_bytes += allocated - freed;
    if (live_bytes > self->peak_payload)
        self->peak_payload = live_bytes;
    self->heap_size = memory_charged();
}

void backend_start(struct board *board, struct process_entry *entry, uint64_t number, bool forked) {
    (void)number;
    self = entry;
    if (!forked) {
        size_t limit = (size_t)(board && board->heap_limit ? board->heap_limit : USUAL_HEAP_LIMIT);
        if (!memory_open(terms_for(allocator, limit)) ||
            !(records = platform_reserve(NULL, (memory_span() / PROGRAM_ALIGNMENT + 2) *
                                                   sizeof *records)))
            stop("the heap cannot be mapped; try a lower --heap-limit");
        if (!call_init(allocator))
            stop("mm_init failed");
        own_alignment = (size_t)allocator->alignment();
    }
    account(0, 0);
}

bool backend_is_reentrant(void) {
    return false;
}

static size_t offset_of(const void *payload) {
    return (uintptr_t)payload - (uintptr_t)memory_start();
}

/* NULL for memory that is not ours: the loader allocates a little before we are in place. */
static struct record *record_of(const void *payload) {
    return offset_of(payload) < memory_span() ? &records[offset_of(payload) / PROGRAM_ALIGNMENT]
                                              : NULL;
}

static size_t padded(size_t size, size_t alignment) {
    return (size ? size : 1) + alignment - own_alignment;
}

static size_t gap_before(const char *block, size_t alignment) {
    return -(uintptr_t)block & (alignment - 1);
}

static void expect_in_heap(const char *block, size_t size) {
    if (!memory_contains((uintptr_t)block, size))
        stop("the allocator returned a block that lies outside the heap");
    if (gap_before(block, own_alignment) != 0)
        stop("the allocator returned a misaligned block");
}

static void *admit(char *block, size_t gap, size_t size) {
    *record_of(block + gap) = (struct record){(uint32_t)size, (uint32_t)gap + 1};
    memory_note_payload((uintptr_t)block + gap, size);
    account(0, size);
    return block + gap;
}

static void *refuse(void) {
    self->refusals++;
    return NULL;
}

void *backend_allocate(size_t size, size_t alignment, bool zeroed) {
    alignment = alignment > PROGRAM_ALIGNMENT ? alignment : PROGRAM_ALIGNMENT;
    if (alignment > MAX_REQUEST || size > MAX_REQUEST - alignment)
        return refuse();
    char *block = allocator->malloc(padded(size, alignment));
    if (!block)
        return refuse();
    expect_in_heap(block, padded(size, alignment));
    void *payload = admit(block, gap_before(block, alignment), size);
    return zeroed ? memset(payload, 0, size) : payload;
}

/* Forgets a payload and returns the allocator's block around it. */
static char *retire(void *payload) {
    struct record *record = record_of(payload), was = *record;
    if (was.offset == 0 || (uintptr_t)payload % PROGRAM_ALIGNMENT != 0)
        stop("the program freed a block that is not live, or the allocator handed one out twice");
    *record = (struct record){0, 0};
    account(was.size, 0);
    return (char *)payload - (was.offset - 1);
}

void backend_release(void *payload) {
    if (record_of(payload))
        allocator->free(retire(payload));
}

size_t backend_usable_size(void *payload) {
    return record_of(payload) ? record_of(payload)->size : 0;
}

static void *move_by_copy(void *payload, size_t kept, size_t size) {
    void *moved = backend_allocate(size, 0, false);
    if (moved) {
        memcpy(moved, payload, kept);
        backend_release(payload);
    }
    return moved;
}

void *backend_resize(void *payload, size_t size) {
    if (!record_of(payload) || size > MAX_REQUEST - PROGRAM_ALIGNMENT)
        return refuse();
    size_t old_size = record_of(payload)->size, old_gap = record_of(payload)->offset - 1;
    size_t kept = old_size < size ? old_size : size;
    if (!allocator->realloc || old_gap > PROGRAM_ALIGNMENT - own_alignment)
        return move_by_copy(payload, kept, size);
    char *old_block = retire(payload);
    char *block = allocator->realloc(old_block, padded(size, PROGRAM_ALIGNMENT));
    if (!block) {
        admit(old_block, old_gap, old_size);
        return refuse();
    }
    expect_in_heap(block, padded(size, PROGRAM_ALIGNMENT));
    size_t gap = gap_before(block, PROGRAM_ALIGNMENT);
    if (gap != old_gap)
        memmove(block + gap, block + old_gap, kept);
    return admit(block, gap, size);
}
