/* The memory that the driver and a runner share. The driver fills in `task`; the runner writes the
 * rest as it goes, so the driver knows how far it got however it ends.
 *
 * A 64-bit driver may talk to a 32-bit runner, so every field is 8 bytes wide or an array of a
 * multiple of 8 bytes. */
#ifndef RUNNER_PROTOCOL_H
#define RUNNER_PROTOCOL_H

#include "courses/course.h"
#include "runner/op.h"
#include "runner/rounds.h"

enum { OPS_FD = 3, JOB_FD = 4 };
enum { STACK_DEPTH = 8, MAX_WORDS = 12, MAX_SITES = 512, TEXT_SIZE = 256 };
enum { MAX_SLIPS = 24, MAX_STACKS = 1 << 16, MAX_DUMP_WORDS = 1 << 20, PROFILE_PERIOD = 61 };
static const uint64_t NO_OP = INT32_MAX; /* mm_init, where an op's index is expected */

struct task {
    uint64_t op_count; /* then come OP_END, frees of what the trace leaves allocated, and OP_END */
    uint64_t cleanup_count, slot_count, peak_payload, peak_op;
    uint64_t measures_footprint;
    uint64_t alignment, heap_limit;
    uint64_t passes;         /* checked replays; 0 only asks for the facts */
    uint64_t skip_payloads;  /* do not fill and compare them */
    uint64_t checker_period; /* call the allocator's checker every so many ops, */
    uint64_t checker_from;   /* from this op on */
    uint64_t time_budget_ns; /* 0 for no timing */
    uint64_t clearing;       /* enum clearing */
    uint64_t thins_checker;  /* calls it less often once it proves slow */
    uint64_t prints_from;    /* the allocator's printing is never dropped from this op on */
    struct payload_checks
        payload_checks; /* with fills_with_id, a byte for each op follows the ops */
    uint64_t realloc_zero_gives_null;
    uint64_t keeps_placements;
    uint64_t walk_after;  /* walk the heap after this op */
    uint64_t stop_before; /* call before_failing_request at this op */
    uint64_t refuse_sbrk_from;
    uint64_t confined;
    uint64_t watch;         /* enum watch_mode */
    uint64_t access_budget; /* if not 0, the trace ends after the op that spends it */
    uint64_t poisoned_pc;  /* unwritten bytes that this instruction reads are nonsense, and not 0 */
    uint64_t heap_address; /* if not 0, in place of the usual one */
    uint64_t event_room;   /* how many events to log */
    uint64_t logs_reads;
    uint64_t logs_walk_from; /* if not 0, from the call with this number on; init is number 1 */
    uint64_t dumps_heap;     /* after the last op */
    uint64_t restart_period; /* keep the heap in `heap_file` and die after every so many ops */
    char heap_file[TEXT_SIZE];
};

/* Which replays after the first start on a zeroed heap. */
enum clearing { CLEAR_CHECKED, CLEAR_ALWAYS, CLEAR_NEVER, CLEARINGS };
enum watch_mode { WATCH_OFF, WATCH_FAULTS, WATCH_PROFILE };
enum phase {
    PHASE_START,
    PHASE_CALL,
    PHASE_CHECKER,
    PHASE_VERIFY,
    PHASE_TIMING,
    PHASE_LIBC,
    PHASE_RESTART,
    PHASE_DONE
};

enum fault_kind {
    FAULT_NONE,
    /* Seen by the checked replay */
    FAULT_INIT,
    FAULT_NULL,
    FAULT_MISALIGNED,
    FAULT_OUTSIDE,
    FAULT_OVERLAP,
    FAULT_GARBLED,
    FAULT_NOT_PRESERVED,
    FAULT_NOT_ZEROED,
    FAULT_TOO_SMALL,
    FAULT_NOT_NULL,
    FAULT_RELEASED,
    FAULT_CHECKER,
    FAULT_UNSTEADY,
    FAULT_RESUME,
    /* Seen at an access, in an instrumented build */
    FAULT_PAYLOAD_WRITE,
    FAULT_PAST_BREAK,
    FAULT_BELOW_HEAP,
    FAULT_UNWRITTEN,
    FAULT_COPY_RANGE,
    FAULT_LIBC_CALL,
    FAULT_ASSERTION,
    /* Seen by the driver. An instrumented build catches the first two itself. */
    FAULT_CRASH,
    FAULT_HANG,
    FAULT_EXIT,
    FAULT_FORBIDDEN,
    FAULT_TIMEOUT,
    FAULT_BUILD,
    FAULT_GLOBALS,
    FAULT_KINDS
};

/* Return addresses in the allocator, innermost first, ending at the first 0. */
struct stack {
    uint32_t pc[STACK_DEPTH];
};

/* In a word's `op`: its writer is not a store, but the call of mem_sbrk that added it. */
static const uint32_t BY_GROWTH = 1U << 31;

enum word_origin { WORD_UNWRITTEN, WORD_ALLOCATOR, WORD_PAYLOAD, WORD_OLD_PAYLOAD };

/* Some bytes of memory, and who last wrote them. */
struct word {
    uint64_t address, size, value;
    uint64_t origin; /* enum word_origin */
    uint64_t op;
    struct stack writer;
};

struct word_list {
    uint64_t count;
    struct word words[MAX_WORDS];
};

struct live_block {
    uint64_t address, size;
    uint32_t op;   /* the last that allocated or resized it */
    uint32_t seed; /* of its contents */
};

struct fault {
    uint64_t kind; /* enum fault_kind */
    uint64_t address, size;
    uint64_t detail;         /* a signal, an exit status, a count of bytes, or 1 for a write */
    struct live_block block; /* the other block involved, if its size is not 0 */
    struct stack stack;
    char text[TEXT_SIZE];
};

/* A bad access, after which the run went on. One stands for all of its kind from the same place. */
struct slip {
    struct fault fault;
    uint64_t op, pass, heap_size; /* of the first */
    uint64_t last_op;             /* of the latest, in the latest pass */
};

/* An EVENT_BLOCK is one that mm_heapwalk visits, with its size in `value` and its state in `width`.
 */
enum event_kind { EVENT_READ, EVENT_WRITE, EVENT_RETURN, EVENT_BLOCK };

/* One aligned word of 4 bytes, in the heap or in a global, that the allocator read or wrote. For
 * the return from a call, `address` is what it returned, and `value` is the offset of the break. */
struct event {
    uint64_t address;
    uint32_t value;
    uint16_t stack;      /* its number */
    uint8_t kind, width; /* the bytes of the whole access, up to 255 */
};

/* What only an instrumented build can add to a fault. */
struct evidence {
    struct word_list reads;     /* the last that the op made, oldest first */
    struct word_list nearby;    /* the damaged word, or the tags of the blocks involved */
    struct word_list cycle;     /* what a loop keeps reading */
    struct word_list stale;     /* globals that the second run took over from the first */
    struct word last_copy;      /* `address` is its target and `value` its source */
    struct word last_growth;    /* the last call of mem_sbrk; `value` is 1 if it was refused */
    struct live_block released; /* what the op was to free or resize */
    uint64_t cycle_length;
};

struct facts {
    uint64_t pointer_bits, alignment, is_foreign, is_standalone;
    uint64_t has_realloc, has_calloc, has_checker, has_walk, has_resume, has_team;
    char team[5][TEXT_SIZE / 4];
};

struct walk_totals {
    uint64_t done, free_bytes;
    uint64_t end; /* of the last used block, as an offset; free bytes beyond it are not counted */
};

struct site {
    uint64_t samples;
    struct stack stack;
};

struct placement {
    uint64_t offset, heap_size;
};

struct progress {
    uint64_t phase, pass, op;
    uint64_t beat;        /* changes as long as the runner gets anywhere */
    uint64_t patience_ns; /* how long a step may take, if longer than usual */
};

struct outcome {
    struct facts facts;
    struct fault fault;
    struct evidence evidence;
    struct walk_totals walk;
    uint64_t heap_start, heap_span, heap_size, footprint, sbrk_calls;
    double
        log_utilization; /* summed over the ops, as it is after each; of a standalone allocator */
    uint64_t sbrk_refused, refused_increment;
    uint64_t past_break_op; /* 1 + the first op after which a byte past the break had changed */
    uint64_t side_bytes;    /* the most that it held at once from libc or the system */
    struct rounds own, libc;
    uint64_t accesses, dump_count, restarts, event_count;
    uint64_t placement_hash; /* of where every block went */
    uint64_t slip_count;
    struct slip slips[MAX_SLIPS];
    uint64_t checker_period;              /* what it was thinned to */
    uint64_t print_calls, dropped_prints; /* in the first pass */
    char trouble[TEXT_SIZE];              /* why the runner itself could not work */
};

/* Followed by the live blocks, by slot, and then by the placements, the sites or the dump, or by
 * the numbered stacks and the events. */
struct job {
    struct task task;
    volatile struct progress progress;
    struct outcome outcome;
};

static inline struct live_block *job_blocks(struct job *job) {
    return (struct live_block *)(job + 1);
}

static inline void *job_appendix(struct job *job, const struct task *task) {
    return job_blocks(job) + task->slot_count;
}

static inline uint64_t appendix_size(const struct task *task) {
    if (task->keeps_placements)
        return task->op_count * sizeof(struct placement);
    if (task->event_room)
        return MAX_STACKS * sizeof(struct stack) + task->event_room * sizeof(struct event);
    if (task->watch == WATCH_PROFILE)
        return MAX_SITES * sizeof(struct site);
    return task->dumps_heap ? MAX_DUMP_WORDS * sizeof(struct word) : 0;
}

#endif
