/* The one way out for an error, and memory that cannot fail. */
#ifndef DRIVER_BASE_MESSAGE_H
#define DRIVER_BASE_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum exit_status { EXIT_OK = 0, EXIT_ALLOCATOR_FAILED = 1, EXIT_BAD_INPUT = 2 };

/* Prints one line on stderr and exits with EXIT_BAD_INPUT. */
__attribute__((format(printf, 1, 2))) _Noreturn void fatal(const char *format, ...);

/* Has every later error say whom it is about. */
void name_subject(const char *name);

/* Something that the user should know and that is no failure. Grading scripts take any stderr for
 * one, so notes go to stdout unless that is kept for data. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
void keep_stdout_for_data(void);

/* A line that the next one replaces. Shown only on a terminal, and only once a run has lasted. */
__attribute__((format(printf, 1, 2))) void show_progress(const char *format, ...);
void clear_progress(void);
void hide_progress(void);

enum colour { COLOUR_BAD = 31, COLOUR_GOOD = 32, COLOUR_STRONG = 1 };
const char *coloured(FILE *stream, enum colour colour, const char *text);

void *allocate(size_t count, size_t size); /* zeroed */

/* Returns `array` with room for element `index`, doubling `*capacity` as needed. */
void *make_room(void *array, size_t *capacity, size_t index, size_t size);

double seconds_now(void);

#endif
