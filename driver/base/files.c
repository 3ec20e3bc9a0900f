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

const char *path_in(const char *folder, const char *path) {
    path += starts_with(path, "./") && path[2] ? 2 : 0;
    if (*path == '/' || same(folder, "."))
        return path;
    return format("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", path);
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

bool lies_in(const char *path, const char *folder) {
    char *real = realpath(path, NULL);
    const char *above = real ? real : "/";
    while (!same(above, "/") && !is_same_file(above = folder_of(above), folder))
        continue;
    bool found = real && is_same_file(above, folder);
    free(real);
    return found;
}

static char *read_by(FILE *(*open)(const char *path), const char *path, size_t *length) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return NULL;
    }
    FILE *file = open(path);
    if (!file)
        return NULL;
    size_t room = (size_t)status.st_size / 2 * 3 + 1; /* UTF-16 can grow by half */
    char *bytes = allocate(room + 1, 1);
    size_t got = fread(bytes, 1, room, file);
    fclose(file);
    if (length)
        *length = got;
    return bytes;
}

static FILE *open_as_it_is(const char *path) {
    return fopen(path, "rbe");
}

char *read_file(const char *path, size_t *length) {
    return read_by(open_as_it_is, path, length);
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

/* Closes `wide`. The copy ends where the text stops being UTF-16. */
static FILE *copy_as_utf8(FILE *wide, const char *encoding) {
    FILE *copy = tmpfile();
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (!copy || converter == (iconv_t)-1)
        fatal("cannot convert a file from UTF-16: %s", strerror(errno));
    char in[4096], out[2 * sizeof in];
    for (size_t left = 0, got; (got = fread(in + left, 1, sizeof in - left, wide));) {
        char *from = in, *to = out;
        left += got;
        iconv(converter, &from, &left, &to, &(size_t){sizeof out});
        memmove(in, from, left);
        fwrite(out, 1, (size_t)(to - out), copy);
    }
    if (!feof(wide))
        fputc('\0', copy); /* which no reader takes for text */
    if (fflush(copy) != 0 || ferror(copy))
        fatal("cannot write a temporary file: %s", strerror(errno));
    iconv_close(converter);
    fclose(wide);
    rewind(copy);
    return copy;
}

/* Reads past `mark` if the file starts with it. glibc and musl can take back this many bytes. */
static bool skip_mark(FILE *file, const char *mark) {
    int byte = getc(file);
    if (byte == (unsigned char)*mark && (!mark[1] || skip_mark(file, mark + 1)))
        return true;
    ungetc(byte, file);
    return false;
}

FILE *open_text_file(const char *path) {
    FILE *file = open_as_it_is(path);
    if (!file || skip_mark(file, "\xef\xbb\xbf"))
        return file;
    if (skip_mark(file, "\xff\xfe"))
        return copy_as_utf8(file, "UTF-16LE");
    return skip_mark(file, "\xfe\xff") ? copy_as_utf8(file, "UTF-16BE") : file;
}

char *read_text_file(const char *path) {
    size_t length = 0;
    char *bytes = read_by(open_text_file, path, &length);
    for (size_t i = 0; i < length; i++)
        if (bytes[i] == '\0') /* compilers take it for a blank too */
            bytes[i] = ' ';
    return bytes;
}
