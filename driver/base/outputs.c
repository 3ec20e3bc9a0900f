#include "driver/base/outputs.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/process.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DRAFTS = 4, OPENING = 400 };

/* ---- Single files ---- */

static struct strings inputs;

void protect_input(const char *path) {
    add_string(&inputs, path);
}

/* /dev/stdout may lead to a regular file, which the user's shell has already opened for us. */
static bool is_stream(const char *path) {
    return (path_exists(path) && !is_file(path)) || starts_with(path, "/dev/std") ||
           starts_with(path, "/dev/fd/");
}

void expect_replaceable(const char *path, const char *kind, bool (*is_ours)(FILE *file)) {
    if (is_folder(path) || access(path_exists(path) ? path : folder_of(path), W_OK) != 0)
        fatal("cannot write %s: %s", path, strerror(is_folder(path) ? EISDIR : errno));
    if (is_stream(path) || !path_exists(path))
        return;
    for (size_t i = 0; i < inputs.count; i++)
        if (is_same_file(path, inputs.items[i]))
            fatal("will not overwrite %s, which this command reads; choose another name", path);
    FILE *file = fopen(path, "rb");
    if (!file || (ungetc(getc(file), file) != EOF && !is_ours(file)))
        fatal("will not overwrite %s, which is not %s as mdriver wrote it; choose another name, or "
              "delete it first",
              path, kind);
    fclose(file);
}

bool opens_with_mark(FILE *file, const char *mark) {
    char opening[OPENING + 1] = "";
    return fread(opening, 1, OPENING, file) > 0 && strstr(opening, mark);
}

static struct draft {
    FILE *file;
    const char *path, *target, *temporary;
} drafts[MAX_DRAFTS];

static struct draft *draft_of(const FILE *file) {
    struct draft *draft = drafts;
    while (draft->file != file)
        draft++;
    return draft;
}

FILE *draft_open(const char *path) {
    struct draft *draft = draft_of(NULL);
    char *real = realpath(path, NULL); /* a link must stay one */
    *draft = (struct draft){.path = path, .target = real ? format("%s", real) : path};
    free(real);
    if (!is_stream(path)) {
        draft->temporary = format("%s/.mdriver-draft-%ld-%td", folder_of(draft->target),
                                  (long)getpid(), draft - drafts);
        remove_at_exit(draft->temporary);
    }
    if (!(draft->file = draft->temporary ? fopen(draft->temporary, "we") : fopen(path, "ae")))
        fatal("cannot write %s: %s", path, strerror(errno));
    struct stat old;
    if (draft->temporary && stat(path, &old) == 0)
        fchmod(fileno(draft->file), old.st_mode & 0777);
    return draft->file;
}

void draft_publish(FILE *file) {
    struct draft *draft = draft_of(file);
    draft->file = NULL;
    close_file(file, draft->path);
    if (draft->temporary && rename(draft->temporary, draft->target) != 0)
        fatal("cannot write %s: %s", draft->path, strerror(errno));
    keep_at_exit(draft->temporary);
}

void replace_file(const char *path, const char *text) {
    FILE *draft = draft_open(path);
    fputs(text, draft);
    draft_publish(draft);
}

/* ---- Folders ----
 * The list has a line for each file: a hash of its name and its contents. Lines are only added, and
 * before the file is in place, so several processes can write at once, and any can be interrupted.
 */

static const char *list_path(const char *folder) {
    return format("%s/.mdriver-files", folder);
}

static const char *entry_for(const char *name, const void *bytes, size_t length) {
    return format("%016" PRIx64 "\n", hash_bytes(hash_string(0, name), bytes, length));
}

static const char *entry_as_it_is(const char *folder, const char *name) {
    size_t length = 0;
    char *bytes = read_file(format("%s/%s", folder, name), &length);
    const char *entry = entry_for(name, bytes, length);
    free(bytes);
    return entry;
}

static const char *entry_for_any_contents(const char *name) {
    return entry_for("any contents", name, strlen(name));
}

static void enter(const char *folder, const char *entry) {
    FILE *list = fopen(list_path(folder), "ae");
    if (!list)
        fatal("cannot write in %s: %s", folder, strerror(errno));
    fputs(entry, list);
    close_file(list, list_path(folder));
}

void open_output_folder(const char *folder, const char *main_file, const char *mark,
                        const char *subfolders) {
    make_folders(folder);
    FILE *file = fopen(format("%s/%s", folder, main_file), "rb");
    struct strings places = {0};
    if (file && opens_with_mark(file, mark) && !path_exists(list_path(folder)))
        add_words(&places, format("'' %s", subfolders));
    if (file)
        fclose(file);
    for (size_t i = 0; i < places.count; i++) {
        const char *place = format("%s/%s", folder, places.items[i]);
        struct strings names = is_folder(place) ? list_folder(place) : (struct strings){0};
        for (size_t j = 0; j < names.count; j++) {
            const char *name = format("%s%s%s", places.items[i], i ? "/" : "", names.items[j]);
            enter(folder, entry_as_it_is(folder, name));
        }
    }
    expect_ours_to_write(folder, main_file);
}

bool is_ours_to_write(const char *folder, const char *name) {
    if (!path_exists(format("%s/%s", folder, name)))
        return true;
    char *list = read_file(list_path(folder), NULL);
    bool is_listed = list && (strstr(list, entry_for_any_contents(name)) ||
                              strstr(list, entry_as_it_is(folder, name)));
    free(list);
    return is_listed;
}

void expect_ours_to_write(const char *folder, const char *name) {
    if (!is_ours_to_write(folder, name))
        fatal("will not overwrite %s/%s, which mdriver did not write or which was edited since; "
              "move it away, or choose another folder",
              folder, name);
}

void write_in_folder(const char *folder, const char *name, const void *bytes, size_t length) {
    const char *path = format("%s/%s", folder, name);
    expect_ours_to_write(folder, name);
    make_folders(folder_of(path));
    enter(folder, entry_for(name, bytes, length));
    FILE *draft = draft_open(path);
    fwrite(bytes, 1, length, draft);
    draft_publish(draft);
}

void move_into_folder(const char *folder, const char *name, const char *from) {
    expect_ours_to_write(folder, name);
    enter(folder, entry_for_any_contents(name));
    if (rename(from, format("%s/%s", folder, name)) != 0)
        fatal("cannot write %s/%s: %s", folder, name, strerror(errno));
}
