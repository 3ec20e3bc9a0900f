#include "driver/compile/redirect.h"

#include "driver/compile/toolchain.h"
#include "memory/system.h"
#include "runner/quiet.h"
#include "runner/side.h"

#define WATCHED_CALLS                                                                              \
    "memcpy memmove memset bzero mem_memcpy mem_memset mm_memcpy mm_memset mem_read mem_write "    \
    "mem_sbrk mm_sbrk __assert_fail"

struct renaming {
    struct strings argv, done;
    const struct symbols *symbols;
};

/* The first new name that a call gets is the one that it keeps. */
static void rename_calls(struct renaming *renaming, const char *calls, const char *pattern) {
    struct strings names = {0};
    add_words(&names, calls);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (has_string(&renaming->symbols->imports, name) && !has_string(&renaming->done, name))
            add_list(&renaming->argv, "--redefine-sym",
                     format("%s=%s", name, replaced(pattern, "%", name)), NULL);
        add_string(&renaming->done, name);
    }
}

/* runner/calls.c finds these parts by their new names, to start each replay afresh. */
static void name_parts(struct strings *argv, const struct symbols *symbols) {
    add_words(argv, "--rename-section .data=mdriver_data --rename-section .bss=mdriver_bss "
                    "--rename-section .init_array=mdriver_constructors --rename-section "
                    ".ctors=mdriver_constructors");
    if (symbols->array.size)
        add_list(argv, "--redefine-sym", format("%s=mdriver_array", symbols->array.name), NULL);
}

/* The student's names become local, so `malloc` or `main` cannot clash with libc's or ours. */
void redirect(const char *object, const struct recipe *recipe, const struct interface *interface,
              const struct symbols *symbols, bool int_increment) {
    struct renaming renaming = {.symbols = symbols};
    bool is_watched = recipe->flavour == FLAVOUR_WATCHED, is_standalone = interface->is_standalone;
    add_words(&renaming.argv, "objcopy --keep-global-symbol=mdriver_allocator --wildcard "
                              "--keep-global-symbol=__x86.get_pc_thunk.*");
    if (is_standalone && int_increment)
        rename_calls(&renaming, "sbrk", "system_sbrk_int");
    if (is_watched)
        rename_calls(&renaming,
                     is_standalone ? WATCHED_CALLS " sbrk ds_sbrk munmap mem_unmap munmap_to_system"
                                   : WATCHED_CALLS " malloc calloc realloc free",
                     "watched_%");
    if (is_standalone) {
        rename_calls(&renaming, SYSTEM_CALLS, "system_%");
        name_parts(&renaming.argv, symbols);
    }
    if (int_increment)
        rename_calls(&renaming, "mem_sbrk", "mem_sbrk_int");
    if (recipe->flavour == FLAVOUR_FAST)
        rename_calls(&renaming, SIDE_CALLS, "side_%");
    if (recipe->flavour != FLAVOUR_PRELOAD)
        rename_calls(&renaming, PRINTING_CALLS, "quiet_%");
    if (recipe->is_confined)
        add_words(&renaming.argv,
                  format("-R .preinit_array* -R .init_array%s* -R .ctors%s* -R .init -R .interp",
                         is_standalone ? "." : "", is_standalone ? "." : ""));
    add_string(&renaming.argv, object);
    run_binutil(&renaming.argv);
    if (symbols->array.size) { /* objcopy cannot do this while it makes the rest local */
        struct strings argv = {0};
        add_list(&argv, "objcopy", "--globalize-symbol=mdriver_array", object, NULL);
        run_binutil(&argv);
    }
}
