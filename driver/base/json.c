#include "driver/base/json.h"

#include "driver/base/files.h"
#include "driver/base/message.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 32 };

struct parser {
    const char *path, *start, *at;
};

_Noreturn static void reject(const struct parser *parser) {
    unsigned line = 1;
    for (const char *at = parser->start; at < parser->at; at++)
        line += *at == '\n';
    fatal("%s: line %u is not JSON%s", parser->path, line,
          *parser->at ? "" : ": the file ends too soon");
}

static bool accept(struct parser *parser, const char *token) {
    parser->at += strspn(parser->at, " \t\r\n");
    bool found = starts_with(parser->at, token);
    parser->at += found ? strlen(token) : 0;
    return found;
}

static void expect(struct parser *parser, const char *token) {
    if (!accept(parser, token))
        reject(parser);
}

static uint32_t parse_hex(struct parser *parser) {
    if (strspn(parser->at, "0123456789abcdefABCDEF") < 4)
        reject(parser);
    parser->at += 4;
    return (uint32_t)strtoul(format("%.4s", parser->at - 4), NULL, 16);
}

static void parse_code_point(struct parser *parser, FILE *out) {
    uint32_t code = parse_hex(parser);
    if (code >> 10 == 0xd800 >> 10 && accept(parser, "\\u"))
        code = 0x10000 + ((code & 0x3ff) << 10 | (parse_hex(parser) & 0x3ff));
    unsigned more = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    fputc((int)((more ? 0xff80U >> more & 0xff : 0) | code >> 6 * more), out);
    while (more-- > 0)
        fputc((int)(0x80 | (code >> 6 * more & 0x3f)), out);
}

static const char *parse_rest_of_string(struct parser *parser) {
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    struct text text;
    FILE *out = text_open(&text);
    while (*parser->at != '"') {
        const char *at = parser->at;
        if (!at[0] || !at[1] || (at[0] == '\\' && at[1] != 'u' && !strchr(escapes, at[1])))
            reject(parser);
        parser->at += at[0] == '\\' ? 2 : 1;
        if (at[0] == '\\' && at[1] == 'u')
            parse_code_point(parser, out);
        else
            fputc(at[0] == '\\' ? meanings[strchr(escapes, at[1]) - escapes] : at[0], out);
    }
    parser->at++;
    return text_close(&text);
}

static struct json *parse_value(struct parser *parser, int depth);

static void parse_items(struct parser *parser, struct json *parent, const char *closer, int depth) {
    if (accept(parser, closer))
        return;
    const struct json **link = &parent->first;
    do {
        const char *key = NULL;
        if (*closer == '}') {
            expect(parser, "\"");
            key = parse_rest_of_string(parser);
            expect(parser, ":");
        }
        struct json *item = parse_value(parser, depth + 1);
        item->key = key;
        *link = item;
        link = &item->next;
    } while (accept(parser, ","));
    expect(parser, closer);
}

static struct json *parse_value(struct parser *parser, int depth) {
    struct json *value = allocate(1, sizeof *value);
    value->number = NAN;
    char *end;
    if (depth > MAX_DEPTH) {
        reject(parser);
    } else if (accept(parser, "{") || accept(parser, "[")) {
        parse_items(parser, value, parser->at[-1] == '{' ? "}" : "]", depth);
    } else if (accept(parser, "\"")) {
        value->text = parse_rest_of_string(parser);
    } else if (accept(parser, "true") || accept(parser, "false")) {
        value->number = parser->at[-2] == 'u';
    } else if (!accept(parser, "null")) {
        value->number = strtod(parser->at, &end);
        if (end == parser->at || end > parser->at + strspn(parser->at, "0123456789+-.eE"))
            reject(parser);
        parser->at = end;
    }
    return value;
}

const struct json *json_read(const char *path) {
    const char *text = read_text_file(path);
    if (!text)
        fatal("cannot read %s: %s", path, strerror(errno));
    struct parser parser = {path, text, text};
    const struct json *root = parse_value(&parser, 0);
    if (parser.at[strspn(parser.at, " \t\r\n\x1a")])
        reject(&parser);
    return root;
}

const struct json *json_member(const struct json *object, const char *key) {
    for (const struct json *member = object->first; member; member = member->next)
        if (member->key && same(member->key, key))
            return member;
    return NULL;
}

double json_number_of(const struct json *object, const char *key) {
    const struct json *member = json_member(object, key);
    return member ? member->number : NAN;
}

const char *json_text_of(const struct json *object, const char *key) {
    const struct json *member = json_member(object, key);
    return member && member->text ? member->text : "";
}
