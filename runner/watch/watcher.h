/* The state that the parts of the debugger's runtime share:
 *   hooks.c     what the instrumented code calls
 *   rules.c     the rules for each access
 *   events.c    the log from which the driver reads the allocator's blocks
 *   evidence.c  what is reported beside a fault, and the dump */
#ifndef RUNNER_WATCHER_H
#define RUNNER_WATCHER_H

#include "runner/watch/shadow.h"

enum { RECENT_READS = 64, TRAIL_LENGTH = 1 << 16 };

struct read {
    uintptr_t address;
    uint64_t value;
    struct writer writer;
    uint8_t size, origin;
};

struct watcher {
    bool in_call;
    const void *outermost_frame;
    struct shadow heap, globals;
    void *const *system_frame; /* of the hook through which memory is being given back */
    size_t slack;              /* an access this close to the heap was meant for it */
    uint64_t all_accesses;

    struct live_block resizing; /* the block that realloc was given */
    struct live_block released; /* the one that this op freed or resized */
    struct word released_end;   /* a tag that lay in its last bytes, if its size is not 0 */

    /* Of this op: its last reads, and the addresses of its last accesses of either kind. */
    struct read reads[RECENT_READS];
    uint64_t read_count, access_count;
    uintptr_t trail[TRAIL_LENGTH];
    uintptr_t last_address; /* in the heap or not */
};

extern struct watcher watcher;

/* `frame` is the frame of the hook that the allocator called. */
void watch_access(uintptr_t address, size_t size, bool is_write, void *const *frame);
void watch_copy(uintptr_t target, uintptr_t source, size_t size, bool may_overlap,
                void *const *frame);
void watch_growth(const void *old_break, size_t size, void *const *frame);
_Noreturn void watch_fail(enum fault_kind kind, uintptr_t address, size_t size, void *const *frame);

/* Notes a bad access, unless one like it has been noted. The run goes on. */
void watch_slip(struct fault slip, void *const *frame);

/* `stack` is a number from stack_number. */
void log_access(uintptr_t address, size_t size, bool is_write, uint32_t stack);
void log_return(const void *result);
void log_settle(void); /* notes what the last write wrote */

/* The length of the cycle that the op's last accesses repeat, or 0. */
size_t trail_period(void);

void add_word(struct word_list *list, struct word word);
void dump_heap(void);

#endif
