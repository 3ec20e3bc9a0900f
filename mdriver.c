/* mdriver: picks the command, calls it, and chooses the exit status. */
#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/commands/commands.h"

#include <errno.h>
#include <string.h>

struct verb {
    const char *name;
    enum command_bit bit;
    int (*run)(const struct options *options);
    const char *arguments, *purpose, *example;
};

/* The first is what runs when no other is named. */
static const struct verb VERBS[] = {
    {"", FOR_SCORE, command_score, "[ALLOCATOR...] [TRACE...]", "check, time and score", "-V mm.c"},
    {"new", FOR_NEW, command_new, "NAME [FILE]", "write a reference, or the starter, as one file",
     "starter mm.c"},
    {"debug", FOR_DEBUG, command_debug, "[ALLOCATOR] [TRACE...]", "find the source line of a bug",
     "mm.c short-split.rep"},
    {"explain", FOR_EXPLAIN, command_explain, "[ALLOCATOR] [TRACE...]",
     "say where the space and the time went", "explicit alternate.rep"},
    {"report", FOR_REPORT, command_report, "[ALLOCATOR...] [TRACE...] -o DIR",
     "draw plots and write DIR/index.html", "explicit segregated -o report"},
    {"overhead", FOR_OVERHEAD, command_overhead, "[ALLOCATOR...]",
     "measure what each request size costs", "pool libc"},
    {"generate", FOR_GENERATE, command_generate, "PATTERN -o FILE", "write a synthetic trace",
     "power-law --ops 100000 --seed 7 -o big.rep"},
    {"record", FOR_RECORD, command_record, "-o FILE -- COMMAND...",
     "record a real program's requests", "-o ls.rep -- ls -l"},
    {"run", FOR_RUN, command_run, "ALLOCATOR -- COMMAND...", "run a real program on an allocator",
     "segregated -- ls -l"},
    {"grade", FOR_GRADE, command_grade, "DIR [TRACE...] -o DIR", "grade a whole class",
     "submissions --course classic -o graded"},
};
enum { VERB_COUNT = sizeof VERBS / sizeof *VERBS };

struct strings command_names(void) {
    struct strings names = {0};
    for (size_t i = 1; i < VERB_COUNT; i++)
        add_string(&names, VERBS[i].name);
    return names;
}

static const struct verb *find_verb(const char *word) {
    for (size_t i = 1; word && i < VERB_COUNT; i++)
        if (same(VERBS[i].name, word))
            return &VERBS[i];
    return VERBS;
}

static const char *full_name(const struct verb *verb) {
    return verb == VERBS ? "mdriver" : format("mdriver %s", verb->name);
}

static void print_help(const struct verb *verb) {
    printf("Usage: %s [options] %s\n  %s\n", full_name(verb), verb->arguments, verb->purpose);
    if (verb == VERBS) {
        puts("\nALLOCATOR is a reference's name or a path that ends in .c. With none, it is ./mm.c "
             "if that\n"
             "exists, or else segregated. TRACE is a file or a folder. With none, it is the "
             "bundled suite.\n"
             "\nOther commands, each with its own --help:");
        for (size_t i = 1; i < VERB_COUNT; i++)
            printf("  %-21s %s\n", VERBS[i].name, VERBS[i].purpose);
    }
    if (verb->bit == FOR_GENERATE)
        print_patterns();
    puts("\nOptions:");
    print_options(verb->bit);
    printf("\nExample:\n  %s %s\n", full_name(verb), verb->example);
}

int main(int argc, char **argv) {
    catch_interrupts();
    const struct verb *verb = find_verb(argv[1]);
    int skipped = verb != VERBS;
    struct options options =
        parse_options(argc - skipped, argv + skipped, verb->bit, full_name(verb));
    if (options.json || options.csv)
        keep_stdout_for_data();

    int status = EXIT_OK;
    if (options.help)
        print_help(verb);
    else if (options.version)
        puts("mdriver " VERSION);
    else
        status = verb->run(&options);

    clear_progress();
    if (fflush(NULL) != 0 || ferror(stdout))
        fatal("cannot write the output: %s", strerror(errno));
    return status;
}
