#include "driver/trace/trace.h"

#include "driver/base/files.h"
#include "driver/base/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The state of an id is its slot while it lives, and then this bit with the line that freed it. */
static const uint32_t FREED = 1U << 31;
static const uint64_t MAX_TOTAL = (uint64_t)1 << 62;

struct slot {
    uint64_t size;
    uint32_t line; /* where it was allocated, or 0 if the slot is spare */
    uint32_t next_spare;
    bool emptied; /* by a realloc to 0, after which the id may be freed or allocated anew */
};

struct trace_builder trace_begin(const char *path, double scale) {
    struct trace trace = {base_name(path),      path,           true, true, 1,
                          scale == GIANT_SCALE, .slot_count = 1};
    return (struct trace_builder){.trace = trace, .scale = scale};
}

static uint32_t state_of(const struct trace_builder *builder, uint32_t id) {
    uint32_t state = id < builder->small_id_capacity ? builder->small_ids[id] : 0;
    return state ? state : map_get(&builder->ids, id);
}

/* Most traces count their ids from 0, and then an array is several times faster than the map. */
static void set_state(struct trace_builder *builder, uint32_t id, uint32_t state) {
    size_t old_capacity = builder->small_id_capacity;
    if (id >= old_capacity && id > builder->trace.op_count) {
        map_put(&builder->ids, id, state);
        return;
    }
    if (id >= old_capacity) {
        builder->small_ids =
            make_room(builder->small_ids, &builder->small_id_capacity, id, sizeof state);
        memset(builder->small_ids + old_capacity, 0,
               (builder->small_id_capacity - old_capacity) * sizeof state);
    }
    builder->small_ids[id] = state;
}

static uint64_t rounded(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static void raise_to(uint64_t *peak, uint64_t value) {
    *peak = value > *peak ? value : *peak;
}

static void resize(struct trace_builder *builder, uint32_t index, uint64_t size, uint32_t line) {
    struct trace *trace = &builder->trace;
    struct slot *slot = &builder->slots[index];
    if (size >= MAX_TOTAL || builder->live_at_16 >= MAX_TOTAL)
        fatal("%s: line %u, the size is too large", trace->path, line);
    builder->live += size - slot->size;
    builder->live_at_8 += rounded(size, 8) - rounded(slot->size, 8);
    builder->live_at_16 += rounded(size, 16) - rounded(slot->size, 16);
    slot->size = size;
    if (builder->live > trace->peak_payload)
        trace->peak_op = trace->op_count;
    raise_to(&trace->peak_payload, builder->live);
    raise_to(&trace->peak_at_8, builder->live_at_8);
    raise_to(&trace->peak_at_16, builder->live_at_16);
    raise_to(&trace->largest_request, size);
}

/* Slots are reused, so a runner needs memory for the live blocks only, whatever the ids are. */
static uint32_t open_slot(struct trace_builder *builder, struct request request) {
    uint32_t index = builder->first_spare_slot;
    if (index) {
        builder->first_spare_slot = builder->slots[index].next_spare;
    } else if ((index = builder->trace.slot_count++) == MAX_SLOTS) {
        fatal("%s: line %u, more than %s blocks are live at once, which is the limit",
              builder->trace.path, request.line, with_commas(MAX_SLOTS - 1));
    }
    builder->slots = make_room(builder->slots, &builder->slot_capacity, index, sizeof(struct slot));
    builder->slots[index] = (struct slot){.line = request.line};
    set_state(builder, request.id, index);
    return index;
}

static void close_slot(struct trace_builder *builder, uint32_t index, struct request request) {
    resize(builder, index, 0, request.line);
    builder->slots[index] = (struct slot){.next_spare = builder->first_spare_slot};
    builder->first_spare_slot = index;
    set_state(builder, request.id, FREED | request.line);
}

/* The slot of the block that a request acts on, or 0 if it acts on NULL. */
static uint32_t slot_to_use(struct trace_builder *builder, struct request request,
                            const char *verb) {
    uint32_t state = request.id == NULL_ID ? 0 : state_of(builder, request.id);
    enum leniency leniency = request.letter == 'w' ? STRICT : builder->leniency;
    const char *path = builder->trace.path;
    if (state & FREED && leniency != DEAD_IS_NULL)
        fatal("%s: line %u %s id %u, which line %u freed", path, request.line, verb, request.id,
              state & ~FREED);
    if (state == 0 && request.id != NULL_ID && leniency == STRICT)
        fatal("%s: line %u %s id %u, which no line has allocated", path, request.line, verb,
              request.id);
    if (state == 0 && request.id != NULL_ID && !builder->first_unknown)
        builder->first_unknown = request.line;
    return state & FREED ? 0 : state;
}

static op_t add_malloc(struct trace_builder *builder, struct request request) {
    uint32_t index = state_of(builder, request.id);
    if (index == 0 || index & FREED)
        index = open_slot(builder, request);
    else if (builder->slots[index].emptied)
        builder->slots[index] = (struct slot){.line = request.line};
    else
        fatal("%s: line %u allocates id %u, live since line %u", builder->trace.path, request.line,
              request.id, builder->slots[index].line);
    resize(builder, index, request.size, request.line);
    return make_op(request.letter == 'c' ? OP_CALLOC : OP_MALLOC, index, request.size);
}

static op_t add_realloc(struct trace_builder *builder, struct request request) {
    uint32_t index = slot_to_use(builder, request, "reallocates");
    enum op_kind kind = index ? OP_REALLOC : OP_REALLOC_NULL;
    if (index == 0)
        index = open_slot(builder, request);
    resize(builder, index, request.size, request.line);
    builder->slots[index].emptied = request.size == 0;
    return make_op(kind, index, request.size);
}

static op_t add_free(struct trace_builder *builder, struct request request) {
    uint32_t index = slot_to_use(builder, request, "frees");
    if (index)
        close_slot(builder, index, request);
    return make_op(OP_FREE, index, 0);
}

static op_t add_write(struct trace_builder *builder, struct request request) {
    uint32_t index = slot_to_use(builder, request, "writes to");
    uint64_t size = builder->slots[index].size;
    return make_op(OP_WRITE, index, request.size < size ? request.size : size);
}

/* The last bits stay, so that the sizes are as odd as they were. */
static uint64_t giant_scaled(uint64_t size) {
    if (size >> 32 == 0)
        return size;
    uint64_t pages = (uint64_t)((3 + (log2((double)size) - 32) / 32) * (1 << 19));
    return pages << 12 | (size & 0xfff);
}

static uint64_t scaled(uint64_t size, double scale) {
    if (scale == GIANT_SCALE)
        return giant_scaled(size);
    if (scale == 1 || size == 0)
        return size;
    double product = (double)size * scale + 0.5;
    return product < 1 ? 1 : product < (double)MAX_TOTAL ? (uint64_t)product : MAX_TOTAL;
}

static void append_op(struct trace_builder *builder, uint32_t index, op_t op) {
    struct trace *trace = &builder->trace;
    trace->ops = make_room(trace->ops, &builder->op_capacity, index, sizeof op);
    trace->ops[index] = op;
}

void trace_add(void *context, struct request request) {
    struct trace_builder *builder = context;
    struct trace *trace = &builder->trace;
    if (trace->op_count == MAX_OPS)
        fatal("%s: line %u, more than %s requests, which is the limit", trace->path, request.line,
              with_commas(MAX_OPS));
    if (request.id == NULL_ID && request.letter != 'f')
        fatal("%s: line %u, id -1 stands for NULL and can only be freed", trace->path,
              request.line);
    request.size = scaled(request.size, builder->scale);
    op_t op = request.letter == 'f'   ? add_free(builder, request)
              : request.letter == 'r' ? add_realloc(builder, request)
              : request.letter == 'w' ? add_write(builder, request)
                                      : add_malloc(builder, request);
    append_op(builder, trace->op_count, op);
    trace->origins = make_room(trace->origins, &builder->origin_capacity, trace->op_count,
                               sizeof *trace->origins);
    trace->origins[trace->op_count++] = (struct origin){request.line, request.id};
}

struct trace trace_end(struct trace_builder *builder) {
    struct trace *trace = &builder->trace;
    for (uint32_t index = 1; index < trace->slot_count; index++)
        if (builder->slots[index].line)
            append_op(builder, trace->op_count + trace->cleanup_count++,
                      make_op(OP_FREE, index, 0));
    map_free(&builder->ids);
    free(builder->small_ids);
    free(builder->slots);
    return *trace;
}

void trace_free(struct trace *trace) {
    free(trace->ops);
    free(trace->origins);
}

struct request trace_request(const struct trace *trace, uint32_t index) {
    static const char letters[] = {[OP_MALLOC] = 'a',       [OP_FREE] = 'f',   [OP_REALLOC] = 'r',
                                   [OP_REALLOC_NULL] = 'r', [OP_CALLOC] = 'c', [OP_WRITE] = 'w'};
    op_t op = trace->ops[index];
    struct origin origin = trace->origins[index];
    return (struct request){letters[op_kind(op)], origin.id, op_size(op), origin.line};
}

double trace_bound(const struct trace *trace, unsigned alignment) {
    uint64_t least_heap = alignment >= 16  ? trace->peak_at_16
                          : alignment == 8 ? trace->peak_at_8
                                           : trace->peak_payload;
    return least_heap ? (double)trace->peak_payload / (double)least_heap : 0;
}
