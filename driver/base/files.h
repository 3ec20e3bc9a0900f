/* Files and folders. What writes stops the program with one clear line if it cannot. */
#ifndef DRIVER_BASE_FILES_H
#define DRIVER_BASE_FILES_H

#include "driver/base/text.h"

/* A path in the folder that holds mdriver and what it needs: the checkout, or an installed copy. */
const char *home_path(const char *relative);

/* `path` as short as it can be written from the current folder. */
const char *display_path(const char *path);

const char *base_name(const char *path);
const char *folder_of(const char *path);
const char *path_in(const char *folder, const char *path); /* `path` itself if that is absolute */
bool path_exists(const char *path);
bool is_folder(const char *path);
bool is_file(const char *path);

/* Whether both paths exist and lead to one file or folder. */
bool is_same_file(const char *a, const char *b);

/* Whether `path` lies in that folder, or in one inside it. */
bool lies_in(const char *path, const char *folder);

/* The whole of a regular file of up to 64 MiB, with a 0 after it; or NULL, and errno says why. */
char *read_file(const char *path, size_t *length);
char *read_needed_file(const char *path);

/* The same for what a user saved, whole or as a stream: it is UTF-8 without a byte order mark. */
FILE *open_text_file(const char *path);
char *read_text_file(const char *path);

/* For our own scratch and cache folders. outputs.h has what writes among a user's files. */
FILE *create_file(const char *path);
void close_file(FILE *file, const char *path);
void write_file(const char *path, const char *text);

bool try_make_folders(const char *path, unsigned mode);
void make_folders(const char *path);
void remove_tree(const char *path);

/* The names in a folder that do not start with a dot, sorted. */
struct strings list_folder(const char *path);

/* A file with a name and its description on each line. */
struct listing {
    struct strings names, descriptions;
};
struct listing read_listing(const char *path);

#endif
