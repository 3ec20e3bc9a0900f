/* The one rule for what we write where a user points us: never replace an input, or a file that is
 * not an earlier output of the same kind. And a write that fails leaves the old file whole. */
#ifndef DRIVER_BASE_OUTPUTS_H
#define DRIVER_BASE_OUTPUTS_H

#include "driver/base/text.h"

/* ---- Single files, which are known by what they hold ---- */

void protect_input(const char *path);

/* Stops the program unless `path` is free, or holds what `is_ours` takes for `kind`. */
void expect_replaceable(const char *path, const char *kind, bool (*is_ours)(FILE *file));
bool opens_with_mark(FILE *file, const char *mark); /* somewhere in its first lines */

/* What is written to a draft takes the place of `path` when it is published, and not before. A
 * device or a pipe is written to directly. */
FILE *draft_open(const char *path);
void draft_publish(FILE *draft);
void replace_file(const char *path, const char *text);

/* ---- Folders, which keep a list of what we wrote in them ---- */

/* Makes the folder. Release 1.0.0 kept no list, so if its `main_file` opens with `mark`, what lies
 * in the space-separated `subfolders` is entered in a new one. */
void open_output_folder(const char *folder, const char *main_file, const char *mark,
                        const char *subfolders);

/* Whether that file is absent, or is as we left it. */
bool is_ours_to_write(const char *folder, const char *name);
void expect_ours_to_write(const char *folder, const char *name);
void write_in_folder(const char *folder, const char *name, const void *bytes, size_t length);

/* For a picture, which stays ours when the user draws it again. */
void move_into_folder(const char *folder, const char *name, const char *from);

#endif
