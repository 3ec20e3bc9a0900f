#include "driver/compile/unit.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/quote.h"

#include <string.h>

/* What the courses' files were written for, and what newer compilers have come to reject. */
static const char COMMON_FLAGS[] =
    "-std=gnu11 -DDRIVER -fno-strict-aliasing -fgnu89-inline -fcommon -include stddef.h -pipe "
    "-Wall "
    "-Wno-error=implicit-int -Wno-error=int-conversion -Wno-error=implicit-function-declaration "
    "-Wno-error=incompatible-pointer-types -U_FORTIFY_SOURCE "
    "-D__thread= -D_Thread_local="; /* one thread calls at a time, and its globals must be ours to
                                       reset */

static const char *const FLAVOUR_FLAGS[] = {
    [FLAVOUR_FAST] = "-O2 -fno-pie",
    /* Unoptimized, every access in the source is one in the program, on its own line. */
    [FLAVOUR_WATCHED] = "-O0 -fno-pie -gdwarf-4 -fno-omit-frame-pointer -fno-builtin",
    [FLAVOUR_PRELOAD] = "-O2 -fPIC -fno-semantic-interposition",
};

/* runner/watch/hooks.c says why the two differ. */
static const char GCC_HOOKS[] = "-fsanitize=thread";
static const char CLANG_HOOKS[] =
    "-fsanitize=kernel-address -mllvm -asan-instrumentation-with-call-threshold=0 "
    "-mllvm -asan-globals=0 -mllvm -asan-stack=0 -mllvm -asan-opt=0 -Qunused-arguments";

/* Our own mm.h and memlib.h suit only our own allocators. When they are what lies beside a
 * student's file, a header in the scratch folder, which is searched first, leads to the stand-in
 * instead. */
static bool uses_stand_in(const struct unit *unit, const char *header, const char *our_guard) {
    const char *path = format("%s/%s", folder_of(unit->recipe->source), header);
    struct code code = code_of_file(path);
    if (find_phrase(&code, our_guard))
        write_file(format("%s/%s", unit->scratch, header),
                   format("#include \"courses/include/%s\"\n", header));
    return !is_file(path) || find_phrase(&code, our_guard);
}

struct unit unit_prepare(const struct recipe *recipe, const char *text, const char *scratch) {
    struct unit unit = {recipe, text, scratch, format("%s/unit.c", scratch), read_code(text, NULL)};
    unit.likeliest = recipe->interface ? recipe->interface : interface_of(&unit.code);
    unit.likeliest = unit.likeliest ? unit.likeliest : &TEXTBOOK_INTERFACE;
    unit.project = allocate(1, sizeof *unit.project);
    *unit.project = project_of(recipe->source, recipe->fence);
    int first = unit.likeliest->stand_in ? (int)unit.likeliest->stand_in : STAND_IN_CLASSIC;
    unit.stand_ins[unit.stand_in_count++] = first;
    uses_stand_in(&unit, "memlib.h", "MDRIVER_MEMLIB_H");
    if (uses_stand_in(&unit, "mm.h", "MDRIVER_MM_H") && has_name_with(&unit.code, "mm.h"))
        for (int stand_in = STAND_IN_CLASSIC; stand_in <= MAX_STAND_INS; stand_in++)
            if (stand_in != first)
                unit.stand_ins[unit.stand_in_count++] = stand_in;
    return unit;
}

void unit_write(const struct unit *unit, const char *adapter) {
    write_file(unit->path, format("#include \"runner/allocator.h\"\n#line 1 %s\n%s\n\n%s",
                                  quote_c(unit->recipe->source), unit->text, adapter));
}

/* A file that states its own alignment would object to having it defined twice. */
static bool lets_alignment_be_chosen(const struct unit *unit) {
    return unit->recipe->is_reference || find_phrase(&unit->code, "#ifndef ALIGNMENT") ||
           has_name_with(&unit->code, "\"heap/");
}

struct command unit_command(const struct unit *unit, const struct compiler *compiler,
                            int stand_in) {
    const struct recipe *recipe = unit->recipe;
    struct command command = compiler_command(compiler, recipe->bits);
    struct strings *argv = &command.argv;
    add_words(argv, COMMON_FLAGS);
    add_words(argv, FLAVOUR_FLAGS[recipe->flavour]);
    if (recipe->handout && recipe->handout->optimization && recipe->flavour == FLAVOUR_FAST)
        add_string(argv, recipe->handout->optimization);
    if (find_phrase(&unit->code, "extern inline")) /* which the old rules leave without a body */
        add_string(argv, "-fno-gnu89-inline");
    if (!compiler->is_clang)
        add_string(argv, recipe->omits_checker ? "-ftoplevel-reorder" : "-fno-toplevel-reorder");
    if (recipe->flavour == FLAVOUR_WATCHED)
        add_words(argv, compiler->is_clang ? CLANG_HOOKS : GCC_HOOKS);
    unsigned usual = unit->likeliest->alignment;
    add_words(argv, format("-DWITHOUT_MM_H -DMDRIVER_STAND_IN=%d -DMDRIVER_ALIGNMENT=%u", stand_in,
                           recipe->alignment > usual ? recipe->alignment : usual));
    if (find_phrase(&unit->code, "bool") && !find_phrase(&unit->code, "bool;") &&
        !find_phrase(&unit->code, "#define bool"))
        add_string(argv, "-DMDRIVER_NEEDS_BOOL");
    if (recipe->alignment >= 8 && lets_alignment_be_chosen(unit))
        add_string(argv, format("-DALIGNMENT=%u", recipe->alignment));
    add_string(argv, "-iquote");
    add_string(argv, folder_of(recipe->source));
    struct strings folders =
        recipe->is_reference ? (struct strings){0} : header_folders(unit->project);
    for (size_t i = 0; i < folders.count; i++)
        if (!is_same_file(folders.items[i], home_path("")))
            add_list(argv, starts_with(base_name(folders.items[i]), "inc") ? "-I" : "-iquote",
                     folders.items[i], NULL);
    if (recipe->handout)
        add_all(argv, &recipe->handout->flags);
    if (recipe->flags)
        add_words(argv, recipe->flags);
    /* These come last, so that a header in one of the user's -I folders wins over a stand-in. */
    add_string(argv, format("-I%s", home_path("courses/include")));
    add_string(argv, format("-I%s", home_path("")));
    return command;
}

static bool is_reference_code(const char *path) {
    return lies_in(path, home_path("heap")) ||
           (starts_with(base_name(path), "mm-") && is_same_file(path, home_path(base_name(path))));
}

/* A fence that is a file stands for a folder that the class shares. */
static bool is_another_submission(const struct unit *unit, const char *path) {
    const char *fence = unit->recipe->fence;
    return ends_with(path, ".c") && !same(base_name(path), "mm_ts.c") && !lies_in(path, fence) &&
           lies_in(path, is_folder(fence) ? path_in(fence, "..") : folder_of(fence));
}

const char *objection_to_submission(const struct unit *unit, const struct code *preprocessed) {
    if (has_name_with(preprocessed, "no_sanitize") ||
        has_name_with(preprocessed, "disable_sanitizer"))
        return "a submission may not switch instrumentation off";
    for (size_t i = 0; i < preprocessed->files.count; i++) {
        const char *path = preprocessed->files.items[i];
        if (!is_same_file(path, unit->recipe->source) && !lies_in(path, unit->scratch) &&
            (is_reference_code(path) || is_another_submission(unit, path)))
            return format("it includes %s, which is not part of the submission", base_name(path));
    }
    return NULL;
}
