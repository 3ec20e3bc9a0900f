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
     * In a call, SIZE and BLOCK stand for the request, and START and LENGTH for the heap. */
    const char *init, *malloc, *free, *realloc, *calloc;
    const char *checkers; /* names, of which the first that the file defines is used */

    /* A file has this interface if it defines `init` and `malloc`, and its code has every sign.
     * A sign is a run of tokens, and one that starts with ! must be absent. The first row wins. */
    const char *signs[MAX_SIGNS];

    const char *course;     /* whose rules apply unless others are named */
    unsigned alignment;     /* unless the file's own ALIGNMENT is larger */
    enum stand_in stand_in; /* the one to try first */
    enum memory_kind memory;
    bool sbrk_fails_with_null;
};

extern const struct interface INTERFACES[]; /* ends with a row whose `malloc` is NULL */
extern const struct interface TEXTBOOK_INTERFACE;

#endif
