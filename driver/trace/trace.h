/* A trace in memory. It is checked as it is built and never changes afterwards, so that no
 * allocator is ever blamed for a bad one. */
#ifndef DRIVER_TRACE_TRACE_H
#define DRIVER_TRACE_TRACE_H

#include "driver/base/map.h"
#include "runner/op.h"

#include <stdbool.h>
#include <stddef.h>

enum { MAX_OPS = 100000000, HEADER_LINES = 4 };
static const uint32_t NULL_ID = UINT32_MAX;         /* written as -1 */
static const uint64_t MAX_HEAP = (uint64_t)1 << 40; /* the most that is ever mapped */

/* A request as a file gives it. */
struct request {
    char letter; /* a, r, f, c or w */
    uint32_t id;
    uint64_t size;
    uint32_t line;
};
typedef void request_fn(void *context, struct request request);

struct origin {
    uint32_t line, id;
};

struct trace {
    const char *name, *path;
    bool scores_space, scores_speed;
    uint64_t multiplicity; /* the classic header's weight, which few courses use */
    bool is_giant;         /* its sizes are beyond any address space, and were scaled down */

    op_t *ops; /* op_count of them, then cleanup_count frees of what is left */
    struct origin *origins;
    uint32_t op_count, cleanup_count, slot_count;

    uint64_t peak_payload, peak_at_8, peak_at_16; /* the last two with sizes rounded up */
    uint32_t peak_op;
    uint64_t largest_request;
};

/* What a request for an id that is not live means. */
enum leniency {
    STRICT,          /* a mistake */
    UNKNOWN_IS_NULL, /* NULL if the id was never used (CMU) */
    DEAD_IS_NULL,    /* NULL even if it was freed (CS107) */
};

struct trace_builder {
    struct trace trace;
    enum leniency leniency;
    double scale;
    uint32_t first_unknown; /* the first line that used an id which no line had allocated */

    uint32_t *small_ids; /* the state of each id, by id; */
    struct map ids;      /* and of those that were too large for that when they were met */
    struct slot *slots;
    uint32_t first_spare_slot;
    uint64_t live, live_at_8, live_at_16;
    size_t op_capacity, origin_capacity, slot_capacity, small_id_capacity;
};

struct trace_builder trace_begin(const char *path, double scale);
void trace_add(void *builder, struct request request); /* a request_fn */
struct trace trace_end(struct trace_builder *builder);
void trace_free(struct trace *trace);

struct request trace_request(const struct trace *trace, uint32_t index);

/* The utilization that no allocator with this alignment can pass. */
double trace_bound(const struct trace *trace, unsigned alignment);

/* read.c: any course's format, or an mtrace log. Every size is multiplied by `scale`. */
struct trace trace_read(const char *path, double scale);

/* In place of a scale: sizes of 4 GiB and more come to between 6 and 8 GiB, in the same order. */
#define GIANT_SCALE (-1.0)
static const uint64_t GIANT_HEAP = (uint64_t)100 << 40;

#endif
