#include "driver/compile/adapter.h"

#include <string.h>

const char *function_of(const char *entry) {
    return format("%.*s", (int)strcspn(entry, "("), entry);
}

const struct interface *interface_of(const struct code *code) {
    for (const struct interface *interface = INTERFACES; interface->malloc; interface++)
        if (find_function(code, function_of(interface->init)) &&
            has_signs(code, interface->signs, MAX_SIGNS))
            return interface;
    return NULL;
}

/* A function with the usual arguments is called directly, so that no wrapper shows in its time. */
static void print_function(FILE *out, const char *role, const char *parameters, const char *entry) {
    if (!entry || !strchr(entry, '(')) {
        fprintf(out, "#define MDRIVER_%s %s\n", role, entry ? entry : "MDRIVER_NONE");
        return;
    }
    const char *call =
        replaced(replaced(entry, "START", "mdriver_start()"), "LENGTH", "mdriver_length()");
    fprintf(out,
            "#define MDRIVER_%s mdriver_%s\nstatic __typeof__(%s) mdriver_%s(%s) { return %s; }\n",
            role, role, replaced(replaced(call, "SIZE", "0"), "BLOCK", "0"), role, parameters,
            replaced(replaced(call, "SIZE", "mdriver_size"), "BLOCK", "mdriver_block"));
}

/* A header may promise what the file lacks, as mm_checkheap to one that has only mm_check. */
static const char *first_defined(const struct code *code, const char *entries) {
    struct strings choices = {0};
    if (entries && strchr(entries, '('))
        add_string(&choices, entries);
    else if (entries)
        add_words(&choices, entries);
    for (size_t i = 0; i < choices.count; i++)
        if (find_function(code, function_of(choices.items[i])))
            return choices.items[i];
    return NULL;
}

void print_adapter(FILE *out, const struct interface *interface, const struct code *code,
                   bool with_checker) {
    const char *size = "__SIZE_TYPE__ mdriver_size", *block = "void *mdriver_block";
    fputs("#line 1 \"the driver's adapter\"\n", out);
    print_function(out, "INIT", "void", interface->init);
    print_function(out, "MALLOC", size, interface->malloc);
    print_function(out, "FREE", block, interface->free);
    print_function(out, "REALLOC", format("%s, %s", block, size),
                   first_defined(code, interface->realloc));
    print_function(out, "CALLOC", NULL, first_defined(code, interface->calloc));
    print_function(out, "CHECKER", "void",
                   with_checker ? first_defined(code, interface->checkers) : NULL);
    print_function(out, "WALK", NULL, first_defined(code, "mm_heapwalk"));
    print_function(out, "RESUME", NULL, first_defined(code, "mm_resume"));
    fprintf(out,
            "#define MDRIVER_USUAL_ALIGNMENT %u\n#define MDRIVER_MEMORY %d\n#define "
            "MDRIVER_SBRK_FAILS_WITH_NULL %d\n",
            interface->alignment, interface->memory, interface->sbrk_fails_with_null);
    fputs(find_declaration(code, "ALIGNMENT") ? "#define MDRIVER_HAS_ALIGNMENT\n" : "", out);
    fputs(find_declaration(code, "team") && find_phrase(code, "team =")
              ? "#define MDRIVER_HAS_team\n"
              : "",
          out);
    fputs("#include \"runner/adapter.h\"\n", out);
}
