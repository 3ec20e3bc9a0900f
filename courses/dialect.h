/* How `mdriver new` turns a file in our interface into one in a course's. */
#ifndef COURSES_DIALECT_H
#define COURSES_DIALECT_H

enum { MAX_EDITS = 10 };

/* Applies if the course's headers have the tokens of `sign`. */
struct dialect {
    const char *sign;
    const char *ending;              /* goes after the file */
    const char *edits[MAX_EDITS][2]; /* a text, and what takes its place everywhere */
};

extern const struct dialect DIALECTS[]; /* ends with a row without a sign */

#endif
