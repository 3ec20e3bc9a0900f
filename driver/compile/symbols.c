#include "driver/compile/symbols.h"

#include "courses/interface.h"
#include "driver/base/message.h"
#include "driver/compile/toolchain.h"
#include "runner/side.h"

#include <stdlib.h>
#include <string.h>

char *run_nm(const char *path) {
    struct strings argv = {0};
    add_words(&argv, "nm -P");
    add_string(&argv, path);
    return run_binutil(&argv);
}

static void add_global(struct symbols *symbols, const char *name, const char *numbers) {

    char *rest;
    struct global global = {.name = name, .address = strtoull(numbers, &rest, 16)};
    global.size = strtoull(rest, NULL, 16);
    if ((same(name, "team") && global.size <= 5 * sizeof(char *)) ||
        same(name, "mdriver_allocator"))
        return;
    symbols->globals =
        make_room(symbols->globals, &symbols->capacity, symbols->global_count, sizeof global);
    symbols->globals[symbols->global_count++] = global;
    symbols->global_bytes += global.size;
}

/* Each line is "NAME TYPE [VALUE [SIZE]]". */
struct symbols parse_symbols(char *nm_output) {
    struct symbols symbols = {0};
    for (char *line; (line = next_line(&nm_output));) {
        char *space = strchr(line, ' ');
        if (!space || !space[1])
            continue;
        *space = '\0';
        if (space[1] == 'U')
            add_string(&symbols.imports, line);
        else if (space[1] == 'i')
            symbols.runs_at_load = true;
        else if (strchr("bBdDCV", space[1]))
            add_global(&symbols, line, space + 2);
    }
    return symbols;
}

struct global largest_global(const struct symbols *symbols) {
    struct global largest = {"", 0, 0};
    for (size_t i = 0; i < symbols->global_count; i++)
        if (symbols->globals[i].size > largest.size)
            largest = symbols->globals[i];
    return largest;
}

static const char *first_imported(const struct symbols *symbols, const char *names) {
    struct strings calls = {0};
    add_words(&calls, names);
    for (size_t i = 0; i < calls.count; i++)
        if (has_string(&symbols->imports, calls.items[i]))
            return calls.items[i];
    return NULL;
}

const char *outside_memory_call(const struct symbols *symbols) {
    return first_imported(symbols, SIDE_CALLS);
}

void find_array(struct symbols *symbols) {
    enum { SMALLEST_HEAP = 512 };
    struct global largest = largest_global(symbols);
    if (largest.size < SMALLEST_HEAP ||
        first_imported(symbols, "sbrk brk mmap mmap64 malloc calloc " GROWTH_FUNCTIONS))
        return;
    symbols->array = largest;
    symbols->global_bytes -= largest.size;
    for (size_t i = 0; i < symbols->global_count; i++)
        symbols->globals[i].size *= symbols->globals[i].name != largest.name;
}
