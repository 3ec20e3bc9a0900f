#include "driver/trace/mtrace.h"

#include "driver/base/message.h"
#include "driver/base/text.h"
#include "driver/trace/ledger.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool is_mtrace_line(const char *line) {
    return starts_with(line, "= Start") || starts_with(line, "@ ") || starts_with(line, "+ 0x");
}

/* The caller is a path, which may hold spaces, and ends with an address in brackets. */
static const char *skip_caller(const char *line) {
    line += strspn(line, " \t");
    if (*line != '@')
        return line;
    const char *end = strrchr(line, ']');
    if (!end) {
        line += strspn(line, "@ \t");
        end = line + strcspn(line, " \t");
    }
    return end + strspn(end, "] \t");
}

static uint64_t read_hex(const struct lines *lines, const char **at, const char *what) {
    *at += strspn(*at, " \t");
    if (starts_with(*at, "(nil)")) {
        *at += strlen("(nil)");
        return 0;
    }
    char *end;
    errno = 0;
    uint64_t value = strtoull(*at, &end, 16);
    if (!isxdigit((unsigned char)**at) || errno || (*end && !isspace((unsigned char)*end)))
        fatal("%s: line %u has no %s, or it is not hexadecimal", lines->path, lines->number, what);
    *at = end;
    return value;
}

void read_mtrace(struct lines *lines, const char *line, struct trace_builder *builder) {
    struct ledger ledger = {.emit = trace_add, .context = builder};
    uint64_t resized = 0; /* from the first of realloc's two lines */
    for (; line; line = lines_next(lines)) {
        const char *at = skip_caller(line);
        char sign = *at++;
        if (sign == '\0' || sign == '=' || sign == '#' || sign == '!') /* ! is a failed realloc */
            continue;
        if (!strchr("+-<>", sign))
            fatal("%s: line %u is not a line of an mtrace log", lines->path, lines->number);
        uint64_t address = read_hex(lines, &at, "address");
        if (sign == '-')
            ledger_enter(&ledger, address, 0, 0, lines->number);
        else if (sign != '<')
            ledger_enter(&ledger, sign == '>' ? resized : 0, address, read_hex(lines, &at, "size"),
                         lines->number);
        resized = sign == '<' ? address : 0;
    }
    map_free(&ledger.ids);
}
