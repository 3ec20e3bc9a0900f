/* mdriver: picks the command, calls it, and chooses the exit status. */
#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/commands/verb.h"

#include <errno.h>
#include <string.h>

#define LIST_VERB(name) &name##_VERB,
const struct verb *const VERBS[] = {EACH_VERB(LIST_VERB) NULL};

static const struct verb *find_verb(const char *word) {
    for (size_t i = 1; word && VERBS[i]; i++)
        if (same(VERBS[i]->name, word))
            return VERBS[i];
    return *VERBS;
}

static const char *full_name(const struct verb *verb) {
    return verb == *VERBS ? "mdriver" : format("mdriver %s", verb->name);
}

static void print_help(const struct verb *verb) {
    printf("Usage: %s [options] %s\n  %s\n", full_name(verb), verb->arguments, verb->purpose);
    if (verb->print_details)
        verb->print_details();
    puts("\nOptions:");
    print_options(verb->options);
    printf("\nExample:\n  %s %s\n", full_name(verb), verb->example);
}

int main(int argc, char **argv) {
    catch_interrupts();
    const struct verb *verb = find_verb(argv[1]);
    int skipped = verb != *VERBS;
    struct options options =
        parse_options(argc - skipped, argv + skipped, verb->options, full_name(verb));
    for (size_t i = 0; !verb->runs_program && i < options.program.count; i++)
        add_string(&options.words, options.program.items[i]);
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
