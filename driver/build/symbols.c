#include "driver/build/symbols.h"

#include "driver/base/message.h"
#include "driver/build/toolchain.h"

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

const char *outside_memory_call(const struct symbols *symbols) {
    static const char *const calls[] = {
        "malloc", "calloc",         "realloc",       "reallocarray", "free", "memalign", "valloc",
        "strdup", "posix_memalign", "aligned_alloc", "sbrk",         "brk",  "mmap",     "mmap64"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (has_string(&symbols->imports, calls[i]))
            return calls[i];
    return NULL;
}
