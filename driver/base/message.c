#include "driver/base/message.h"

#include "driver/base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_WIDTH = 78 };
static const double PROGRESS_DELAY = 0.5;

static const char *error_prefix = "mdriver: ";
static bool stdout_is_data, progress_is_shown, progress_is_hidden;

static void print_line(FILE *stream, const char *prefix, const char *template, va_list arguments) {
    clear_progress();
    fprintf(stream, "%s%s\n", prefix, printable(format_list(template, arguments)));
}

_Noreturn void fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    print_line(stderr, error_prefix, format, arguments);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

void name_subject(const char *name) {
    error_prefix = format("mdriver: %s: ", printable(name));
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout_is_data ? stderr : stdout, "note: ", format, arguments);
    va_end(arguments);
}

void keep_stdout_for_data(void) {
    stdout_is_data = true;
}

void show_progress(const char *format, ...) {
    static double first_call;
    if (first_call == 0)
        first_call = seconds_now();
    if (progress_is_hidden || seconds_now() - first_call < PROGRESS_DELAY || !isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "\r%.*s\033[K", PROGRESS_WIDTH, printable(format_list(format, arguments)));
    va_end(arguments);
    progress_is_shown = true;
}

void clear_progress(void) {
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
}

void hide_progress(void) {
    progress_is_shown = false;
    progress_is_hidden = true;
}

const char *coloured(FILE *stream, enum colour colour, const char *text) {
    const char *no_color = getenv("NO_COLOR");
    if ((no_color && *no_color) || !isatty(fileno(stream)))
        return text;
    return format("\033[%dm%s\033[0m", colour, text);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fatal("out of memory");
    return memory;
}

void *make_room(void *array, size_t *capacity, size_t index, size_t size) {
    if (index < *capacity)
        return array;
    *capacity = 2 * index + 16;
    void *larger = realloc(array, *capacity * size);
    if (!larger)
        fatal("out of memory");
    return larger;
}

double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
