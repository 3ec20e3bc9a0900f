#include "driver/base/text.h"

#include "driver/base/message.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

char *format_list(const char *template, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, template, again) + 1;
    va_end(again);
    char *result = allocate(size, 1);
    vsnprintf(result, size, template, arguments);
    return result;
}

char *format(const char *template, ...) {
    va_list arguments;
    va_start(arguments, template);
    char *result = format_list(template, arguments);
    va_end(arguments);
    return result;
}

FILE *text_open(struct text *text) {
    text->stream = open_memstream(&text->bytes, &text->length);
    if (!text->stream)
        fatal("out of memory");
    return text->stream;
}

char *text_close(struct text *text) {
    if (fclose(text->stream) != 0)
        fatal("out of memory");
    return text->bytes;
}

void add_string(struct strings *list, const char *item) {
    list->items = make_room(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
}

void add_words(struct strings *list, const char *words) {
    while (*(words += strspn(words, " \t\n"))) {
        struct text word;
        FILE *out = text_open(&word);
        for (char quote = 0; *words && (quote || !strchr(" \t\n", *words)); words++) {
            if (*words == quote)
                quote = 0;
            else if (!quote && (*words == '\'' || *words == '"'))
                quote = *words;
            else
                fputc(*words, out);
        }
        add_string(list, text_close(&word));
    }
}

void add_all(struct strings *list, const struct strings *more) {
    for (size_t i = 0; i < more->count; i++)
        add_string(list, more->items[i]);
}

void add_list(struct strings *list, ...) {
    va_list items;
    va_start(items, list);
    for (const char *item; (item = va_arg(items, const char *));)
        add_string(list, item);
    va_end(items);
}

bool has_string(const struct strings *list, const char *item) {
    for (size_t i = 0; i < list->count; i++)
        if (same(list->items[i], item))
            return true;
    return false;
}

bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && same(text + length - suffix_length, suffix);
}

char *replaced(const char *text, const char *old, const char *new) {
    struct text result;
    FILE *out = text_open(&result);
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        fprintf(out, "%.*s%s", (int)(found - text), text, new);
    fputs(text, out);
    return text_close(&result);
}

const char *trimmed(const char *text) {
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t", text[length - 1]))
        length--;
    return format("%.*s", (int)length, text);
}

char *next_line(char **text) {
    char *line = *text;
    if (!line || !*line)
        return NULL;
    *text += strcspn(line, "\n");
    if (**text)
        *(*text)++ = '\0';
    return line;
}

static size_t edit_distance(const char *a, const char *b) {
    size_t length = strlen(b), *row = allocate(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            size_t skip = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < skip ? replace : skip;
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

const char *suggestion(const char *word, const struct strings *candidates) {
    const char *nearest = NULL;
    size_t least = strlen(word) / 3 + 2; /* any further, and it is another word */
    for (size_t i = 0; i < candidates->count; i++) {
        const char *candidate = candidates->items[i];
        size_t distance =
            strlen(word) > 2 && starts_with(candidate, word) ? 1 : edit_distance(word, candidate);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest ? format("; did you mean %s?", nearest) : "";
}

size_t choose(const char *kind, const char *word, const struct strings *names) {
    for (size_t i = 0; i < names->count; i++)
        if (same(names->items[i], word))
            return i;
    fatal("there is no %s '%s' (there are: %s)%s", kind, word, joined(names, " "),
          suggestion(word, names));
}

const char *joined(const struct strings *list, const char *separator) {
    struct text text;
    FILE *out = text_open(&text);
    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "%s%s", i ? separator : "", list->items[i]);
    return text_close(&text);
}

const char *with_commas(uint64_t number) {
    const char *groups = "";
    for (; number >= 1000; number /= 1000)
        groups = format(",%03" PRIu64 "%s", number % 1000, groups);
    return format("%" PRIu64 "%s", number, groups);
}

const char *counted(uint64_t number, const char *noun) {
    return format("%s %s%s", with_commas(number), noun, number == 1 ? "" : "s");
}

const char *human_bytes(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024)
        return counted(bytes, "byte");
    double value = (double)bytes / 1024;
    size_t unit = 0;
    for (; value >= 1024; unit++)
        value /= 1024;
    return format("%.*f %s", value < 100 && value != (unsigned)value, value, units[unit]);
}

/* The length of the well-formed, printable UTF-8 character at `at`, or 0. */
static size_t character_length(const unsigned char *at) {
    if (*at < 0x80)
        return (*at >= ' ' && *at != 0x7f) || *at == '\t';
    size_t length = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    uint32_t code = *at & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return *at >= 0xc2 && *at <= 0xf4 && code >= least[length] && code <= 0x10ffff && !is_surrogate
               ? length
               : 0;
}

static char *cleaned(const char *text, bool keeps_lines) {
    char *copy = format("%s", text);
    for (char *at = copy; *at;) {
        size_t length = character_length((unsigned char *)at);
        if (length == 0 && !(keeps_lines && *at == '\n'))
            *at = *at == '\r' ? ' ' : '?';
        at += length ? length : 1;
    }
    return copy;
}

char *printable(const char *text) {
    return cleaned(text, false);
}

char *printable_lines(const char *text) {
    return cleaned(text, true);
}

/* FNV-1a. It tells edits apart; it is no defence against someone who wants a collision. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
    hash ^= 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

uint64_t hash_string(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}
