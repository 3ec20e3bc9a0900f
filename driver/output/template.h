/* Prints a course's lines. In a template, {name} stands for a field. {name>9} aligns it to the
 * right of nine columns, {name.1} gives a number one decimal, and {name^} rounds it up. {WORDS} in
 * capitals are printed in the colour of a failure. */
#ifndef DRIVER_OUTPUT_TEMPLATE_H
#define DRIVER_OUTPUT_TEMPLATE_H

#include <stdio.h>

struct field {
    const char *name; /* NULL ends a list of them */
    const char *text; /* NULL for a number */
    double number;
};

void print_template(FILE *out, const char *template, const struct field *fields);

#endif
