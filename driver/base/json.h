/* Reads JSON (RFC 8259), for saved results. */
#ifndef DRIVER_BASE_JSON_H
#define DRIVER_BASE_JSON_H

struct json {
    const char *key;  /* if it is a member of an object */
    const char *text; /* if it is a string */
    double number;    /* 1 or 0 for true or false; NAN unless it is one of those or a number */
    const struct json *first; /* of its members or elements */
    const struct json *next;
};

/* Stops the program, naming the line, if the file is not JSON. */
const struct json *json_read(const char *path);

const struct json *json_member(const struct json *object, const char *key); /* or NULL */
double json_number_of(const struct json *object, const char *key);          /* or NAN */
const char *json_text_of(const struct json *object, const char *key);       /* or "" */

#endif
