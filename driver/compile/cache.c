#include "driver/compile/cache.h"

#include "driver/base/files.h"
#include "driver/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { KEEP_SECONDS = 7 * 24 * 3600, PRUNE_ONE_IN = 32 };

static const char *folder_under(const char *variable, const char *rest) {
    const char *base = getenv(variable);
    const char *path = base && *base == '/' ? format("%s/%s", base, rest) : NULL;
    return path && try_make_folders(path, 0700) ? path : NULL;
}

/* Containers often run without a home. Programs are run from here, so it must be ours alone. */
static const char *private_temporary_folder(void) {
    const char *base = getenv("TMPDIR");
    const char *path =
        format("%s/mdriver-%ld", base && *base == '/' ? base : "/tmp", (long)geteuid());
    struct stat status;
    if (!try_make_folders(path, 0700) || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid() || status.st_mode & 077)
        fatal("cannot keep builds in %s; set XDG_CACHE_HOME to a folder of your own", path);
    return path;
}

const char *cache_folder(void) {
    static const char *folder;
    if (!folder && !(folder = folder_under("XDG_CACHE_HOME", "mdriver")) &&
        !(folder = folder_under("HOME", ".cache/mdriver")))
        folder = private_temporary_folder();
    return folder;
}

const char *cache_entry(uint64_t key) {
    return format("%s/build-%016" PRIx64, cache_folder(), key);
}

bool cache_has(uint64_t key) {
    return utimensat(AT_FDCWD, cache_entry(key), NULL, 0) == 0;
}

static void prune(void) {
    struct strings names = list_folder(cache_folder());
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *path = format("%s/%s", cache_folder(), name);
        struct stat status;
        if ((starts_with(name, "build-") || starts_with(name, "scratch-")) &&
            lstat(path, &status) == 0 && time(NULL) - status.st_mtime > KEEP_SECONDS)
            remove_tree(path);
    }
}

void cache_publish(const char *folder, uint64_t key) {
    if (rename(folder, cache_entry(key)) != 0 && errno != EEXIST && errno != ENOTEMPTY)
        fatal("cannot write in %s: %s", cache_folder(), strerror(errno));
    if (key % PRUNE_ONE_IN == 0)
        prune();
}

uint64_t hash_file_stamp(uint64_t key, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return hash_bytes(hash_string(key, path), stamp, sizeof stamp);
}
