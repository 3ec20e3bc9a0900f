#include "driver/grade/submission.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/compile/adapter.h"
#include "driver/compile/project.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 3 };

static uint64_t hash_file(uint64_t hash, const char *path) {
    size_t length = 0;
    char *bytes = read_file(path, &length);
    hash = hash_bytes(hash_string(hash, base_name(path)), bytes, length);
    free(bytes);
    return hash;
}

static uint64_t hash_under(uint64_t hash, const char *folder, const char *suffix, int depth) {
    struct strings names = access(folder, R_OK) == 0 ? list_folder(folder) : (struct strings){0};
    for (size_t i = 0; i < names.count; i++) {
        const char *path = format("%s/%s", folder, names.items[i]);
        if (!is_folder(path) && ends_with(path, suffix))
            hash = hash_file(hash, path);
        else if (is_folder(path) && depth < DEEPEST_FOLDER)
            hash = hash_under(hash, path, suffix, depth + 1);
    }
    return hash;
}

uint64_t hash_path(uint64_t hash, const char *path, const char *suffix) {
    return is_folder(path) ? hash_under(hash, path, suffix, 0) : hash_file(hash, path);
}

/* A C file like list.c, which has a header of its name and is no allocator, is there for all to
 * use. */
static bool is_included_by_another(const char *folder, const struct strings *names,
                                   const char *name, const char *header) {
    for (size_t i = 0; i < names->count; i++) {
        if (same(names->items[i], name) ||
            (!ends_with(names->items[i], ".c") && !ends_with(names->items[i], ".h")))
            continue;
        struct code code = code_of_file(format("%s/%s", folder, names->items[i]));
        if (find_phrase(&code, format("#include \"%s\"", header)))
            return true;
    }
    return false;
}

/* A header is there for all to use. So is a C file like list.c, if another includes its header. */
static bool is_shared(const char *folder, const struct strings *names, const char *name) {
    const char *header = format("%.*sh", (int)strlen(name) - 1, name);
    if (!ends_with(name, ".c") || !has_string(names, header) || same(header, "mm.h"))
        return ends_with(name, ".h");
    struct code code = code_of_file(format("%s/%s", folder, name));
    return !interface_of(&code) && is_included_by_another(folder, names, name, header);
}

/* Our output may lie among the submissions, from this run or from another. */
static bool is_output(const char *folder, const char *out, const char *entry) {
    const char *path = format("%s/%s", folder, entry);
    if (path_exists(format("%s/mm.c", path)))
        return false;
    bool has_our_name =
        same(entry, "state") || same(entry, "feedback") || same(entry, "grades.csv");
    return (has_our_name && path_exists(format("%s/.mdriver-files", folder))) ||
           is_same_file(path, out) ||
           (is_file(format("%s/grades.csv", path)) && is_folder(format("%s/state", path)));
}

static struct submission describe(const char *folder, const struct strings *names,
                                  const char *entry, uint64_t setup) {
    const char *path = format("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", entry);
    if (is_folder(path))
        return (struct submission){entry, path, .fingerprint = hash_path(setup, path, "")};
    const char *name = format("%.*s", (int)(strlen(entry) - strlen(".c")), entry);
    return (struct submission){has_string(names, name) ? entry : name, path,
                               .fingerprint = hash_file(setup, path)};
}

struct submissions find_submissions(const char *folder, const char *out, uint64_t setup) {
    struct strings names = list_folder(folder);
    struct submissions found = {allocate(names.count, sizeof *found.items), 0};
    for (size_t i = 0; i < names.count; i++)
        if (is_shared(folder, &names, names.items[i]))
            setup = hash_file(setup, format("%s/%s", folder, names.items[i]));
    for (size_t i = 0; i < names.count; i++) {
        const char *entry = names.items[i], *path = format("%s/%s", folder, entry);
        if (is_shared(folder, &names, entry) || is_output(folder, out, entry))
            continue;
        if (!is_folder(path) && !ends_with(entry, ".c")) {
            note("left out %s, which is neither NAME.c nor a folder", path);
            continue;
        }
        struct submission submission = describe(folder, &names, entry, setup);
        submission.out = out;
        submission.state_name = format("state/%s", submission.name);
        submission.feedback_name = format("feedback/%s.txt", submission.name);
        found.items[found.count++] = submission;
    }
    return found;
}

const char *source_of(const struct submission *submission, const struct interface *named) {
    const char *usual =
        is_folder(submission->path) ? path_in(submission->path, "mm.c") : submission->path;
    if (is_file(usual))
        return usual;
    if (access(usual, F_OK) != 0 && errno != ENOENT)
        fatal("cannot read %s: %s", usual, strerror(errno));
    struct strings sources = sources_under(submission->path), found[2] = {{0}, {0}};
    for (size_t i = 0; i < sources.count; i++) {
        struct code code = code_of_file(sources.items[i]);
        if (named ? find_function(&code, named->malloc) != NULL : interface_of(&code) != NULL)
            add_string(&found[find_function(&code, "main") != NULL], sources.items[i]);
    }
    const struct strings *likely = &found[found[0].count == 0];
    if (likely->count > 1)
        fatal("more than one file holds an allocator: %s", joined(likely, ", "));
    return likely->count ? likely->items[0] : NULL;
}

/* The file is "FINGERPRINT STAGE BITS" on one line, and the row on the next. */
struct state load_state(const struct submission *submission) {
    struct state fresh = {STAGE_NEW, 0, NULL};
    char *text = read_file(format("%s/%s", submission->out, submission->state_name), NULL),
         *line = next_line(&text);
    if (!line || strtoull(line, &line, 16) != submission->fingerprint)
        return fresh;
    unsigned long stage = strtoul(line, &line, 10), bits = strtoul(line, NULL, 10);
    const char *row = next_line(&text);
    if (stage == STAGE_GRADED && row &&
        path_exists(format("%s/%s", submission->out, submission->feedback_name)))
        return (struct state){STAGE_GRADED, (unsigned)bits, row};
    return stage == STAGE_CHECKED ? (struct state){STAGE_CHECKED, (unsigned)bits, NULL} : fresh;
}

void save_state(const struct submission *submission, struct state state) {
    const char *text = format("%016" PRIx64 " %d %u\n%s\n", submission->fingerprint, state.stage,
                              state.bits, state.row ? state.row : "");
    write_in_folder(submission->out, submission->state_name, text, strlen(text));
}
