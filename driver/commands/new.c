/* mdriver new NAME [FILE]: a reference as one standalone file, with its shared headers inlined. */
#include "courses/dialect.h"
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/commands/verb.h"
#include "driver/compile/catalog.h"
#include "driver/output/output.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

struct inliner {
    FILE *out;
    struct strings done;
    unsigned alignment; /* 0 keeps the file's own */
    bool after_blank;
};

/* The file that a line includes, if it is one of ours that a handout lacks. */
static const char *shared_file(const char *line) {
    if (!starts_with(line, "#include \"heap/") && !starts_with(line, "#include \"mm-"))
        return NULL;
    line += strlen("#include \"");
    return format("%.*s", (int)strcspn(line, "\""), line);
}

static bool is_include_guard(const char *line, const char *rest) {
    return starts_with(line, "#ifndef HEAP_") || starts_with(line, "#define HEAP_") ||
           (same(line, "#endif") && *rest == '\0');
}

static void put_line(struct inliner *inliner, const char *line) {
    if (*line || !inliner->after_blank)
        fprintf(inliner->out, "%s\n", line);
    inliner->after_blank = *line == '\0';
}

static void inline_file(struct inliner *inliner, const char *path) {
    char *rest = read_needed_file(path), *introduction = NULL;
    if (strstr(rest, "*/\n#ifndef HEAP_")) { /* it must follow what the header includes, to stand by
                                                its code */
        introduction = rest;
        rest = strstr(rest, "*/\n") + strlen("*/");
        *rest++ = '\0';
    }
    for (char *line; (line = next_line(&rest));) {
        const char *shared = shared_file(line);
        if (shared && !has_string(&inliner->done, shared)) {
            add_string(&inliner->done, shared);
            put_line(inliner, "");
            inline_file(inliner, home_path(shared));
            put_line(inliner, "");
        } else if (starts_with(line, "#ifndef WITHOUT_MM_H")) {
            put_line(inliner, "#include \"mm.h\"");
            while ((line = next_line(&rest)) && !same(line, "#endif"))
                continue;
        } else if (same(line, "#define ALIGNMENT 8") && inliner->alignment) {
            put_line(inliner, format("#define ALIGNMENT %u", inliner->alignment));
        } else if (!shared && !is_include_guard(line, rest)) {
            if (introduction && *line && !starts_with(line, "#include")) {
                put_line(inliner, introduction);
                put_line(inliner, "");
                introduction = NULL;
            }
            put_line(inliner, line);
        }
    }
}

static bool is_called_elsewhere(const char *text, const char *definition) {
    const char *open = strchr(definition, '('), *name = open;
    while (isalnum((unsigned char)name[-1]) || name[-1] == '_')
        name--;
    const char *call = format("%.*s", (int)(open + 1 - name), name);
    for (const char *at = text; (at = strstr(at + 1, call));)
        if (at != name && !isalnum((unsigned char)at[-1]) && at[-1] != '_')
            return true;
    return false;
}

/* A shared header has more than one allocator needs. A function goes with the comment above it,
 * which reaches back to the last blank line. */
static char *without_unused_helpers(char *text) {
    for (char *at = text; (at = strstr(at + 1, "\nstatic inline "));) {
        if (is_called_elsewhere(text, at))
            continue;
        const char *end = strstr(at, "\n}\n") + strlen("\n}\n");
        while (at > text && at[-1] != '\n')
            do
                at--;
            while (at > text && *at != '\n');
        memmove(at, end, strlen(end) + 1);
        at = text; /* what only it called is unused now */
    }
    return text;
}

static const char *source_named(const char *name) {
    struct strings names = {0};
    add_string(&names, "starter");
    for (size_t i = 0; i < catalog()->names.count; i++)
        if (reference_source(catalog()->names.items[i]))
            add_string(&names, catalog()->names.items[i]);
    if (!has_string(&names, name)) {
        const char *hint = suggestion(name, &names);
        fatal("'%s' is neither starter nor a reference with source%s", name,
              *hint ? hint : "; --list shows them");
    }
    return same(name, "starter") ? home_path("courses/starter.c") : reference_source(name);
}

/* A handout's own headers say best what its driver will call. */
static const char *in_dialect(const char *text, const struct course *named,
                              const struct handout *handout) {
    const char *declarations = (named ? named : COURSES)->declarations;
    struct code headers = read_code(declarations ? declarations : "", NULL);
    bool has_interface =
        has_name_with(&handout->headers, "init") && !find_phrase(&handout->headers, "MDRIVER_MM_H");
    if (has_interface && (!named || named == handout->course))
        headers = handout->headers;
    for (const struct dialect *dialect = DIALECTS; dialect->sign; dialect++) {
        if (!find_phrase(&headers, dialect->sign))
            continue;
        for (size_t i = 0; i < MAX_EDITS && dialect->edits[i][0]; i++)
            text = replaced(text, dialect->edits[i][0], dialect->edits[i][1]);
        text = format("%s%s", text, dialect->ending);
    }
    return text;
}

static int command_new(const struct options *options) {
    const struct strings *words = &options->words;
    if (words->count < 1 || words->count > 2)
        fatal("new takes a name and perhaps a file, as in: mdriver new starter mm.c");
    const char *source = source_named(words->items[0]),
               *path = words->count == 2 ? words->items[1] : "mm.c";
    const struct rule_changes *changes = &options->settings.changes;
    struct handout handout = read_handout(path);
    struct text text;
    struct inliner inliner = {
        .out = text_open(&text),
        .alignment = make_rules(changes, &handout, COURSES, 0).alignment >= 16 ? 16 : 0};
    inline_file(&inliner, source);
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        fatal("%s exists, and new never overwrites; name another file", path);
    if (!file)
        fatal("cannot write %s: %s", path, strerror(errno));
    fputs(in_dialect(without_unused_helpers(text_close(&text)), changes->course, &handout), file);
    close_file(file, path);
    printf("Wrote %s. To score it: %s -V %s%s\n", printable(path), program_word(),
           changes->course ? format("--course %s ", changes->course->name) : "",
           printable(quote_shell(path)));
    return EXIT_OK;
}

const struct verb NEW_VERB = {"new",
                              command_new,
                              "NAME [FILE]",
                              "write a reference, or the starter, as one file",
                              "starter mm.c --course cmu2016",
                              "course align"};
