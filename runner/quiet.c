/* A file that prints its heap on every call would take minutes. Past a limit, its printing is
 * dropped before it is formatted. */
#include "runner/quiet.h"

#include "runner/runner.h"

static bool is_dropped(const FILE *stream) {
    if (!job || (stream != stdout && stream != stderr))
        return false;
    struct outcome *outcome = &job->outcome;
    if (job->progress.phase == PHASE_TIMING)
        return outcome->print_calls > MOST_TIMED_PRINTS;
    outcome->print_calls += job->progress.pass == 0;
    bool drops =
        outcome->print_calls > MOST_SHOWN_PRINTS && job->progress.op < job->task.prints_from;
    outcome->dropped_prints += drops;
    return drops;
}

int quiet_vfprintf(FILE *stream, const char *format, va_list arguments) {
    return is_dropped(stream) ? 1 : vfprintf(stream, format, arguments);
}

int quiet_vprintf(const char *format, va_list arguments) {
    return quiet_vfprintf(stdout, format, arguments);
}

int quiet_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = quiet_vfprintf(stdout, format, arguments);
    va_end(arguments);
    return result;
}

int quiet_fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = quiet_vfprintf(stream, format, arguments);
    va_end(arguments);
    return result;
}

int quiet_puts(const char *text) {
    return is_dropped(stdout) ? 1 : puts(text);
}

int quiet_fputs(const char *text, FILE *stream) {
    return is_dropped(stream) ? 1 : fputs(text, stream);
}

int quiet_fputc(int byte, FILE *stream) {
    return is_dropped(stream) ? byte : fputc(byte, stream);
}

int quiet_putc(int byte, FILE *stream) {
    return quiet_fputc(byte, stream);
}

int quiet_putchar(int byte) {
    return quiet_fputc(byte, stdout);
}

size_t quiet_fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
    return is_dropped(stream) ? count : fwrite(bytes, size, count, stream);
}
