/* Where the courses' drivers have a message for a fault, ours starts with the same words, so that a
 * search for them still finds help. */
#include "driver/run/fault.h"

#include "driver/base/text.h"
#include "driver/compile/adapter.h"
#include "driver/trace/write.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

enum { NEAR_HEAP = 1 << 20 };

const char *fault_name(enum fault_kind kind) {
    static const char *const names[FAULT_KINDS] = {
        [FAULT_NONE] = "none",
        [FAULT_INIT] = "init",
        [FAULT_NULL] = "null",
        [FAULT_MISALIGNED] = "misaligned",
        [FAULT_OUTSIDE] = "outside-heap",
        [FAULT_OVERLAP] = "overlap",
        [FAULT_GARBLED] = "garbled",
        [FAULT_NOT_PRESERVED] = "not-preserved",
        [FAULT_NOT_ZEROED] = "not-zeroed",
        [FAULT_TOO_SMALL] = "too-small",
        [FAULT_NOT_NULL] = "not-null",
        [FAULT_RELEASED] = "released",
        [FAULT_CHECKER] = "checker",
        [FAULT_UNSTEADY] = "unsteady",
        [FAULT_RESUME] = "resume",
        [FAULT_PAYLOAD_WRITE] = "payload-write",
        [FAULT_PAST_BREAK] = "past-break",
        [FAULT_BELOW_HEAP] = "below-heap",
        [FAULT_UNWRITTEN] = "unwritten-read",
        [FAULT_COPY_RANGE] = "copy-range",
        [FAULT_LIBC_CALL] = "libc-call",
        [FAULT_ASSERTION] = "assertion",
        [FAULT_CRASH] = "crash",
        [FAULT_HANG] = "hang",
        [FAULT_EXIT] = "exit",
        [FAULT_FORBIDDEN] = "forbidden-call",
        [FAULT_TIMEOUT] = "timeout",
        [FAULT_BUILD] = "compile",
        [FAULT_GLOBALS] = "globals",
    };
    return names[kind];
}

const char *describe_address(const struct run *run, uint64_t address) {
    uint64_t start = run->outcome.heap_start;
    if (run->outcome.facts.is_foreign ||
        address + NEAR_HEAP - start > run->outcome.heap_span + 2 * (uint64_t)NEAR_HEAP)
        return format("0x%" PRIx64, address);
    return address < start ? format("heap-0x%" PRIx64, start - address)
                           : format("heap+0x%" PRIx64, address - start);
}

const char *describe_block(const struct run *run, const struct trace *trace,
                           const struct live_block *block) {
    if (block->op >= trace->op_count)
        return "a live block";
    struct request request = trace_request(trace, block->op);
    const char *history =
        format(", %s at line %u", request.letter == 'r' ? "resized" : "allocated", request.line);
    return format("block %u (%s at %s%s)", request.id, counted(block->size, "byte"),
                  describe_address(run, block->address), request.line ? history : "");
}

static const char *describe_size(uint64_t size) {
    if (size <= MAX_OP_SIZE)
        return format("%" PRIu64, size);
    return size == UINT64_MAX ? "SIZE_MAX" : format("SIZE_MAX - %" PRIu64, UINT64_MAX - size);
}

const char *function_for(const struct run *run, const struct trace *trace, uint64_t op) {
    const struct interface *row = run->interface;
    const struct facts *facts = &run->outcome.facts;
    if (op >= trace->op_count)
        return row->init ? function_of(row->init) : "the start-up code";
    char letter = trace_request(trace, (uint32_t)op).letter;
    return function_of(letter == 'f'                         ? row->free
                       : letter == 'r' && facts->has_realloc ? row->realloc
                       : letter == 'c' && facts->has_calloc  ? row->calloc
                                                             : row->malloc);
}

const char *describe_call(const struct run *run, const struct trace *trace, uint64_t op) {
    const char *function = function_for(run, trace, op);
    if (op >= trace->op_count)
        return run->interface->init ? format("%s()", function) : function;
    struct request request = trace_request(trace, (uint32_t)op);
    const char *block = op_passes_null(trace->ops[op]) ? "NULL" : format("block %u", request.id),
               *size = describe_size(request.size);
    if (request.letter == 'f')
        return format("%s(%s)", function, block);
    if (request.letter == 'r' && !run->outcome.facts.has_realloc)
        return format("%s(%s) or %s(%s), in place of realloc,", function, size,
                      function_of(run->interface->free), block);
    if (request.letter == 'r')
        return format("%s(%s, %s)", function, block, size);
    if (request.letter != 'c' || !run->outcome.facts.has_calloc)
        return format("%s(%s)", function, size);
    if (request.size > MAX_OP_SIZE)
        return format("%s(SIZE_MAX / 2 + 2, 2)", function);
    int factor = request.size % 4 == 0 ? 4 : 1;
    return format("%s(%" PRIu64 ", %d)", function, request.size / (unsigned)factor, factor);
}

/* Whose turn it was when the runner ended. */
static const char *culprit(const struct run *run, const struct trace *trace) {
    switch (run->progress.phase) {
    case PHASE_START:
        return "the file's start-up code";
    case PHASE_CHECKER:
        return format("the heap checker, called after %s,",
                      describe_call(run, trace, run->progress.op));
    case PHASE_RESTART:
        return "mm_resume()";
    case PHASE_TIMING:
    case PHASE_LIBC:
        return "a timed replay, after the checked ones had passed,";
    default:
        return describe_call(run, trace, run->progress.op);
    }
}

static const char *about_refusal(const struct run *run) {
    const struct outcome *outcome = &run->outcome;
    int64_t increment = (int64_t)outcome->refused_increment;
    if (!outcome->sbrk_refused)
        return "";
    if (outcome->facts.is_standalone && !run->task.refuse_sbrk_from)
        return format(" Ran out of memory: %s more were refused, with %s held of %s.",
                      human_bytes((uint64_t)increment), human_bytes(outcome->heap_size),
                      human_bytes(run->task.heap_limit));
    if (increment < 0 || (increment > INT32_MAX && increment <= UINT32_MAX))
        return format(" mem_sbrk had refused an increment of %d: the heap cannot shrink.",
                      (int32_t)increment);
    if (run->task.refuse_sbrk_from)
        return " The call for more memory had been made to fail.";
    return format(" Ran out of memory: mem_sbrk refused %s more with the heap at %s of %s.",
                  human_bytes((uint64_t)increment), human_bytes(outcome->heap_size),
                  human_bytes(run->task.heap_limit));
}

static const char *about_null(const struct run *run, const struct trace *trace) {
    const char *call = describe_call(run, trace, run->progress.op);
    return format("%.*s failed. %s returned NULL.%s%s", (int)strcspn(call, "("), call, call,
                  about_refusal(run),
                  run->outcome.sbrk_refused ? format(" The trace never has more than %s live.",
                                                     human_bytes(trace->peak_payload))
                                            : "");
}

static const char *about_placement(const struct run *run, const struct trace *trace) {
    const struct outcome *outcome = &run->outcome;
    const struct fault *fault = &outcome->fault;
    const char *payload = format("Payload (0x%" PRIx64 ":0x%" PRIx64 ")", fault->address,
                                 fault->address + fault->size - 1);
    if (fault->kind == FAULT_MISALIGNED)
        return format("Payload address (0x%" PRIx64 ") not aligned to %" PRIu64 " bytes",
                      fault->address, run->task.alignment);
    if (fault->kind == FAULT_OUTSIDE && outcome->facts.is_standalone)
        return format("%s lies outside heap: the allocator does not hold all of it%s", payload,
                      outcome->sbrk_refused ? format(".%s", about_refusal(run)) : "");
    if (fault->kind == FAULT_OUTSIDE)
        return format("%s lies outside heap (0x%" PRIx64 ":0x%" PRIx64 ")%s", payload,
                      outcome->heap_start, outcome->heap_start + outcome->heap_size - 1,
                      outcome->sbrk_refused ? format(".%s", about_refusal(run)) : "");
    return format("%s overlaps another payload (0x%" PRIx64 ":0x%" PRIx64 "), that of %s", payload,
                  fault->block.address, fault->block.address + fault->block.size - 1,
                  describe_block(run, trace, &fault->block));
}

static const char *about_contents(const struct run *run, const struct trace *trace) {
    const struct fault *fault = &run->outcome.fault;
    uint64_t offset = fault->address - fault->block.address;
    if (fault->kind == FAULT_NOT_ZEROED)
        return format("%s returned a block whose byte %" PRIu64 " is not 0", culprit(run, trace),
                      offset);
    if (fault->kind == FAULT_NOT_PRESERVED)
        return format("%s did not preserve the data from old block: %s wrong, starting at "
                      "byte %" PRIu64 " of %" PRIu64,
                      function_for(run, trace, run->progress.op), counted(fault->detail, "byte"),
                      offset, fault->block.size);
    return format("%s has %s, starting at byte %" PRIu64 "%s",
                  describe_block(run, trace, &fault->block), counted(fault->detail, "garbled byte"),
                  offset, run->progress.phase == PHASE_VERIFY ? ", at the end of the trace" : "");
}

static const char *about_access(const struct run *run, const struct trace *trace) {
    const struct fault *fault = &run->outcome.fault;
    const char *bytes = counted(fault->size, "byte"),
               *where = describe_address(run, fault->address);
    const char *verb = fault->detail ? "wrote" : "read";
    uint64_t start = run->outcome.heap_start;
    switch (fault->kind) {
    case FAULT_PAYLOAD_WRITE:
        return format("wrote %s into a block that is in use: at %s, in the payload of %s", bytes,
                      where, describe_block(run, trace, &fault->block));
    case FAULT_PAST_BREAK:
        if (run->outcome.facts.is_standalone)
            return format("%s %s of memory that it never got, or has given back: at %s", verb,
                          bytes, where);
        return format("%s %s past the break: at %s, and the heap ends at %s", verb, bytes, where,
                      describe_address(run, start + run->outcome.heap_size));
    case FAULT_BELOW_HEAP:
        return format("%s %s before the start of the heap: at %s", verb, bytes, where);
    case FAULT_UNWRITTEN:
        return format("read %s of heap that was never written: at %s", bytes, where);
    default:
        if (fault->detail)
            return format("used memcpy on %s that overlap their target, which takes memmove",
                          bytes);
        return format("copied too much: %s out of %s", bytes,
                      describe_block(run, trace, &fault->block));
    }
}

static const char *about_ending(const struct run *run, const struct trace *trace) {
    const struct fault *fault = &run->outcome.fault;
    const char *who = culprit(run, trace);
    switch (fault->kind) {
    case FAULT_HANG:
        return format("%s hangs: it never returns", who);
    case FAULT_EXIT:
        return format("%s called exit(%" PRIu64 ")", who, fault->detail);
    case FAULT_FORBIDDEN:
        return format(
            "%s made a forbidden system call: an allocator may not use files, processes or sockets",
            who);
    case FAULT_TIMEOUT:
        return format("the time limit ran out during %s",
                      run->progress.phase >= PHASE_TIMING ? "the timed replays" : who);
    default:
        return format("%s crashed: %s (signal %d)%s%s", who, strsignal((int)fault->detail),
                      (int)fault->detail,
                      run->task.watch && fault->detail == SIGSEGV
                          ? format(" at address %s", describe_address(run, fault->address))
                          : "",
                      run->outcome.sbrk_refused ? format(".%s", about_refusal(run)) : "");
    }
}

static const char *message_of(const struct run *run, const struct trace *trace) {
    const struct fault *fault = &run->outcome.fault;
    switch (fault->kind) {
    case FAULT_INIT:
        return format("%s failed.%s", function_for(run, trace, NO_OP), about_refusal(run));
    case FAULT_NULL:
        return about_null(run, trace);
    case FAULT_MISALIGNED:
    case FAULT_OUTSIDE:
    case FAULT_OVERLAP:
        return about_placement(run, trace);
    case FAULT_GARBLED:
    case FAULT_NOT_PRESERVED:
    case FAULT_NOT_ZEROED:
        return about_contents(run, trace);
    case FAULT_TOO_SMALL:
        return format("%s returned a block, not NULL: its size must have overflowed",
                      culprit(run, trace));
    case FAULT_NOT_NULL:
        return "mm_realloc with size 0 returned non-NULL.";
    case FAULT_RELEASED:
        return format("%s gave back %s at %s, where %s is still in use", culprit(run, trace),
                      counted(fault->size, "byte"), describe_address(run, fault->address),
                      describe_block(run, trace, &fault->block));
    case FAULT_CHECKER:
        return format("%s found the heap inconsistent: it returned %d", culprit(run, trace),
                      (int)fault->detail);
    case FAULT_RESUME:
        return format("the heap could not be resumed: %s", printable(fault->text));
    case FAULT_LIBC_CALL:
        return format("called libc's %s: all memory must come from mem_sbrk",
                      printable(fault->text));
    case FAULT_ASSERTION:
        return format("failed an assertion: %s", printable(fault->text));
    case FAULT_UNSTEADY:
        return "a second run on the same requests ended with another heap";
    default:
        return (fault->kind < FAULT_CRASH ? about_access : about_ending)(run, trace);
    }
}

struct finding describe_fault(const struct run *run, const struct trace *trace) {
    struct finding finding = {.kind = run_fault(run), .message = message_of(run, trace)};
    bool is_timed = run->progress.phase == PHASE_TIMING || run->progress.phase == PHASE_LIBC;
    uint64_t op = run->progress.phase == PHASE_START ? NO_OP : run->progress.op;
    finding.progress = run->progress.pass * trace->op_count + (op == NO_OP ? 0 : op);
    if (op != NO_OP && !is_timed) {
        struct request request = trace_request(trace, (uint32_t)op);
        finding.trace_line = request.line;
        finding.request =
            request.size > MAX_OP_SIZE ? describe_call(run, trace, op) : request_text(request);
    }
    if (run->progress.pass > 0 && !is_timed && finding.kind != FAULT_TIMEOUT)
        finding.message =
            format("%s%s It fails only on a second run, so mm_init leaves some global as it was.",
                   finding.message, ends_with(finding.message, ".") ? "" : ".");
    return finding;
}

struct finding describe_slip(const struct run *run, const struct trace *trace,
                             const struct slip *slip) {
    struct run then = *run;
    then.outcome.fault = slip->fault;
    then.outcome.heap_size = slip->heap_size;
    then.progress =
        (struct progress){PHASE_CALL, .op = slip->op < trace->op_count ? slip->op : NO_OP};
    return describe_fault(&then, trace);
}

const char *severity_name(enum severity severity) {
    return (const char *[]){"fault", "hazard", "remark"}[severity];
}
