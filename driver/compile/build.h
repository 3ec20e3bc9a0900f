/* From an allocator's source to a program that runs it. */
#ifndef DRIVER_BUILD_BUILD_H
#define DRIVER_BUILD_BUILD_H

#include "courses/interface.h"
#include "driver/compile/symbols.h"

enum flavour {
    FLAVOUR_FAST,    /* a runner, optimized */
    FLAVOUR_WATCHED, /* a runner that reports every load and store */
    FLAVOUR_PRELOAD, /* a library that replaces a real program's malloc */
};

struct recipe {
    const char *source;
    enum flavour flavour;
    unsigned bits;
    unsigned alignment; /* for a source that lets it be chosen; 0 leaves the default */
    const char *flags;  /* the user's, or NULL */
    bool is_reference;
    bool is_confined; /* none of its code may run before the runner has confined itself */
};

struct build {
    const char *program; /* NULL if it failed */
    const char *log;     /* what the compiler said */
    bool lacks_libc;     /* for this width */
    bool met_limit;      /* of time or memory, or a rule for submissions */
    bool needed_clang;
    const struct interface *interface;
    struct symbols symbols;
};

/* Stops the program if a failure is the machine's and not the file's. */
struct build build_allocator(const struct recipe *recipe);

/* The line of a compiler's messages that is most worth quoting. */
const char *first_error(const char *log);

#endif
