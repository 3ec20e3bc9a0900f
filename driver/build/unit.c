#include "driver/build/unit.h"

#include "driver/base/files.h"
#include "driver/base/quote.h"
#include "driver/build/scan.h"

#include <stdlib.h>
#include <string.h>

enum stand_in { CLASSIC = 1, CMU_2011, CMU_2016, NO_PROTOTYPES }; /* as in compat/include/mm.h */

/* What the courses' files were written for, and what newer compilers have come to reject. */
static const char COMMON_FLAGS[] =
    "-std=gnu11 -DDRIVER -fno-strict-aliasing -fgnu89-inline -fcommon -include stddef.h -pipe "
    "-Wall "
    "-Wno-error=implicit-int -Wno-error=int-conversion -Wno-error=implicit-function-declaration "
    "-Wno-error=incompatible-pointer-types -U_FORTIFY_SOURCE";

static const char *const FLAVOUR_FLAGS[] = {
    [FLAVOUR_FAST] = "-O2 -fno-pie",
    /* Unoptimized, every access in the source is one in the program, on its own line. */
    [FLAVOUR_WATCHED] = "-O0 -fno-pie -gdwarf-4 -fno-omit-frame-pointer -fno-builtin",
    [FLAVOUR_PRELOAD] = "-O2 -fPIC -fno-semantic-interposition",
};

/* runner/hooks.c says why the two differ. */
static const char GCC_HOOKS[] = "-fsanitize=thread";
static const char CLANG_HOOKS[] =
    "-fsanitize=kernel-address -mllvm -asan-instrumentation-with-call-threshold=0 "
    "-mllvm -asan-globals=0 -mllvm -asan-stack=0 -mllvm -asan-opt=0 -Qunused-arguments";

/* Our own mm.h and memlib.h suit only our own allocators. When they are what lies beside a
 * student's file, a header in the scratch folder, which is searched first, leads to the stand-in
 * instead. */
static bool uses_stand_in(const struct unit *unit, const char *header, const char *our_guard) {
    const char *text = read_file(format("%s/%s", folder_of(unit->recipe->source), header), NULL);
    if (text && strstr(text, our_guard))
        write_file(format("%s/%s", unit->scratch, header),
                   format("#include \"compat/include/%s\"\n", header));
    return !text || strstr(text, our_guard);
}

static void order_stand_ins(struct unit *unit) {
    int likeliest = CLASSIC;
    if (has_declaration(unit->text, "bool", "mm_init"))
        likeliest = CMU_2016;
    else if (!strstr(unit->text, "team_t") && has_declaration(unit->text, "void", "mm_checkheap"))
        likeliest = CMU_2011;
    unit->stand_ins[unit->stand_in_count++] = likeliest;
    for (int stand_in = CLASSIC; stand_in <= NO_PROTOTYPES; stand_in++)
        if (stand_in != likeliest)
            unit->stand_ins[unit->stand_in_count++] = stand_in;
}

struct unit unit_prepare(const struct recipe *recipe, const char *text, const char *scratch) {
    struct unit unit = {recipe, text, scratch, format("%s/unit.c", scratch), false, {0}, 0};
    unit.is_virginia_tech =
        strstr(text, "#include \"mm_ts.c\"") ||
        (strstr(text, "struct list_elem") && strstr(text, "#include \"config.h\""));
    uses_stand_in(&unit, "memlib.h", "MDRIVER_MEMLIB_H");
    order_stand_ins(&unit);
    if (!uses_stand_in(&unit, "mm.h", "MDRIVER_MM_H") || !strstr(text, "mm.h"))
        unit.stand_in_count = 1;
    return unit;
}

/* A header may promise mm_checkheap to a file that has only mm_check. */
static void print_checker(FILE *out, const struct strings *defined) {
    static const char *const names[] = {"mm_checkheap", "mm_check", "validate_heap"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (has_string(defined, names[i])) {
            fprintf(out, "#define MDRIVER_CHECKER %s\n", names[i]);
            return;
        }
    }
}

static void print_adapter(FILE *out, const char *source, const char *preprocessed) {
    struct strings wanted = {0};
    add_words(&wanted, "mm_init myinit mm_realloc mm_calloc mm_checkheap mm_check validate_heap "
                       "mm_heapwalk mm_resume team ALIGNMENT");
    struct names names = find_names(preprocessed, &wanted);
    struct strings declared = names.declared;
    fputs("#line 1 \"the driver's adapter\"\n", out);
    for (size_t i = 0; i < declared.count; i++)
        fprintf(out, "#define MDRIVER_HAS_%s\n", declared.items[i]);
    print_checker(out, &names.with_body);
    if (!has_string(&declared, "mm_init") && !has_string(&declared, "myinit"))
        fprintf(out,
                "#line 1 %s\n#error \"this file has neither mm_init nor myinit; is it an "
                "allocator?\"\n",
                quote_c(source));
    else
        fputs("#include \"runner/adapter.h\"\n", out);
}

void unit_write(const struct unit *unit, const char *preprocessed) {
    FILE *out = create_file(unit->path);
    fprintf(out, "#include \"runner/allocator.h\"\n#line 1 %s\n%s\n\n",
            quote_c(unit->recipe->source), unit->text);
    if (preprocessed)
        print_adapter(out, unit->recipe->source, preprocessed);
    close_file(out, unit->path);
}

/* A file that states its own alignment would object to having it defined twice. */
static bool lets_alignment_be_chosen(const struct unit *unit) {
    return unit->recipe->is_reference || strstr(unit->text, "#ifndef ALIGNMENT") ||
           strstr(unit->text, "#include \"heap/");
}

struct command unit_command(const struct unit *unit, const struct compiler *compiler,
                            int stand_in) {
    const struct recipe *recipe = unit->recipe;
    struct command command = compiler_command(compiler, recipe->bits);
    struct strings *argv = &command.argv;
    add_words(argv, COMMON_FLAGS);
    add_words(argv, FLAVOUR_FLAGS[recipe->flavour]);
    if (!compiler->is_clang)
        add_string(argv, "-fno-toplevel-reorder");
    if (recipe->flavour == FLAVOUR_WATCHED)
        add_words(argv, compiler->is_clang ? CLANG_HOOKS : GCC_HOOKS);
    unsigned usual = unit->is_virginia_tech ? 16 : 8;
    add_words(argv, format("-DWITHOUT_MM_H -DMDRIVER_STAND_IN=%d -DMDRIVER_ALIGNMENT=%u", stand_in,
                           recipe->alignment > usual ? recipe->alignment : usual));
    if (strstr(unit->text, "bool ") && !strstr(unit->text, "bool;") &&
        !strstr(unit->text, "define bool"))
        add_string(argv, "-DMDRIVER_NEEDS_BOOL");
    if (recipe->alignment && lets_alignment_be_chosen(unit))
        add_string(argv, format("-DALIGNMENT=%u", recipe->alignment));
    add_string(argv, "-iquote");
    add_string(argv, folder_of(recipe->source));
    if (recipe->flags)
        add_words(argv, recipe->flags);
    /* These come last, so that a header in one of the user's -I folders wins over a stand-in. */
    add_string(argv, format("-I%s", home_path("compat/include")));
    add_string(argv, format("-I%s", home_path("")));
    return command;
}

static bool is_reference_code(const char *path) {
    char *real = realpath(path, NULL);
    bool is_ours =
        real && (starts_with(real, home_path("heap/")) || starts_with(real, home_path("mm-")));
    free(real);
    return is_ours;
}

/* NAME/mm.c has its folder to itself, while NAME.c shares one with the class. */
static bool is_another_submission(const struct unit *unit, const char *path) {
    const char *source = unit->recipe->source, *folder = format("%s/", folder_of(source));
    return starts_with(path, folder) && ends_with(path, ".c") && !ends_with(path, "/mm_ts.c") &&
           (strstr(path + strlen(folder), "../") || !same(base_name(source), "mm.c"));
}

const char *objection_to_submission(const struct unit *unit, const char *preprocessed) {
    if (strstr(preprocessed, "no_sanitize") || strstr(preprocessed, "disable_sanitizer"))
        return "a submission may not switch instrumentation off";
    struct strings files = included_files(preprocessed);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i];
        if (!same(path, unit->recipe->source) && !starts_with(path, unit->scratch) &&
            (is_reference_code(path) || is_another_submission(unit, path)))
            return format("it includes %s, which is not part of the submission", base_name(path));
    }
    return NULL;
}

static bool is_part_of_a_handout(const char *header) {
    struct strings handout = {0};
    add_words(&handout, "mm.h memlib.h config.h allocator.h segment.h clock.h fcyc.h fsecs.h "
                        "ftimer.h stree.h");
    return has_string(&handout, base_name(header));
}

struct strings unit_companions(const struct unit *unit, const char *preprocessed) {
    struct strings files = included_files(preprocessed), companions = {0};
    const char *folder = format("%s/", folder_of(unit->recipe->source));
    for (size_t i = 0; i < files.count; i++) {
        const char *header = files.items[i];
        const char *source = format("%.*sc", (int)strlen(header) - 1, header);
        if (starts_with(header, folder) && !strchr(header + strlen(folder), '/') &&
            ends_with(header, ".h") && !is_part_of_a_handout(header) && is_file(source) &&
            !has_string(&files, source) &&
            !same(base_name(source), base_name(unit->recipe->source)))
            add_string(&companions, *source == '-' ? format("./%s", source) : source);
    }
    return companions;
}
