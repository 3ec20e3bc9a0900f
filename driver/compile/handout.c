#include "driver/compile/handout.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/compile/adapter.h"
#include "driver/compile/cache.h"
#include "driver/compile/makefile.h"
#include "driver/compile/toolchain.h"

#include <math.h>
#include <string.h>

enum { MAX_MACROS = 64, MAX_LISTED = 256, NAME_SIZE = 128, PATH_SIZE = 512 };

/* ---- Finding the files ---- */

/* The first of these names that the folder has, or NULL. */
static const char *find_in(const char *folder, const char *names) {
    struct strings choices = {0};
    add_words(&choices, names);
    for (size_t i = 0; i < choices.count; i++)
        if (is_file(path_in(folder, choices.items[i])))
            return path_in(folder, choices.items[i]);
    return NULL;
}

struct handout handout_beside(const char *source) {
    const char *folder = folder_of(source), *above = path_in(folder, "..");
    bool is_split =
        is_same_file(folder, path_in(above, "src")) && !find_in(folder, "config.h Makefile");
    struct handout handout = {.folder = !is_split                        ? folder
                                        : same(base_name(folder), "src") ? folder_of(folder)
                                                                         : above};
    if (is_file(path_in(handout.folder, "courses/course.h"))) /* it is our own folder */
        return handout;
    handout.config_path =
        find_in(handout.folder, "config.h include/config.h driver/config.h src/config.h");
    handout.makefile_path = find_in(handout.folder, "GNUmakefile makefile Makefile");
    const char *paths[] = {
        handout.config_path,
        find_in(handout.folder, "mm.h include/mm.h src/mm.h allocator_interface.h allocator.h"),
        find_in(handout.folder, "memlib.h include/memlib.h src/memlib.h")};
    const char *text = "";
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const char *more = paths[i] ? read_text_file(paths[i]) : NULL;
        text = format("%s\n%s", text, more ? more : "");
    }
    handout.headers = read_code(text, NULL);
    for (const struct course *course = COURSES; course->name && !handout.course; course++)
        if (course->signs[0] && has_signs(&handout.headers, course->signs, MAX_SIGNS))
            handout.course = course;
    return handout;
}

/* ---- The Makefile ---- */

/* Only flags that say what the program means are taken, and none that could run or write a thing.
 */
static void take_flags(struct handout *handout, struct strings words) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (strlen(word) == 2 && *word == '-' && strchr("DUI", word[1]) && i + 1 < words.count)
            word = format("%s%s", word, words.items[++i]);
        if (starts_with(word, "-O") && word[2 + strspn(word + 2, "0123sgfat")] == '\0')
            handout->optimization = word;
        else if (same(word, "-m32") || same(word, "-m64"))
            handout->bits = word[2] == '3' ? 32 : 64;
        else if (starts_with(word, "-I") && word[2])
            add_string(&handout->flags, format("-I%s", path_in(handout->folder, word + 2)));
        else if ((starts_with(word, "-D") || starts_with(word, "-U")) && word[2] &&
                 !has_string(&handout->flags, word))
            add_string(&handout->flags, word);
    }
}

/* Returns the flags of the course's driver, on which config.h may depend. */
static struct strings read_flags(struct handout *handout, const char *source) {
    struct makefile *makefile =
        handout->makefile_path ? read_makefile(handout->makefile_path) : NULL;
    struct strings words =
        makefile ? command_for(makefile, base_name(source)) : (struct strings){0};
    if (words.count == 0) {
        handout->makefile_path = NULL;
        return words;
    }
    struct handout drivers = *handout;
    handout->bits = 64;
    handout->optimization = "-O0";
    take_flags(handout, words);
    take_flags(&drivers, command_for(makefile, "mdriver.c"));
    return drivers.flags;
}

/* ---- config.h ----
 * The compiler works its macros out into a constant, which is cut out of the object. Nothing runs.
 */

struct config {
    double alignment, heap_limit, macros[MAX_MACROS];
    char trace_folder[PATH_SIZE], traces[MAX_LISTED][NAME_SIZE],
        giant_traces[MAX_LISTED][NAME_SIZE];
};

/* The first of these macros that is defined, or else `otherwise`. */
static void print_choice(FILE *out, const char *macros, const char *otherwise) {
    struct strings names = {0};
    add_words(&names, macros);
    fputs("#if 0\n", out);
    for (size_t i = 0; i < names.count; i++)
        fprintf(out, "#elif defined(%s)\n%s\n", names.items[i], names.items[i]);
    fprintf(out, "#else\n%s\n#endif\n,\n", otherwise);
}

static void write_probe(const char *path, const char *config_path) {
    FILE *out = create_file(path);
    fprintf(out,
            "#include <stdbool.h>\n#include <stddef.h>\n#line 1 %s\n%s\n"
            "__attribute__((section(\".probe\"))) const struct { double a, b, c[%d]; char d[%d], "
            "e[%d][%d], f[%d][%d]; } mdriver_probe = {\n",
            quote_c(config_path), read_text_file(config_path), MAX_MACROS, PATH_SIZE, MAX_LISTED,
            NAME_SIZE, MAX_LISTED, NAME_SIZE);
    print_choice(out, "ALIGNMENT R_ALIGNMENT", "0");
    print_choice(out, "MAX_HEAP MAX_DENSE_HEAP MAX_HEAP_SIZE", "0");
    fputs("{\n", out);
    for (const struct config_macro *macro = CONFIG_MACROS; macro->name; macro++)
        print_choice(out, macro->name, "__builtin_nan(\"\")");
    fputs("},\n", out);
    print_choice(out, "TRACEDIR", "\"\"");
    fputs("{\n", out);
    print_choice(out, "DEFAULT_TRACEFILES", "\"\"");
    fputs("}, {\n", out);
    print_choice(out, "DEFAULT_GIANT_TRACEFILES", "\"\"");
    fputs("}};\n", out);
    close_file(out, path);
}

static struct config *evaluate_config(const struct handout *handout, const struct strings *flags) {
    unsigned bits = handout->bits == 32 && has_32_bits() ? 32 : 64;
    const char *scratch = scratch_open(cache_folder()), *probe = path_in(scratch, "probe.c"),
               *object = path_in(scratch, "probe.o");
    write_probe(probe, handout->config_path);
    struct command command = compiler_command(main_compiler(), bits);
    add_all(&command.argv, flags);
    add_list(&command.argv, "-w", "-iquote", folder_of(handout->config_path), "-c", probe, "-o",
             object, NULL);
    struct captured result = run_compiler(&command);
    if (!result.ok)
        fatal("cannot work out the course's rules from %s: %s", handout->config_path,
              replaced(first_error(result.output), probe, "it"));
    struct strings argv = {0};
    add_list(&argv, "objcopy", "-O", "binary", "-j", ".probe", object, NULL);
    run_binutil(&argv);
    size_t length = 0;
    struct config *config = (struct config *)read_file(object, &length);
    if (length < sizeof *config)
        fatal("cannot work out the course's rules from %s", handout->config_path);
    scratch_close();
    return config;
}

static struct strings list_of(char names[MAX_LISTED][NAME_SIZE]) {
    struct strings list = {0};
    for (size_t i = 0; i < MAX_LISTED && *names[i]; i++)
        add_string(&list, format("%.*s", NAME_SIZE, names[i]));
    return list;
}

/* A fork may keep the textbook's macros, and score by something else. */
static bool driver_uses(const struct handout *handout, const char *macro) {
    const char *path = find_in(handout->folder, "mdriver.c driver/mdriver.c src/mdriver.c");
    struct code code = path ? code_of_file(path) : handout->headers;
    return find_phrase(&handout->headers, macro) && find_phrase(&code, macro);
}

static void read_config(struct handout *handout, const struct strings *flags) {
    struct config *config = evaluate_config(handout, flags);
    unsigned alignment =
        config->alignment >= 1 && config->alignment <= 4096 ? (unsigned)config->alignment : 3;
    if (config->alignment != 0 && (alignment & (alignment - 1)))
        fatal("%s: ALIGNMENT is %g, which is no power of two up to 4096", handout->config_path,
              config->alignment);
    handout->alignment = config->alignment != 0 ? alignment : 0;
    handout->heap_limit = (uint64_t)fmin(fmax(0, config->heap_limit), 0x1p40);
    handout->macros = config->macros;
    handout->trace_folder =
        *config->trace_folder ? format("%.*s", PATH_SIZE, config->trace_folder) : NULL;
    handout->traces = list_of(config->traces);
    handout->giant_traces = list_of(config->giant_traces);
    handout->has_formula = handout->course || (driver_uses(handout, "UTIL_WEIGHT") &&
                                               driver_uses(handout, "AVG_LIBC_THRUPUT"));
    if (!handout->course && find_phrase(&handout->headers, "AVG_LIBC_THRUPUT"))
        handout->course = COURSES;
}

struct handout read_handout(const char *source) {
    struct handout handout = handout_beside(source);
    struct strings flags = read_flags(&handout, source);
    /* Many a project has a config.h, and few of those are a course's. */
    if (!find_phrase(&handout.headers, "#define ALIGNMENT") &&
        !find_phrase(&handout.headers, "TRACEDIR") && !find_phrase(&handout.headers, "MAX_HEAP"))
        handout.config_path = NULL;
    if (handout.config_path)
        read_config(&handout, &flags);
    struct code code = code_of_file(source);
    for (const struct course *course = COURSES;
         course->name && !handout.trace_folder && interface_of(&code); course++)
        if (course->trace_folder && same(course->name, interface_of(&code)->course) &&
            is_folder(path_in(handout.folder, course->trace_folder)))
            handout.trace_folder = course->trace_folder;
    return handout;
}

struct course configured(struct course course, const struct handout *handout) {
    for (size_t i = 0; handout->has_formula && CONFIG_MACROS[i].name; i++)
        if (!isnan(handout->macros[i]))
            *(double *)((char *)&course + CONFIG_MACROS[i].field) =
                CONFIG_MACROS[i].factor * handout->macros[i];
    course.alignment = handout->alignment ? handout->alignment : course.alignment;
    course.heap_limit = handout->heap_limit ? handout->heap_limit : course.heap_limit;
    return course;
}
