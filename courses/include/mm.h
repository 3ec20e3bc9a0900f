/* Stands in for a course's mm.h when the student has none. Courses disagree about the types, so the
 * driver tries each value of MDRIVER_STAND_IN until the file compiles. */
#ifndef MDRIVER_STAND_IN_MM_H
#define MDRIVER_STAND_IN_MM_H

#include <stddef.h>
#include <stdio.h>
#ifdef MDRIVER_NEEDS_BOOL /* as our own mm.h supplies it */
#include <stdbool.h>
#endif

#if MDRIVER_STAND_IN == 1 /* classic */
int mm_init(void);
#elif MDRIVER_STAND_IN == 2 /* CMU 2011 to 2015 */
int mm_init(void);
void mm_checkheap(int);
#elif MDRIVER_STAND_IN == 3 /* CMU 2016 on, Penn State */
#include <stdbool.h>
bool mm_init(void);
bool mm_checkheap(int);
#elif MDRIVER_STAND_IN == 5 /* Caltech */
#include <stdbool.h>
bool mm_init(void);
void mm_checkheap(void);
#endif

#if MDRIVER_STAND_IN != 4 /* 4 has no prototypes */
void *mm_malloc(size_t);
void mm_free(void *);
void *mm_realloc(void *, size_t);
#endif
#if MDRIVER_STAND_IN != 1 && MDRIVER_STAND_IN != 4
void *mm_calloc(size_t, size_t);
#endif

typedef struct {
    char *teamname, *name1, *id1, *name2, *id2;
} team_t;

#endif
