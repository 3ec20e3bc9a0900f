/* Which traces a command uses. */
#include "driver/base/message.h"
#include "driver/commands/setup.h"
#include "driver/compile/adapter.h"

/* A course's TRACEDIR is often a path on its own server. */
static const char *const USUAL_PLACES[] = {
    "traces", "../traces", "tracefiles", "../tracefiles", "../../traces", ".", NULL};

static struct strings wanted_by(const struct options *options, const struct handout *handout) {
    struct strings names = {0};
    add_all(&names, &handout->traces);
    if (options->giant)
        add_all(&names, &handout->giant_traces);
    return names;
}

/* The folder that has the most of the handout's list or, if there is no list, the first to exist.
 */
static const char *find_folder(const struct handout *handout) {
    const char *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i == 0 || USUAL_PLACES[i - 1]; i++) {
        const char *place = i ? USUAL_PLACES[i - 1] : handout->trace_folder;
        const char *folder = path_in(handout->folder, place ? place : *USUAL_PLACES);
        size_t found = handout->traces.count
                           ? listed_in(folder, &handout->traces, &(struct strings){0}).count
                           : is_folder(folder) && i < 2;
        if (found > most) {
            best = folder;
            most = found;
        }
    }
    return best;
}

/* Returns whether the folder has any of the list. */
static bool add_listed(struct strings *paths, const char *folder, const struct strings *names) {
    struct strings missing = {0}, found = listed_in(folder, names, &missing);
    if (found.count && missing.count)
        note("%s lacks %zu of the course's %zu traces, so the score is not the course's: %s",
             folder, missing.count, names->count, joined(&missing, " "));
    add_all(paths, &found);
    return found.count > 0;
}

/* The references serve 4 GiB, and a file for another course is not meant to serve more. */
static bool takes_giants(const struct options *options, const struct allocator *leader) {
    const struct course *course = options->settings.changes.course;
    if (leader && !course && leader->recipe.handout)
        course = leader->recipe.handout->course;
    if (leader && !course && leader->recipe.source) {
        struct code code = code_of_file(leader->recipe.source);
        return !interface_of(&code) || interface_of(&code)->alignment == 16;
    }
    return leader && course && course->has_giant_traces;
}

struct suite load_traces(const struct options *options, struct strings paths,
                         const struct allocator *leader) {
    const struct handout *handout =
        leader && leader->recipe.handout ? leader->recipe.handout : &(struct handout){0};
    struct strings wanted = wanted_by(options, handout);
    const char *folder = NULL;
    add_all(&paths, &options->traces);
    bool names_files = paths.count > 0;
    for (size_t i = 0; i < options->folders.count; i++) {
        if (add_listed(&paths, options->folders.items[i], &wanted))
            folder = options->folders.items[i];
        else
            add_string(&paths, options->folders.items[i]);
    }
    if (paths.count == 0 && (handout->trace_folder || wanted.count)) {
        if (!(folder = find_folder(handout)))
            note("none of the course's traces is in %s or nearby, so the bundled suite stands in; "
                 "-t DIR says where they are%s%s",
                 handout->trace_folder ? handout->trace_folder : "traces", wanted.count ? ": " : "",
                 joined(&wanted, " "));
        else if (!add_listed(&paths, folder, &wanted))
            add_string(&paths, folder);
        if (folder && handout->giant_traces.count && !options->giant)
            note("the course also checks %s, for sizes above 32 bits; --giant adds them",
                 counted(handout->giant_traces.count, "giant trace"));
    }
    struct suite suite =
        suite_load(&paths, (struct variation){options->scale.given ? options->scale.value : 1,
                                              options->seed.given, options->seed.value,
                                              takes_giants(options, leader)});
    suite.folder = names_files ? NULL : folder;
    return suite;
}
