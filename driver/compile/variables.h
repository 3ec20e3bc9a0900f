/* A Makefile's variables. */
#ifndef DRIVER_COMPILE_VARIABLES_H
#define DRIVER_COMPILE_VARIABLES_H

/* A list, newest first, so that a target can add to it without changing it for the others. */
struct variable {
    const char *name, *value;
    struct variable *older;
};

/* `line` is an assignment, with =, :=, += or ?=. */
struct variable *assign(struct variable *variables, const char *line);

/* Of make's functions, patsubst and strip are followed. The others, such as shell, give nothing. */
const char *expand(const struct variable *variables, const char *text);

/* The first of these characters that is not inside brackets, or NULL. */
const char *find_outside(const char *text, const char *characters);

/* What the % of a pattern stands for in a word, or "" if the two are the same; or NULL. */
const char *stem_in(const char *pattern, const char *word);

#endif
