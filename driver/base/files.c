#include "driver/base/files.h"

#include "driver/base/message.h"
#include "platform/platform.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <iconv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 64 << 20 };

const char *home_path(const char *relative) {
    static const char *home;
    char program[PATH_MAX];
    if (!home && !platform_program_path(program, sizeof program))
        fatal("cannot find my own folder: %s", strerror(errno));
    if (!home)
        home = folder_of(program);
    return *relative ? format("%s/%s", home, relative) : home;
}

const char *display_path(const char *path) {
    char here[PATH_MAX];
    if (getcwd(here, sizeof here) && starts_with(path, here) && path[strlen(here)] == '/')
        return path + strlen(here) + 1;
    return path;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *folder_of(const char *path) {
    int length = (int)(base_name(path) - path);
    return length == 0 ? "." : format("%.*s", length > 1 ? length - 1 : 1, path);
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *read_file(const char *path, size_t *length) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return NULL;
    }
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    char *bytes = allocate((size_t)status.st_size + 1, 1);
    size_t got = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    if (length)
        *length = got;
    return bytes;
}

FILE *create_file(const char *path) {
    FILE *file = fopen(path, "we");
    if (!file)
        fatal("cannot write %s: %s", path, strerror(errno));
    return file;
}

void close_file(FILE *file, const char *path) {
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        fatal("cannot write %s: %s", path, strerror(errno));
}

void write_file(const char *path, const char *text) {
    FILE *file = create_file(path);
    fputs(text, file);
    close_file(file, path);
}

bool try_make_folders(const char *path, unsigned mode) {
    char *prefix = format("%s/", path);
    for (char *slash = prefix; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (!is_folder(prefix) && mkdir(prefix, mode) != 0 && !is_folder(prefix))
            return false;
    }
    return access(path, W_OK) == 0;
}

void make_folders(const char *path) {
    if (!try_make_folders(path, 0777))
        fatal("cannot write in %s: %s", path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

struct strings list_folder(const char *path) {
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        fatal("cannot read %s: %s", path, strerror(errno));
    struct strings names = {0};
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            add_string(&names, format("%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

char *read_needed_file(const char *path) {
    char *text = read_file(path, NULL);
    if (!text)
        fatal("cannot read %s: %s", path, strerror(errno));
    return text;
}

struct listing read_listing(const char *path) {
    struct listing listing = {{0}, {0}};
    char *text = read_needed_file(path);
    for (char *line; (line = next_line(&text));) {
        int length = (int)strcspn(line, " \t\r");
        if (length == 0 || *line == '#')
            continue;
        add_string(&listing.names, format("%.*s", length, line));
        add_string(&listing.descriptions, line + length + strspn(line + length, " \t"));
    }
    return listing;
}

static char *from_utf16(char *bytes, size_t length) {
    size_t room = 2 * length;
    char *text = allocate(room + 1, 1), *at = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter != (iconv_t)-1) {
        iconv(converter, &bytes, &length, &at, &room);
        iconv_close(converter);
    }
    return text;
}

char *read_text_file(const char *path) {
    size_t length;
    char *bytes = read_file(path, &length);
    if (!bytes)
        return NULL;
    if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff"))
        return from_utf16(bytes, length);
    for (size_t i = 0; i < length; i++)
        if (bytes[i] == '\0') /* compilers take it for a blank too */
            bytes[i] = ' ';
    return starts_with(bytes, "\xef\xbb\xbf") ? bytes + 3 : bytes;
}
