/* The debugger: explains why scoring fails a file, and finds what is wrong that scoring lets pass.
 *
 *   diagnose.c   puts the parts together, and writes the report
 *   cause.c      from a failure to the line that caused it, with breach.h
 *   blame.c      from a call stack to the line that chose what was done
 *   undefined.c  what the compiler knows of unset variables and missing returns
 *   evidence.c   the words that the failing call read, and who wrote them
 *   shrink.c     a few ops that fail in the same way
 *   replay.c     how to see that failure again
 *   hazards.c    bad accesses, the file's own checker, and the course's rules
 *   contracts.c  the calls that no scored trace makes
 *   dump.c       the heap at one line of a trace */
#ifndef DRIVER_DEBUG_DEBUG_H
#define DRIVER_DEBUG_DEBUG_H

#include "driver/debug/breach.h"

enum { MOST_WATCHED_HEAP = 512 << 20 }; /* watching takes four times the heap */

/* A run that went wrong, and how to make it do so again. */
struct failure {
    struct launch plan;
    struct run run; /* closed */
};

struct requests {
    struct request *items;
    size_t count;
};

/* ---- diagnose.c ---- */

struct diagnosis {
    struct findings findings; /* the headline first */
    const char *report;
};

/* The trial has been run up to its first failure. The shrunk trace is saved under `save_as`, or the
 * next free name like it, unless that is NULL. */
struct diagnosis diagnose(const struct trial *trial, const char *save_as, bool is_verbose);

/* "mm.c:88: MESSAGE" */
const char *with_place(const struct finding *finding);

/* Unless one is there for the same line. */
void add_finding(struct findings *findings, struct finding finding, enum severity severity);

/* ---- cause.c ---- */

struct cause {
    struct finding finding;
    struct places places; /* from the line that is blamed, outwards */
    uint64_t op;          /* of the failure's trace, in which it happened */
    struct breach breach; /* if it is one */
    const char *hint;
    bool is_failure_itself; /* nothing earlier was found */
    bool blocks_are_readable;
};
struct cause find_cause(struct debugger *debugger, const struct failure *failure);

bool runs_out_of_heap(const struct run *run);

/* Whether the run goes differently when the unwritten bytes that this slip reads are not 0. */
bool decides_something(const struct failure *failure, const struct slip *slip);

/* ---- blame.c ---- */

struct places blamed_places(struct debugger *debugger, const struct stack *stack,
                            enum look_through how);

/* The finding, placed at the first of these. With `is_deed`, its message follows the function's
 * name. */
struct finding placed(struct finding finding, const struct places *places, bool is_deed);

/* The line where the file defines a function, as the only place; or none. */
struct places definition_of(const struct debugger *debugger, const char *function);

/* ---- undefined.c ---- */

/* The allocator as it is scored, with more flags for the compiler. */
struct build build_with_flags(const struct trial *trial, const char *flags);

/* The first such warning in a function that the trace runs. Its message is NULL if there is none.
 */
struct finding undefined_behaviour(struct debugger *debugger, struct launch plan);

/* ---- evidence.c ---- */

void print_evidence(FILE *out, struct debugger *debugger, const struct failure *failure,
                    bool is_verbose);

/* "mm_init" or "trace line 7, mm_malloc(16)" */
const char *op_text(const struct run *run, const struct trace *trace, uint64_t op);

/* ---- shrink.c ---- */

/* Runs `failure->plan`, and returns whether it fails. */
bool attempt(struct failure *failure);

/* The same failure on as short a trace as could be found, with its own `plan.trace`. */
struct failure shrink(const struct failure *failure);

/* Numbers the lines as a saved copy would have them. */
struct trace build_trace(const char *name, struct requests requests);

/* ---- replay.c ---- */

/* Lists the trace with `marked` pointed out, and saves it as `diagnose` says. */
void print_replay(FILE *out, const struct trial *trial, const struct failure *failure,
                  uint64_t marked, const char *save_as);

/* ---- hazards.c, contracts.c and dump.c ---- */

void add_slips(struct debugger *debugger, const struct failure *failure, struct findings *findings);
/* Returns whether a trace fails when it is watched. A remark would then only repeat that. */
bool find_hazards(struct debugger *debugger, struct findings *findings);
void find_remarks(struct debugger *debugger, struct findings *findings);

int dump_heap_at(const struct trial *trial, uint32_t line);

#endif
