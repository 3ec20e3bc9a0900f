/* Strings. The driver is short-lived, so the small ones that it makes are never freed. */
#ifndef DRIVER_BASE_TEXT_H
#define DRIVER_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

__attribute__((format(printf, 1, 2))) char *format(const char *template, ...);
__attribute__((format(printf, 1, 0))) char *format_list(const char *template, va_list arguments);

/* Builds a string with stdio: print to what text_open returns, then call text_close. */
struct text {
    FILE *stream;
    char *bytes;
    size_t length;
};
FILE *text_open(struct text *text);
char *text_close(struct text *text);

/* A list that ends in NULL, fit to be an argv. */
struct strings {
    const char **items;
    size_t count, capacity;
};
void add_string(struct strings *list, const char *item);
void add_words(struct strings *list, const char *words); /* split at blanks, honouring quotes */
void add_all(struct strings *list, const struct strings *more);
__attribute__((sentinel)) void add_list(struct strings *list, ...); /* of strings, up to a NULL */
bool has_string(const struct strings *list, const char *item);

bool same(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

char *replaced(const char *text, const char *old,
               const char *new); /* everywhere; `old` is not "" */

const char *trimmed(const char *text); /* without the blanks at its ends */

/* Cuts the next line off `*text`, in place. NULL when there is none. */
char *next_line(char **text);

/* "; did you mean NAME?" for the candidate nearest to a mistyped word, or "". */
const char *suggestion(const char *word, const struct strings *candidates);

/* The index of `word` among the names of things of this kind. Stops the program if it is none. */
size_t choose(const char *kind, const char *word, const struct strings *names);

const char *joined(const struct strings *list, const char *separator);

const char *with_commas(uint64_t number);               /* 4,799 */
const char *counted(uint64_t number, const char *noun); /* 1 op, 4,799 ops */
const char *human_bytes(uint64_t bytes);                /* 512 bytes, 9.0 KiB, 1.4 GiB */

/* Control characters and bytes that are not UTF-8 become '?', so that nobody else's text can move
 * the cursor or start a line. printable_lines lets line ends through. */
char *printable(const char *text);
char *printable_lines(const char *text);

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
uint64_t hash_string(uint64_t hash, const char *text);

#endif
