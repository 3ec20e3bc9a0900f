#include "driver/compile/toolchain.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/compile/cache.h"

#include <stdlib.h>
#include <string.h>

enum { COMPILER_SECONDS = 20, COMPILER_OUTPUT = 32 << 10, BINUTIL_OUTPUT = 64 << 20 };
static const uint64_t COMPILER_FILE_SIZE = 64 << 20;

static struct compiler probe(const char *name) {
    struct command command = {0};
    add_words(&command.argv, name);
    add_string(&command.argv, "--version");
    struct captured result = run_compiler(&command);
    return (struct compiler){name, result.ok ? result.output : NULL,
                             strstr(result.output, "clang") != NULL};
}

const struct compiler *main_compiler(void) {
    static struct compiler compiler;
    const char *chosen = getenv("CC");
    if (!compiler.command)
        compiler = probe(chosen && *chosen ? chosen : DEFAULT_CC);
    if (!compiler.version)
        fatal("cannot run the C compiler '%s'; install gcc or clang, or set CC", compiler.command);
    return &compiler;
}

const struct compiler *second_compiler(void) {
    static struct compiler compiler;
    if (!compiler.command && !main_compiler()->is_clang)
        compiler = probe("clang");
    return compiler.version ? &compiler : NULL;
}

struct command compiler_command(const struct compiler *compiler, unsigned bits) {
    struct command command = {.memory_limit = COMPILER_MEMORY,
                              .file_limit = COMPILER_FILE_SIZE,
                              .cpu_limit = COMPILER_SECONDS};
    add_words(&command.argv, compiler->command);
    if (bits == 32)
        add_string(&command.argv, "-m32");
    return command;
}

struct captured run_compiler(const struct command *command) {
    struct captured result = process_capture(command, COMPILER_OUTPUT);
    if (result.met_limit)
        result.output = format("%serror: the compiler met its limit of %d seconds or %s\n",
                               result.output, COMPILER_SECONDS, human_bytes(COMPILER_MEMORY));
    return result;
}

struct strings search_paths(const char *flags) {
    struct strings words = {0}, paths = {0};
    add_words(&words, format("%s %s", main_compiler()->command, flags ? flags : ""));
    for (const char *const *name = (const char *[]){"CPATH", "C_INCLUDE_PATH", NULL}; *name; name++)
        for (char *folder = strtok(format("%s", getenv(*name) ? getenv(*name) : ""), ":"); folder;
             folder = strtok(NULL, ":"))
            add_string(&words, folder);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        for (const char *const *option =
                 (const char *[]){"-I", "-iquote", "-isystem", "-idirafter", "-include", NULL};
             *option; option++)
            word += starts_with(word, *option) ? strlen(*option) : 0;
        if (path_exists(word))
            add_string(&paths, word);
    }
    return paths;
}

/* A line that quotes the source is indented, or with some compilers lacks the place before it. */
static bool reports_error(const char *line) {
    return *line != ' ' &&
           (starts_with(line, "error: ") || strstr(line, ": error: ") ||
            strstr(line, ": fatal error: ") || strstr(line, ": undefined reference"));
}

size_t error_count(const char *log) {
    size_t count = 0;
    for (char *rest = format("%s", log), *line; (line = next_line(&rest));)
        count += reports_error(line);
    return count;
}

const char *first_error(const char *log) {
    char *rest = format("%s", log), *first = NULL;
    for (char *line; (line = next_line(&rest)); first = first ? first : line)
        if (reports_error(line))
            return line;
    return first ? first : "the compiler failed without a word";
}

char *run_binutil(const struct strings *argv) {
    struct captured result = process_capture(&(struct command){.argv = *argv}, BINUTIL_OUTPUT);
    if (result.missing)
        fatal("cannot run %s; install binutils", argv->items[0]);
    if (!result.ok)
        fatal("%s failed: %.*s", argv->items[0], (int)strcspn(result.output, "\n"), result.output);
    return result.output;
}

static bool has_32_bit_libc(const char *scratch) {
    struct command command = compiler_command(main_compiler(), 32);
    command.folder = scratch;
    write_file(format("%s/probe.c", scratch),
               "#include <errno.h>\nint main(void) { return errno; }\n");
    add_words(&command.argv, "probe.c -o probe");
    struct command probe_run = {.folder = scratch};
    add_string(&probe_run.argv, "./probe"); /* a kernel may lack what the compiler has */
    return run_compiler(&command).ok && !run_compiler(&probe_run).missing;
}

/* Few people need it, and `make` must work without a 32-bit libc, so it is built on first use. */
static bool build_32_bit_library(const char *scratch) {
    if (!has_32_bit_libc(scratch))
        return false;
    struct command command = compiler_command(main_compiler(), 32);
    struct strings sources = {0}, archive = {0};
    command.folder = scratch;
    add_words(&command.argv, RUNNER_FLAGS " -c -I");
    add_string(&command.argv, home_path(""));
    add_words(&sources, RUNNER_SOURCES);
    add_words(&archive, "ar rcs");
    add_string(&archive, format("%s/librunner.a", scratch));
    for (size_t i = 0; i < sources.count; i++) {
        const char *name = base_name(sources.items[i]);
        add_string(&command.argv, home_path(sources.items[i]));
        add_string(&archive, format("%s/%.*so", scratch, (int)strlen(name) - 1, name));
    }
    if (!run_compiler(&command).ok)
        return false;
    run_binutil(&archive);
    return true;
}

const char *runner_library(unsigned bits) {
    const char *native = home_path("build/librunner.a");
    if (!is_file(native))
        fatal("%s is missing; run make", native);
    if (bits != 32)
        return native;
    uint64_t key = hash_string(hash_file_stamp(bits, native), main_compiler()->version);
    key = hash_string(key, main_compiler()->command);
    if (!cache_has(key)) {
        const char *scratch = scratch_open(cache_folder());
        if (build_32_bit_library(scratch))
            cache_publish(scratch, key);
        scratch_close();
    }
    return cache_has(key) ? format("%s/librunner.a", cache_entry(key)) : NULL;
}

bool has_32_bits(void) {
    return runner_library(32) != NULL;
}
