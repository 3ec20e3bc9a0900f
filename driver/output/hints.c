/* The commands that we suggest, and what may be said of where files lie. */
#include "driver/base/files.h"
#include "driver/base/quote.h"
#include "driver/compile/toolchain.h"
#include "driver/output/output.h"

#include <stdlib.h>

const char *program_word(void) {
    if (is_same_file("mdriver", home_path("mdriver")))
        return "./mdriver";
    return path_exists(home_path("Makefile")) ? quote_shell(display_path(home_path("mdriver")))
                                              : "mdriver";
}

const char *command_on_trial(const char *verb, const struct trial *trial, const char *trace_path) {
    const struct settings *settings = trial->settings;
    const struct interface *twin = trial->allocator.recipe.interface;
    unsigned bits = trial->allocator.recipe.bits;
    if (settings->is_confined) /* the staff's options and paths are not the student's to know */
        return format("mdriver %s --course=%s --bits=%u mm.c", verb, trial->rules.course.name,
                      bits);
    return printable(format(
        "%s %s %s%s%s%s%s%s", program_word(), verb, joined(&settings->replay, " "),
        settings->replay.count ? " " : "",
        twin && !settings->interface ? format("--functions=%s,%s ", twin->malloc, twin->free)
        : !settings->bits && bits == 32 && !(trial->handout && trial->handout->bits) ? "--bits=32 "
                                                                                     : "",
        quote_shell(trial->allocator.word), trace_path ? " " : "",
        trace_path ? quote_shell(trace_path) : ""));
}

const char *debug_command(const struct trial *trial, const struct trace *trace) {
    return command_on_trial("debug", trial, trace ? trace->path : NULL);
}

static const char *without_folder(const char *text, const char *folder) {
    char *real = realpath(folder, NULL);
    const char *forms[] = {real ? real : folder, folder, display_path(real ? real : folder)};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (!same(forms[i], "/") && !same(forms[i], "."))
            text =
                replaced(text, format("%s%s", forms[i], ends_with(forms[i], "/") ? "" : "/"), "");
    free(real);
    return text;
}

const char *without_staff_paths(const struct trial *trial, const char *text) {
    struct strings paths = search_paths(trial->settings->cflags);
    if (trial->allocator.recipe.source)
        text = without_folder(text, folder_of(trial->allocator.recipe.source));
    for (size_t i = 0; i < trial->suite.count; i++)
        text = replaced(text, trial->suite.traces[i].path, base_name(trial->suite.traces[i].path));
    for (size_t i = 0; i < paths.count; i++)
        text = without_folder(text, is_folder(paths.items[i]) ? paths.items[i]
                                                              : folder_of(paths.items[i]));
    return without_folder(text, home_path(""));
}
