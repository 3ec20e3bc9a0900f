#include "driver/compile/code.h"

#include "driver/base/files.h"
#include "driver/base/message.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct lexer {
    struct code code;
    const char *at, *stand_ins;
    uint32_t line;
    bool in_directive, is_foreign;
    struct strings foreign_files;
};

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool is(const struct token *token, const char *text) {
    return *token->text == *text && token->length == strlen(text) && starts_with(token->text, text);
}

/* ---- Reading ---- */

static size_t splice_length(const char *at) {
    return starts_with(at, "\\\n") ? 2 : starts_with(at, "\\\r\n") ? 3 : 0;
}

/* The end of a literal or, with '\n' for its quote, of a line comment. */
static const char *end_of_quoted(const char *at, char quote) {
    while (*at && *at != quote && *at != '\n')
        at += splice_length(at) ? splice_length(at) : 1U + (*at == '\\' && at[1] && quote != '\n');
    return at + (*at == quote && quote != '\n');
}

/* Where a comment or a spliced line end that starts here ends; or NULL. */
static const char *end_of_blank(const char *at) {
    if (at[0] == '/' && at[1] == '*')
        return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
    if (at[0] == '/' && at[1] == '/')
        return end_of_quoted(at, '\n');
    if (*at == '\\' && splice_length(at))
        return at + splice_length(at);
    return isspace((unsigned char)*at) ? at + 1 : NULL;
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

/* # LINE "PATH" FLAGS, where the flags 1 3 mean that a system header starts. */
static const char *read_line_marker(struct lexer *lexer, const char *quote) {
    const char *path = unescaped(quote + 1), *flags = end_of_quoted(quote + 1, '"');
    if (!has_string(&lexer->code.files, path)) {
        add_string(&lexer->code.files, path);
        if (*path == '<' || starts_with(flags, " 1 3") || starts_with(path, lexer->stand_ins))
            add_string(&lexer->foreign_files, path);
    }
    lexer->is_foreign = has_string(&lexer->foreign_files, path);
    return flags + strcspn(flags, "\n");
}

static const char *read_token(struct lexer *lexer) {
    struct code *code = &lexer->code;
    const char *at = lexer->at, *end = at + 1;
    size_t digits = lexer->stand_ins && starts_with(at, "# ") ? strspn(at + 2, "0123456789") : 0;
    if (digits && !lexer->in_directive && starts_with(at + 2 + digits, " \""))
        return read_line_marker(lexer, at + 3 + digits);
    if (lexer->is_foreign)
        return at + strcspn(at, "\n");
    bool is_literal = *at == '"' || *at == '\'';
    end = is_literal ? end_of_quoted(end, *at) : end;
    while (is_name_character(*at) && is_name_character(*end))
        end++;
    bool names_header = lexer->in_directive && is(&code->tokens[code->count - 1], "include");
    lexer->in_directive |= *at == '#';
    struct token token = {at, is_literal && !names_header ? 1 : (uint32_t)(end - at), lexer->line,
                          lexer->in_directive};
    if (is(&token, "_Bool"))
        token = (struct token){"bool", 4, token.line, token.in_directive};
    code->tokens = make_room(code->tokens, &code->capacity, code->count, sizeof token);
    code->tokens[code->count++] = token;
    return end;
}

struct code read_code(const char *text, const char *stand_ins) {
    struct lexer lexer = {.at = text, .stand_ins = stand_ins, .line = 1};
    while (*lexer.at) {
        const char *end = end_of_blank(lexer.at);
        lexer.in_directive &= *lexer.at != '\n';
        for (end = end ? end : read_token(&lexer); lexer.at < end; lexer.at++)
            lexer.line += *lexer.at == '\n';
    }
    return lexer.code;
}

struct code code_of_file(const char *path) {
    const char *text = read_text_file(path);
    return read_code(text ? text : "", NULL);
}

/* ---- Asking ---- */

const struct token *find_phrase(const struct code *code, const char *phrase) {
    struct code wanted = read_code(phrase, NULL);
    const struct token *found = NULL;
    for (size_t start = 0; !found && start + wanted.count <= code->count; start++) {
        found = &code->tokens[start];
        for (size_t i = 0; found && i < wanted.count; i++)
            if (found[i].length != wanted.tokens[i].length ||
                memcmp(found[i].text, wanted.tokens[i].text, found[i].length) != 0)
                found = NULL;
    }
    free(wanted.tokens);
    return found;
}

bool has_signs(const struct code *code, const char *const *signs, size_t most) {
    for (size_t i = 0; i < most && signs[i]; i++) {
        bool must_be_absent = *signs[i] == '!';
        if ((find_phrase(code, signs[i] + must_be_absent) == NULL) != must_be_absent)
            return false;
    }
    return true;
}

static const struct token *find_at_file_scope(const struct code *code, const char *name,
                                              bool needs_body) {
    const struct token *latest = NULL, *previous = &(struct token){"", 0};
    int depth = 0;
    for (size_t i = 0; i < code->count; i++) {
        const struct token *token = &code->tokens[i];
        char first = *token->text;
        if (token->in_directive)
            continue;
        if (depth == 0 && is(token, name) && !is(previous, "struct"))
            latest = token;
        if (latest &&
            (!needs_body || (first == '{' && (*previous->text == ')' || *previous->text == ';'))))
            return latest;
        /* An old-style definition declares its parameters after the list. */
        if (first == '{' || (first == ';' && *previous->text == ')'))
            latest = NULL;
        depth += (first == '{' || first == '(') - (first == '}' || first == ')');
        previous = token;
    }
    return NULL;
}

const struct token *find_function(const struct code *code, const char *name) {
    return find_at_file_scope(code, name, true);
}

const struct token *find_declaration(const struct code *code, const char *name) {
    return find_at_file_scope(code, name, false);
}

struct outline outline_of(const struct code *code, const char *function) {
    struct outline outline = {0, 0, 0};
    const struct token *name = find_function(code, function), *end = code->tokens + code->count;
    int depth = 0;
    for (const struct token *token = name ? code->tokens : end; token + 1 < end; token++) {
        depth += token->in_directive ? 0 : (*token->text == '{') - (*token->text == '}');
        outline.calls +=
            (depth > 0 || token->in_directive) && is(token, function) && *token[1].text == '(';
    }
    for (const struct token *token = name ? name : end;
         token < end && (*token->text != '}' || depth > 1); token++) {
        depth = token == name ? 0 : depth + (*token->text == '{') - (*token->text == '}');
        outline.statements += *token->text == ';';
        outline.statements -=
            has_name_with(&(struct code){(struct token *)token, 1}, "dbg_") || is(token, "assert");
        outline.loops += is(token, "for") || is(token, "while");
    }
    return outline;
}

/* One declaration at file scope, as far as it has been read. */
struct declaration {
    const char *function;
    bool is_private, is_extern, in_initializer;
};

static void add_once(struct strings *names, const char *name) {
    if (!has_string(names, name))
        add_string(names, name);
}

static void read_declarator(struct linkage *linkage, struct strings *declared,
                            struct declaration *declaration, const struct token *token) {
    const char *name = format("%.*s", (int)token->length, token->text);
    declaration->is_private |= same(name, "static") || same(name, "typedef");
    declaration->is_extern |= same(name, "extern");
    if (*token[1].text == '(' && !starts_with(name, "__"))
        declaration->function = name;
    if (*token[1].text == '(' || (declaration->is_extern && strchr(";,[", *token[1].text)))
        add_once(declared, name);
    else if (strchr(";,[=", *token[1].text) && !declaration->is_private)
        add_once(&linkage->exported, name);
}

struct linkage linkage_of(const struct code *code) {
    struct linkage linkage = {{0}};
    struct strings declared = {0}, used = {0};
    struct declaration declaration = {0};
    int braces = 0, brackets = 0;
    for (const struct token *token = code->tokens; token + 1 < code->tokens + code->count;
         token++) {
        char first = *token->text;
        if (token->in_directive)
            continue;
        if (is_name_character(first) && !isdigit((unsigned char)first)) {
            const char *name = format("%.*s", (int)token->length, token->text);
            if (braces == 0 && brackets == 0 && !declaration.in_initializer)
                read_declarator(&linkage, &declared, &declaration, token);
            else if ((braces || declaration.in_initializer) &&
                     (*token[1].text == '(' || has_string(&declared, name)))
                add_once(&used, name);
        }
        bool opens_body =
            first == '{' && braces == 0 && declaration.function && *token[-1].text == ')';
        if (opens_body)
            add_once(&linkage.functions, declaration.function);
        if (opens_body && !declaration.is_private)
            add_once(&linkage.exported, declaration.function);
        declaration.in_initializer |= first == '=' && braces == 0;
        if (opens_body || (first == ';' && braces == 0))
            declaration = (struct declaration){0};
        braces += (first == '{') - (first == '}');
        brackets += (first == '(') - (first == ')');
    }
    for (size_t i = 0; i < used.count; i++)
        if (!has_string(&linkage.functions, used.items[i]) &&
            !has_string(&linkage.exported, used.items[i]))
            add_string(&linkage.needed, used.items[i]);
    return linkage;
}

const char *function_at_line(const struct code *code, uint32_t line) {
    struct strings functions = linkage_of(code).functions;
    const char *found = NULL;
    for (size_t i = 0; i < functions.count; i++) {
        const struct token *name = find_function(code, functions.items[i]);
        found = name && name->line <= line ? functions.items[i] : found;
    }
    return found;
}

bool has_name_with(const struct code *code, const char *part) {
    for (size_t i = 0; i < code->count; i++)
        for (size_t at = 0; at + strlen(part) <= code->tokens[i].length; at++)
            if (starts_with(code->tokens[i].text + at, part))
                return true;
    return false;
}
