/* A text file line by line, however it was saved: with or without a byte order mark, as UTF-8 or
 * UTF-16, and with any of the three line ends. */
#ifndef DRIVER_TRACE_LINES_H
#define DRIVER_TRACE_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_LINE_LENGTH = 1 << 16, MAX_LINES = 400000000 };

struct lines {
    const char *path;
    uint32_t number; /* of the line last returned */

    FILE *file;
    char *buffer, *at, *end;
    bool after_return;
};

struct lines lines_open(const char *path);
char *lines_next(struct lines *lines); /* valid until the next call; NULL at the end */
void lines_close(struct lines *lines);

#endif
