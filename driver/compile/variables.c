#include "driver/compile/variables.h"

#include "driver/base/message.h"
#include "driver/base/text.h"

#include <string.h>

/* A variable may name itself, or double at each step. */
enum { MAX_REFERENCES = 2000, LONGEST_VALUE = 1 << 16 };

const char *find_outside(const char *text, const char *characters) {
    for (int depth = 0; *text; text++) {
        if (depth == 0 && strchr(characters, *text))
            return text;
        depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
    }
    return NULL;
}

const char *stem_in(const char *pattern, const char *word) {
    size_t before = strcspn(pattern, "%");
    if (!pattern[before])
        return same(pattern, word) ? "" : NULL;
    int length = (int)strlen(word) - (int)strlen(pattern) + 1;
    bool fits =
        length >= 0 && strncmp(pattern, word, before) == 0 && ends_with(word, pattern + before + 1);
    return fits ? format("%.*s", length, word + before) : NULL;
}

static const struct variable *find(const struct variable *variable, const char *name) {
    while (variable && !same(variable->name, name))
        variable = variable->older;
    return variable;
}

struct variable *assign(struct variable *variables, const char *line) {
    const char *equals = find_outside(line, "="), *value = equals ? trimmed(equals + 1) : "";
    struct strings left = {0}; /* whose first words may be export or override */
    add_words(&left, format("%.*s", (int)strcspn(line, ":+?!="), line));
    if (!equals || left.count == 0 || equals[-1] == '!')
        return variables;
    const struct variable *old = find(variables, left.items[left.count - 1]);
    if (equals[-1] == '?' && old)
        return variables;
    if (equals[-1] == ':')
        value = expand(variables, value);
    if (equals[-1] == '+' && old)
        value = format("%.*s %s", LONGEST_VALUE, old->value, value);
    struct variable *variable = allocate(1, sizeof *variable);
    *variable = (struct variable){left.items[left.count - 1], value, variables};
    return variable;
}

static const char *substitute(const char *from, const char *to, const char *text) {
    struct strings words = {0};
    add_words(&words, text);
    for (size_t i = 0; i < words.count; i++)
        if (stem_in(from, words.items[i]))
            words.items[i] = replaced(to, "%", stem_in(from, words.items[i]));
    return joined(&words, " ");
}

static const char *expand_within(const struct variable *variables, const char *text,
                                 int *allowance);

/* What stands between the brackets: NAME, NAME:FROM=TO, or a function and its arguments. */
static const char *value_of(const struct variable *variables, const char *reference,
                            int *allowance) {
    char *text = format("%s", expand_within(variables, reference, allowance));
    if (starts_with(text, "strip "))
        return trimmed(text + strlen("strip "));
    bool is_call = starts_with(text, "patsubst ");
    char *second = strchr(text, is_call ? ',' : ':'),
         *third = second ? strchr(second + 1, is_call ? ',' : '=') : NULL;
    if (third)
        *second++ = *third++ = '\0';
    if (third && is_call)
        return substitute(trimmed(text + strlen("patsubst ")), trimmed(second), third);
    const struct variable *variable = find(variables, text);
    const char *value = variable ? expand_within(variables, variable->value, allowance) : "";
    const char *stem = third && !strchr(second, '%') ? "%" : "";
    return third ? substitute(format("%s%s", stem, second), format("%s%s", stem, third), value)
                 : value;
}

static const char *expand_within(const struct variable *variables, const char *text,
                                 int *allowance) {
    struct text result;
    FILE *out = text_open(&result);
    for (const char *dollar; (dollar = strchr(text, '$')) && dollar[1] && --*allowance > 0;) {
        const char *end = strchr("({", dollar[1]) ? find_outside(dollar + 2, ")}") : NULL;
        const char *reference =
            end ? format("%.*s", (int)(end - dollar - 2), dollar + 2) : format("%c", dollar[1]);
        fprintf(out, "%.*s%.*s", (int)(dollar - text), text, LONGEST_VALUE,
                dollar[1] == '$' ? "$" : value_of(variables, reference, allowance));
        text = end ? end + 1 : dollar + 2;
    }
    fputs(text, out);
    return text_close(&result);
}

const char *expand(const struct variable *variables, const char *text) {
    return expand_within(variables, text, &(int){MAX_REFERENCES});
}
