#include "driver/compile/project.h"

#include "courses/interface.h"
#include "driver/base/files.h"
#include "driver/base/message.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST = 3, MOST_SOURCES = 400, MOST_FOLDERS = 200 };

static bool is_one_of(const char *word, const char *words) {
    return strstr(format(" %s ", words), format(" %s ", word)) != NULL;
}

static bool holds_sources(const char *folder) {
    char *real = realpath(folder, NULL);
    bool holds = real && is_one_of(base_name(real), "src srcs source sources user lib");
    free(real);
    return holds;
}

static const char *parent_of(const char *folder) {
    return is_one_of(base_name(folder), ". ..") || !*base_name(folder) ? path_in(folder, "..")
                                                                       : folder_of(folder);
}

struct project project_of(const char *source, const char *fence) {
    const char *folder = folder_of(source), *root = folder;
    if (holds_sources(folder))
        root = parent_of(folder);
    else if (holds_sources(parent_of(folder)))
        root = parent_of(parent_of(folder));
    if (fence && !is_same_file(root, fence) && !lies_in(root, fence))
        root = is_folder(fence) ? fence : NULL;
    return (struct project){source, root};
}

struct strings header_folders(const struct project *project) {
    struct strings names = {0}, folders = {0};
    add_words(&names, ". include includes inc incs headers utils src srcs libft libft/include "
                      "libft/includes libft/inc");
    for (size_t i = 0; project->root && i < names.count; i++)
        if (is_folder(path_in(project->root, names.items[i])))
            add_string(&folders, i ? path_in(project->root, names.items[i]) : project->root);
    return folders;
}

static bool is_aside(const char *name) {
    return strstr(name, "test") || strstr(name, "backup") ||
           is_one_of(name, "grader kernel __MACOSX node_modules");
}

struct strings sources_under(const char *folder) {
    struct strings folders = {0}, sources = {0};
    add_string(&folders, folder);
    for (size_t at = 0, depth = 0, level_end = 1; at < folders.count && at < MOST_FOLDERS; at++) {
        if (at == level_end) {
            depth++;
            level_end = folders.count;
        }
        struct strings names = access(folders.items[at], R_OK) == 0 ? list_folder(folders.items[at])
                                                                    : (struct strings){0};
        for (size_t i = 0; i < names.count && sources.count < MOST_SOURCES; i++) {
            const char *path = path_in(folders.items[at], names.items[i]);
            if (ends_with(path, ".c") && is_file(path) && !strstr(names.items[i], "backup"))
                add_string(&sources, *path == '-' ? format("./%s", path) : path);
            else if (depth < DEEPEST && !is_aside(names.items[i]) && is_folder(path))
                add_string(&folders, path);
        }
    }
    return sources;
}

static bool defines_any(const struct linkage *linkage, const char *names) {
    for (size_t i = 0; i < linkage->exported.count; i++)
        if (is_one_of(linkage->exported.items[i], names))
            return true;
    return false;
}

/* Among other students' files, only one like list.c is shared: its header is included. */
static struct strings sources_with_headers(const struct project *project, const struct code *code) {
    struct strings sources = {0};
    for (size_t i = 0; i < code->files.count; i++) {
        const char *header = code->files.items[i],
                   *source = format("%.*sc", (int)strlen(header) - 1, header);
        if (ends_with(header, ".h") &&
            is_same_file(folder_of(header), folder_of(project->source)) && is_file(source))
            add_string(&sources, source);
    }
    return sources;
}

static void survey(struct project *project, const struct code *code) {
    project->sources = sources_with_headers(project, code);
    for (int far = 0; project->root && far < 2; far++) {
        struct strings more = sources_under(far ? project->root : folder_of(project->source));
        add_all(&project->sources, &more);
        if (same(project->root, folder_of(project->source)))
            break;
    }
    project->linkages = allocate(project->sources.count, sizeof *project->linkages);
    for (size_t i = 0; i < project->sources.count; i++) {
        struct code own = code_of_file(project->sources.items[i]);
        project->linkages[i] = linkage_of(&own);
    }
    project->is_surveyed = true;
}

const char *source_defining(struct project *project, const char *name, const char *rival,
                            const struct code *code) {
    if (!project->is_surveyed)
        survey(project, code);
    for (size_t i = 0; i < project->sources.count; i++)
        if (has_string(&project->linkages[i].exported, name) &&
            !is_same_file(project->sources.items[i], project->source) &&
            !defines_any(&project->linkages[i], format("main %s " GROWTH_FUNCTIONS, rival)))
            return project->sources.items[i];
    return NULL;
}
