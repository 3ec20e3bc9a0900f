#include "driver/run/locate.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/compile/code.h"
#include "driver/compile/toolchain.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SHOWN_LINE = 160 };

void locator_expect(struct locator *locator, const struct stack *stack) {
    for (int depth = 0; depth < STACK_DEPTH && stack->pc[depth]; depth++) {
        uint32_t pc = stack->pc[depth];
        if (map_get(&locator->known, pc))
            continue;
        locator->found = make_room(locator->found, &locator->capacity, locator->found_count,
                                   sizeof *locator->found);
        locator->found[locator->found_count++].count = 0;
        map_put(&locator->known, pc, (uint32_t)locator->found_count);
        add_string(&locator->wanted,
                   format("%#x", pc - 1)); /* a return address lies after its call */
    }
}

static const char *tidy_path(const char *path) {
    char *real = realpath(path, NULL);
    const char *tidy = format("%s", display_path(real ? real : path));
    free(real);
    return printable(tidy);
}

/* "FILE:LINE", perhaps with " (discriminator N)". The line is 0 or ? where it is unknown. */
static void add_place(struct places *places, const char *function, char *position) {
    char *colon = position ? strrchr(position, ':') : NULL;
    unsigned line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (line == 0 || places->count == MAX_PLACES)
        return;
    *colon = '\0';
    places->at[places->count++] = (struct place){printable(function), tidy_path(position), line};
}

/* For each address, addr2line prints it, and then a function and a position for each inlined call.
 */
static void look_up_wanted(struct locator *locator) {
    struct strings argv = {0};
    add_words(&argv, "addr2line -a -f -i -e");
    add_string(&argv, locator->program);
    for (size_t i = 0; i < locator->wanted.count; i++)
        add_string(&argv, locator->wanted.items[i]);
    char *output = run_binutil(&argv);
    struct places *places = NULL;
    for (char *line; (line = next_line(&output));) {
        uint32_t entry =
            starts_with(line, "0x") ? map_get(&locator->known, strtoull(line, NULL, 16) + 1) : 0;
        if (entry)
            places = &locator->found[entry - 1];
        else if (places && !starts_with(line, "addr2line:"))
            add_place(places, line, next_line(&output));
    }
    locator->wanted.count = 0;
}

struct places locate(struct locator *locator, const struct stack *stack) {
    locator_expect(locator, stack);
    if (locator->wanted.count)
        look_up_wanted(locator);
    struct places all = {.count = 0};
    for (int depth = 0; depth < STACK_DEPTH && stack->pc[depth]; depth++) {
        const struct places *some = &locator->found[map_get(&locator->known, stack->pc[depth]) - 1];
        if (some->count == 0 && all.count > 0)
            break; /* back in the runner, whose frames cannot be followed */
        for (size_t i = 0; i < some->count && all.count < MAX_PLACES; i++)
            all.at[all.count++] = some->at[i];
    }
    return all;
}

const char *place_text(const struct place *place) {
    return format("%s() at %s:%u", place->function, base_name(place->file), place->line);
}

const char *chain_text(const struct places *places, size_t most) {
    const char *text = places->count ? place_text(places->at) : "an unknown line";
    for (size_t i = 1; i < places->count && i < most; i++)
        text = format("%s < %s", text, place_text(&places->at[i]));
    return text;
}

static const char *source_line(const struct place *place) {
    char *rest = read_text_file(place->file), *line = NULL;
    for (unsigned number = 0; number < place->line && (line = next_line(&rest)); number++)
        continue;
    if (!line)
        return "";
    line[strcspn(line, "\r")] = '\0';
    return printable(format("%.*s", MAX_SHOWN_LINE, line + strspn(line, " \t")));
}

void print_source(FILE *out, const struct place *place) {
    fprintf(out, "  %5u | %s\n", place->line, source_line(place));
}

struct place first_mention(const char *file, const char *name) {
    struct code code = code_of_file(file);
    const struct token *token =
        find_function(&code, name) ? find_function(&code, name) : find_phrase(&code, name);
    return (struct place){name, file, token ? token->line : 0};
}
