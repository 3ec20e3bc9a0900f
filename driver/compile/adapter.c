#include "driver/compile/adapter.h"

#include "driver/base/message.h"

#include <string.h>

enum { NAMED_FUNCTIONS = 6 };

const char *function_of(const char *entry) {
    return format("%.*s", (int)strcspn(entry, "("), entry);
}

/* CMU's files spell mm_malloc as malloc, so a row with an init is known by that alone. */
const struct interface *interface_of(const struct code *code) {
    for (const struct interface *row = INTERFACES; row->malloc; row++)
        if ((!row->init || find_function(code, function_of(row->init))) &&
            (!row->is_standalone || find_function(code, function_of(row->malloc))) &&
            has_signs(code, row->signs, MAX_SIGNS))
            return row;
    return NULL;
}

const struct interface *interface_named(const char *functions) {
    struct interface *row = allocate(1, sizeof *row);
    *row = NAMELESS_INTERFACE;
    const char **entries[] = {&row->malloc, &row->free, &row->realloc, &row->calloc, &row->init};
    struct strings roles = {0}, words = {0};
    add_words(&roles, "malloc free realloc calloc init");
    add_words(&words, replaced(functions, ",", " "));
    for (size_t i = 0; i < words.count && words.count <= roles.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '='),
                   *name = equals ? equals + 1 : word;
        if (!*name ||
            name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
            fatal("--functions: '%s' is not the name of a function", name);
        *entries[equals ? choose("role", format("%.*s", (int)(equals - word), word), &roles) : i] =
            name;
    }
    if (!row->malloc || !row->free)
        fatal("--functions takes MALLOC,FREE and perhaps REALLOC,CALLOC,INIT, as in get,put or "
              "get,put,init=start");
    return row;
}

const char *about_unknown_interface(const char *source, const struct code *code,
                                    const struct interface *named) {
    struct strings found = linkage_of(code).functions;
    size_t more = found.count > NAMED_FUNCTIONS ? found.count - NAMED_FUNCTIONS : 0;
    found.count -= more;
    const char *has = found.count ? format("%s%s", joined(&found, ", "),
                                           more ? format(" and %zu more", more) : "")
                                  : "no function";
    if (named)
        return format("%s defines %s, but not %s", source, has, named->malloc);
    if (!ends_with(source, ".c") && !ends_with(source, ".C"))
        return format(
            "%s is C++ and defines %s; only C is run, or a shared library that has malloc and free",
            source, has);
    return format(
        "%s defines %s, and no allocator that we know; --functions MALLOC,FREE names another",
        source, has);
}

/* ---- Writing the adapter ---- */

struct adapter {
    FILE *out;
    const struct code *code;
    const struct strings *elsewhere;
};

/* A function with the usual arguments is called directly, so that no wrapper shows in its time. Any
 * other is called without its prototype, since terms differ in the types. */
static void print_function(const struct adapter *adapter, const char *role, const char *parameters,
                           const char *entry) {
    const char *name = entry ? function_of(entry) : "MDRIVER_NONE",
               *arguments = entry ? strchr(entry, '(') : NULL;
    if (entry && !find_function(adapter->code, name) && has_string(adapter->elsewhere, name)) {
        fprintf(adapter->out, "extern int mdriver_own_%s() __asm__(\"%s\");\n", role, name);
        name = format("mdriver_own_%s", role);
    }
    fprintf(adapter->out, "#define MDRIVER_OWN_%s %s\n#define MDRIVER_%s %s\n", role, name, role,
            arguments ? format("mdriver_%s", role) : name);
    const char *const words[][2] = {{"START", "mdriver_start()"},
                                    {"LENGTH", "mdriver_length()"},
                                    {"SIZE", "mdriver_size"},
                                    {"BLOCK", "mdriver_block"}};
    for (size_t i = 0; arguments && i < sizeof words / sizeof *words; i++)
        arguments = replaced(arguments, words[i][0], words[i][1]);
    if (arguments)
        fprintf(adapter->out,
                "static void *mdriver_%s(%s) { void *(*volatile mdriver_call)() = (void *(*)())%s; "
                "return mdriver_call%s; }\n",
                role, parameters, name, arguments);
}

/* A header may promise what the file lacks, as mm_checkheap to one that has only mm_check. */
static const char *first_defined(const struct adapter *adapter, const char *entries) {
    struct strings choices = {0};
    if (entries && strchr(entries, '('))
        add_string(&choices, entries);
    else if (entries)
        add_words(&choices, entries);
    for (size_t i = 0; i < choices.count; i++)
        if (find_function(adapter->code, function_of(choices.items[i])) ||
            has_string(adapter->elsewhere, function_of(choices.items[i])))
            return choices.items[i];
    return NULL;
}

static const char *macro_or(const struct code *code, const char *macro, const char *otherwise) {
    return macro && find_phrase(code, format("#define %s", macro)) ? macro : otherwise;
}

void print_adapter(FILE *out, const struct interface *row, const struct code *code,
                   const struct strings *elsewhere, bool with_checker) {
    const struct adapter *adapter = &(struct adapter){out, code, elsewhere};
    const char *size = "__SIZE_TYPE__ mdriver_size", *block = "void *mdriver_block";
    fputs("#line 1 \"the driver's adapter\"\n", out);
    print_function(adapter, "INIT", "void", row->init);
    print_function(adapter, "MALLOC", size, row->malloc);
    print_function(adapter, "FREE", block, row->free);
    print_function(adapter, "REALLOC", format("%s, %s", block, size),
                   first_defined(adapter, row->realloc));
    print_function(adapter, "CALLOC", NULL, first_defined(adapter, row->calloc));
    print_function(adapter, "CHECKER", NULL,
                   with_checker ? first_defined(adapter, row->checkers) : NULL);
    print_function(adapter, "WALK", NULL, first_defined(adapter, "mm_heapwalk"));
    print_function(adapter, "RESUME", NULL, first_defined(adapter, "mm_resume"));
    fprintf(
        out,
        "#define MDRIVER_USUAL_ALIGNMENT %u\n#define MDRIVER_TERMS %d, %d, %d, (void *)(%s), %s\n",
        row->alignment, row->memory, row->sbrk_fails_with_null, row->is_standalone,
        macro_or(code, row->address, "0"), macro_or(code, row->page_size, "4096"));
    fputs(find_declaration(code, "ALIGNMENT") ? "#define MDRIVER_HAS_ALIGNMENT\n" : "", out);
    fputs(find_declaration(code, "team") && find_phrase(code, "team =")
              ? "#define MDRIVER_HAS_team\n"
              : "",
          out);
    fputs("#include \"runner/adapter.h\"\n", out);
}
