/* The ways in which courses ask for an allocator to be written. Each is one row of a table. */
#ifndef COURSES_INTERFACE_H
#define COURSES_INTERFACE_H

#include "courses/course.h"
#include "memory/memory.h"

/* Courses disagree about the types in mm.h, so include/mm.h has these variants. */
enum stand_in {
    STAND_IN_CLASSIC = 1,
    STAND_IN_CMU_2011,
    STAND_IN_CMU_2016,
    STAND_IN_UNTYPED,
    STAND_IN_CALTECH
};

struct interface {
    /* Each is a function's name or, if it needs other arguments than the usual ones, a call of it.
     * In a call, SIZE and BLOCK stand for the request, and START and LENGTH for the heap. Only
     * `malloc` and `free` must be there. */
    const char *init, *malloc, *free, *realloc, *calloc;
    const char *checkers; /* names, of which the first that the file defines is used */

    /* A file has this interface if it defines `malloc` and any `init`, and its code has every sign.
     * A sign is a run of tokens, and one that starts with ! must be absent. The first row wins. */
    const char *signs[MAX_SIGNS];

    const char *course;     /* whose rules apply unless others are named */
    unsigned alignment;     /* unless the file's own ALIGNMENT is larger */
    enum stand_in stand_in; /* the one to try first */
    enum memory_kind memory;
    bool sbrk_fails_with_null;

    /* It stands on the system and not on memlib: its calls of sbrk and mmap are the heap, and each
     * replay starts from fresh globals. With no such calls, its largest array is the heap. */
    bool is_standalone;
    bool has_twin;         /* the same file may have the next row's allocator as well */
    const char *address;   /* the macro that says where its heap must lie */
    const char *page_size; /* the macro that says how far its growth function goes */

    /* What its traces must keep within, where that is not 0. */
    uint64_t heap_size, largest_request, size_step;
};

/* The course's own functions for memory. A source that defines one is never compiled. */
#define GROWTH_FUNCTIONS                                                                           \
    "mem_sbrk mm_sbrk mem_map mmap_from_system csbrk my_sbrk sf_mem_grow sf_sbrk ds_sbrk "         \
    "heap_segment_start"

extern const struct interface INTERFACES[]; /* ends with a row whose `malloc` is NULL */
extern const struct interface TEXTBOOK_INTERFACE;
extern const struct interface NAMELESS_INTERFACE; /* for names that the user gives */

#endif
