/* The calls by which an allocator prints. The driver renames them to these. */
#ifndef RUNNER_QUIET_H
#define RUNNER_QUIET_H

#include <stdarg.h>
#include <stdio.h>

#define PRINTING_CALLS "printf fprintf vprintf vfprintf puts fputs putchar fputc putc fwrite"

/* A pass may print this often, which takes a fraction of a second; and a timed replay this often.
 */
enum { MOST_SHOWN_PRINTS = 30000, MOST_TIMED_PRINTS = 200000 };

__attribute__((format(printf, 1, 2))) int quiet_printf(const char *format, ...);
__attribute__((format(printf, 2, 3))) int quiet_fprintf(FILE *stream, const char *format, ...);
__attribute__((format(printf, 1, 0))) int quiet_vprintf(const char *format, va_list arguments);
__attribute__((format(printf, 2, 0))) int quiet_vfprintf(FILE *stream, const char *format,
                                                         va_list arguments);
int quiet_puts(const char *text);
int quiet_fputs(const char *text, FILE *stream);
int quiet_putchar(int byte);
int quiet_fputc(int byte, FILE *stream);
int quiet_putc(int byte, FILE *stream);
size_t quiet_fwrite(const void *bytes, size_t size, size_t count, FILE *stream);

#endif
