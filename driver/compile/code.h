/* C source as tokens, so that no comment, string or spacing can sway what is decided from it. */
#ifndef DRIVER_COMPILE_CODE_H
#define DRIVER_COMPILE_CODE_H

#include "driver/base/text.h"

struct token {
    const char
        *text; /* not ended by a 0; a literal is cut to its quote, unless it names a header */
    uint32_t length, line;
    bool in_directive;
};

struct code {
    struct token *tokens;
    size_t count, capacity;
    struct strings files; /* that went into it, if it is preprocessed */
};

/* Of preprocessed text, what came from a system header or from under `stand_ins` is left out. */
struct code read_code(const char *text, const char *stand_ins);

struct code code_of_file(const char *path); /* empty if it cannot be read */

/* The first place where the tokens of `phrase` stand in a row, or NULL. */
const struct token *find_phrase(const struct code *code, const char *phrase);

/* Whether the code has each of up to `most` phrases, and lacks those that start with a !. */
bool has_signs(const struct code *code, const char *const *signs, size_t most);

/* The name in the definition of that function, or in any declaration of it at file scope; or NULL.
 */
const struct token *find_function(const struct code *code, const char *name);
const struct token *find_declaration(const struct code *code, const char *name);

/* The function whose definition has this line, or NULL. */
const char *function_at_line(const struct code *code, uint32_t line);

/* How large a function is, and how many calls of it there are. All 0 if it is not defined. */
struct outline {
    unsigned statements, loops, calls;
};
struct outline outline_of(const struct code *code, const char *function);

/* The names at file scope, and those that the code needs from elsewhere. */
struct linkage {
    struct strings functions; /* that it defines, static or not */
    struct strings exported;  /* functions and variables */
    struct strings needed;
};
struct linkage linkage_of(const struct code *code);

/* Whether any identifier has `part` in it. */
bool has_name_with(const struct code *code, const char *part);

#endif
