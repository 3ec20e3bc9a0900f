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

struct strings declared_names(const char *text, const struct strings *wanted) {
    struct strings found = {0};
    int depth = 0;
    bool is_tag = false; /* as in `struct team` */
    for (const char *at = text, *end; *at; at = end) {
        end = end_of_token(at);
        size_t length = (size_t)(end - at);
        depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
        for (size_t i = 0; depth == 0 && !is_tag && length > 1 && i < wanted->count; i++) {
            const char *name = wanted->items[i];
            if (strncmp(at, name, length) == 0 && !name[length] && !has_string(&found, name))
                add_string(&found, name);
        }
        if (!isspace((unsigned char)*at))
            is_tag = length == strlen("struct") && starts_with(at, "struct");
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
