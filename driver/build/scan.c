#include "driver/build/scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *end_of_literal(const char *at) {
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++)
        at += at[0] == '\\' && at[1];
    return *at ? at + 1 : at;
}

static const char *end_of_token(const char *at) {
    if (*at == '"' || *at == '\'')
        return end_of_literal(at);
    if (*at == '#')
        return at + strcspn(at, "\n");
    if (!is_name_character(*at))
        return at + 1;
    while (is_name_character(*at))
        at++;
    return at;
}

static const char *wanted_name(const struct strings *wanted, const char *token, size_t length) {
    for (size_t i = 0; length > 1 && i < wanted->count; i++)
        if (strncmp(token, wanted->items[i], length) == 0 && !wanted->items[i][length])
            return wanted->items[i];
    return NULL;
}

struct names find_names(const char *text, const struct strings *wanted) {
    struct names found = {{0}, {0}};
    int depth = 0;
    const char *previous = "", *latest = NULL; /* token, and wanted name in this declaration */
    for (const char *at = text, *end; *at; at = end) {
        end = end_of_token(at);
        if (isspace((unsigned char)*at) || *at == '#')
            continue;
        const char *name = depth == 0 ? wanted_name(wanted, at, (size_t)(end - at)) : NULL;
        if (name && !starts_with(previous, "struct ") && !has_string(&found.declared, name))
            add_string(&found.declared, name);
        if (latest && *at == '{' && *previous == ')')
            add_string(&found.with_body, latest);
        latest = *at == '{' || *at == ';' ? NULL : name ? name : latest;
        depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
        previous = at;
    }
    return found;
}

/* Compilers write the path in a line marker as a C string. */
static const char *unescaped(const char *at) {
    struct text path;
    FILE *out = text_open(&path);
    for (; *at && *at != '"' && *at != '\n'; at++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            fputc((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'), out);
            at += 3;
        } else {
            at += at[0] == '\\' && at[1];
            fputc(*at, out);
        }
    }
    return text_close(&path);
}

struct strings included_files(const char *text) {
    struct strings files = {0};
    for (const char *at = text; (at = strstr(at, "\n# 1 \"")); at++) {
        const char *path = unescaped(at + strlen("\n# 1 \""));
        if (!has_string(&files, path))
            add_string(&files, path);
    }
    return files;
}

bool has_declaration(const char *source, const char *type, const char *name) {
    for (const char *at = source; (at = strstr(at, type));) {
        at += strlen(type);
        if (isspace((unsigned char)*at) && starts_with(at + strspn(at, " \t\r\n"), name))
            return true;
    }
    return false;
}

bool includes_header(const char *source, const char *header) {
    return strstr(source, format("\"%s\"", header)) != NULL;
}
