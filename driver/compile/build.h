/* From an allocator's source to a program that runs it. */
#ifndef DRIVER_BUILD_BUILD_H
#define DRIVER_BUILD_BUILD_H

#include "courses/interface.h"
#include "driver/compile/handout.h"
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
    unsigned alignment;            /* for a source that lets it be chosen; 0 leaves the default */
    const char *flags;             /* the user's, or NULL */
    const struct handout *handout; /* whose Makefile's flags come before those; or NULL */
    const struct interface *interface; /* NULL to go by what the file defines */
    const char *fence;                 /* a submission's own folder or file, or NULL */
    bool omits_checker;                /* and lets the calls that only it makes go unresolved */
    bool is_reference;
    bool is_confined; /* none of its code may run before the runner has confined itself */
};

struct build {
    const char *program;     /* NULL if it failed */
    const char *log;         /* what the compiler said */
    bool lacks_libc;         /* for this width */
    bool met_limit;          /* of time or memory, or a rule for submissions */
    const char *refusal;     /* in one sentence, if it is no allocator that we can run */
    struct strings siblings; /* the other sources that were compiled */
    bool needed_clang;
    bool failed_to_link, lacks_header;
    const char *dead_checker; /* why the file's checker had to be left out, or NULL */
    const struct interface *interface;
    struct symbols symbols;
};

/* Stops the program if a failure is the machine's and not the file's. */
struct build build_allocator(const struct recipe *recipe);

#endif
