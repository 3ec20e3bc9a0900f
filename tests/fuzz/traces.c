/* For libFuzzer: any bytes give either a message or a trace that is safe to replay.
 *
 * The reader leaves by exit() and frees nothing on the way, so the linker sends those calls here.
 */
#include "driver/base/text.h"
#include "driver/trace/trace.h"

#include <setjmp.h>
#include <stdlib.h>

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
FILE *__real_fopen(const char *path, const char *mode);
int __real_fclose(FILE *file);
_Noreturn void __real_exit(int status);

enum { MAX_HELD = 4096 };

static jmp_buf refused;
static bool is_reading;
static FILE *input;
static void *held[MAX_HELD];
static size_t held_count;

static void *hold(void *memory) {
    if (is_reading && held_count < MAX_HELD)
        held[held_count++] = memory;
    return memory;
}

static void let_go(const void *memory) {
    for (size_t i = 0; i < held_count; i++)
        held[i] = held[i] == memory ? NULL : held[i];
}

void *__wrap_calloc(size_t count, size_t size) {
    return hold(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
    let_go(memory);
    return hold(__real_realloc(memory, size));
}

void __wrap_free(void *memory) {
    let_go(memory);
    __real_free(memory);
}

FILE *__wrap_fopen(const char *path, const char *mode) {
    return is_reading ? input : __real_fopen(path, mode);
}

int __wrap_fclose(FILE *file) {
    return file == input ? 0 : __real_fclose(file);
}

_Noreturn void __wrap_exit(int status) {
    if (is_reading)
        longjmp(refused, 1);
    __real_exit(status);
}

/* No op may free or resize a slot that holds no block, or write past its block. */
static void expect_replayable(const struct trace *trace) {
    uint64_t *sizes = calloc(trace->slot_count, sizeof *sizes); /* plus 1; 0 for no block */
    for (uint32_t i = 0;
         trace->largest_request <= MAX_OP_SIZE && i < trace->op_count + trace->cleanup_count; i++) {
        op_t op = trace->ops[i];
        enum op_kind kind = op_kind(op);
        if (op_slot(op) >= trace->slot_count || (op_slot(op) == 0 && kind != OP_FREE))
            abort();
        uint64_t *size = &sizes[op_slot(op)];
        bool needs_block =
            kind == OP_REALLOC || kind == OP_WRITE || (kind == OP_FREE && op_slot(op));
        if (needs_block ? *size == 0 : *size > 1)
            abort();
        if (kind == OP_WRITE && op_size(op) >= *size)
            abort();
        *size = kind == OP_WRITE ? *size : kind == OP_FREE ? 0 : op_size(op) + 1;
    }
    free(sizes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (length == 0)
        return 0;
    input = fmemopen((void *)bytes, length, "r");
    is_reading = true;
    if (setjmp(refused) == 0) {
        struct trace trace =
            trace_read(length % 2 ? "fuzz.rep" : "fuzz.script", length % 3 ? 1 : 1.5);
        expect_replayable(&trace);
    }
    is_reading = false;
    while (held_count > 0)
        __real_free(held[--held_count]);
    __real_fclose(input);
    input = NULL;
    return 0;
}
