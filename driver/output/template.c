#include "driver/output/template.h"

#include "driver/base/message.h"
#include "driver/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_field(FILE *out, const char *key, const struct field *field) {
    size_t length = strcspn(key, ">.^");
    while (field->name && !same(field->name, format("%.*s", (int)length, key)))
        field++;
    if (!field->name)
        abort(); /* a slip in the table of courses */
    char style = key[length];
    int amount = style ? (int)strtol(key + length + 1, NULL, 10) : 0;
    double number = isfinite(field->number) ? field->number : 0;
    fprintf(out, "%*s", style == '>' ? amount : 0,
            field->text ? field->text
                        : format("%.*f", style == '.' ? amount : 0,
                                 style == '^' ? fabs(ceil(number - 1e-9)) : number));
}

void print_template(FILE *out, const char *template, const struct field *fields) {
    for (const char *at = template; *at; at++) {
        if (*at != '{' || !isalpha((unsigned char)at[1])) {
            fputc(*at, out);
            continue;
        }
        const char *key = format("%.*s", (int)strcspn(at + 1, "}"), at + 1);
        if (isupper((unsigned char)*key))
            fputs(coloured(out, COLOUR_BAD, key), out);
        else
            print_field(out, key, fields);
        at += strlen(key) + 1;
    }
}
