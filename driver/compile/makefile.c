/* This knows the part of GNU make's language that handouts use: variables, conditionals, and
 * explicit, static and pattern rules with variables of their own. */
#include "driver/compile/makefile.h"

#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/compile/variables.h"

#include <string.h>

enum { MAX_NESTING = 32, MAX_DEPTH = 8 };

struct rule {
    struct strings targets;
    const char *pattern; /* of a static pattern rule */
    const char *prerequisites, *recipe;
    const char *assignment; /* in place of those two, if it sets a variable for its targets */
};

struct makefile {
    const char *folder, *goal;
    struct variable *variables;
    struct rule *rules;
    size_t count, capacity;

    bool takes_recipe;                                   /* the last rule does */
    enum { TAKEN, WAITING, PAST } branches[MAX_NESTING]; /* of the conditionals that are open */
    size_t nesting;
    struct strings visited;
};

/* ---- Reading ---- */

static const char *after_word(const char *line, const char *word) {
    size_t length = strlen(word);
    return starts_with(line, word) && strchr(" \t(", line[length]) ? trimmed(line + length) : NULL;
}

/* The text is (a,b), or "a" "b". */
static bool are_equal(const struct makefile *makefile, const char *text) {
    struct strings sides = {0};
    const char *comma = *text == '(' ? find_outside(text + 1, ",") : NULL;
    if (comma && ends_with(text, ")")) {
        add_string(&sides, format("%.*s", (int)(comma - text - 1), text + 1));
        add_string(&sides, format("%.*s", (int)strlen(comma) - 2, comma + 1));
    } else {
        add_words(&sides, text);
    }
    return sides.count == 2 && same(trimmed(expand(makefile->variables, sides.items[0])),
                                    trimmed(expand(makefile->variables, sides.items[1])));
}

/* 1 or 0 for a condition that holds or does not, and -1 for any other line. */
static int condition_of(const struct makefile *makefile, const char *line) {
    const char *rest;
    if ((rest = after_word(line, "ifeq")) || (rest = after_word(line, "ifneq")))
        return are_equal(makefile, rest) == (line[2] == 'e');
    if ((rest = after_word(line, "ifdef")) || (rest = after_word(line, "ifndef")))
        return (*expand(makefile->variables, format("$(%s)", rest)) != '\0') == (line[2] == 'd');
    return after_word(line, "define") ? 0 : -1; /* whose body is skipped in the same way */
}

/* Returns whether the line was a part of a conditional. */
static bool follow_conditional(struct makefile *makefile, const char *line) {
    int holds = condition_of(makefile, line);
    const char *after_else = after_word(line, "else");
    bool ends = after_word(line, "endif") || after_word(line, "endef");
    if (holds >= 0 && makefile->nesting < MAX_NESTING)
        makefile->branches[makefile->nesting++] = holds ? TAKEN : WAITING;
    else if (ends && makefile->nesting)
        makefile->nesting--;
    else if (after_else && makefile->nesting &&
             makefile->branches[makefile->nesting - 1] != WAITING)
        makefile->branches[makefile->nesting - 1] = PAST;
    else if (after_else && makefile->nesting && condition_of(makefile, after_else) != 0)
        makefile->branches[makefile->nesting - 1] = TAKEN;
    return holds >= 0 || after_else || ends;
}

static bool is_skipping(const struct makefile *makefile) {
    for (size_t i = 0; i < makefile->nesting; i++)
        if (makefile->branches[i] != TAKEN)
            return true;
    return false;
}

static void add_rule(struct makefile *makefile, const char *line, const char *colon) {
    struct rule rule = {.recipe = ""};
    const char *rest = colon + strspn(colon, ":"), *sign = find_outside(rest, ":=;");
    add_words(&rule.targets,
              expand(makefile->variables, format("%.*s", (int)(colon - line), line)));
    if (sign && *sign == ':' && sign[1] != '=') {
        rule.pattern = trimmed(format("%.*s", (int)(sign - rest), rest));
        rest = sign + 1;
    }
    if (sign && *sign != ';' && !rule.pattern)
        rule.assignment = rest;
    else
        rule.prerequisites =
            expand(makefile->variables, format("%.*s", (int)strcspn(rest, ";|"), rest));
    const char *first = rule.targets.count ? rule.targets.items[0] : ".";
    if (!makefile->goal && !rule.assignment && *first != '.' && !strchr(first, '%'))
        makefile->goal = first;
    makefile->rules = make_room(makefile->rules, &makefile->capacity, makefile->count, sizeof rule);
    makefile->rules[makefile->count++] = rule;
    makefile->takes_recipe = !rule.assignment;
}

static void read_line(struct makefile *makefile, const char *line) {
    if (*line == '\t' && makefile->takes_recipe) {
        struct rule *rule = &makefile->rules[makefile->count - 1];
        rule->recipe = is_skipping(makefile) ? rule->recipe : format("%s%s\n", rule->recipe, line);
        return;
    }
    line = trimmed(format("%.*s", (int)strcspn(line, "#"), line));
    const char *sign = find_outside(line, ":=");
    if (follow_conditional(makefile, line) || is_skipping(makefile) || !sign)
        return;
    makefile->takes_recipe = false;
    if (sign[strspn(sign, ":")] == '=')
        makefile->variables = assign(makefile->variables, line);
    else
        add_rule(makefile, line, sign);
}

struct makefile *read_makefile(const char *path) {
    char *text = read_text_file(path);
    if (!text)
        return NULL;
    struct makefile *makefile = allocate(1, sizeof *makefile);
    makefile->folder = folder_of(path);
    text = replaced(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"), "\\\n", " ");
    for (char *line; (line = next_line(&text));)
        read_line(makefile, line);
    return makefile;
}

/* ---- Following the rules ---- */

/* What one target is made from, and how. */
struct step {
    struct variable *variables;
    struct strings prerequisites;
    const char *recipe;
};

static const char *stem_for(const struct rule *rule, const char *target) {
    for (size_t i = 0; i < rule->targets.count; i++) {
        const char *stem = stem_in(rule->targets.items[i], target);
        if (stem)
            return rule->pattern ? stem_in(rule->pattern, target) : stem;
    }
    return NULL;
}

/* Of the pattern rules, the first serves whose source exists, or is an object itself. */
static bool can_make(const struct makefile *makefile, const struct strings *prerequisites) {
    return prerequisites->count == 0 || !ends_with(prerequisites->items[0], ".c") ||
           is_file(format("%s/%s", makefile->folder, prerequisites->items[0]));
}

static void apply_rules(const struct makefile *makefile, const char *target, bool by_pattern,
                        struct step *step) {
    for (size_t i = 0; i < makefile->count; i++) {
        const struct rule *rule = &makefile->rules[i];
        const char *stem = stem_for(rule, target);
        if (stem && rule->assignment && !by_pattern)
            step->variables = assign(step->variables, rule->assignment);
        if (!stem || rule->assignment || has_string(&rule->targets, target) == by_pattern ||
            (by_pattern && step->recipe))
            continue;
        struct strings own = {0};
        add_words(&own, replaced(rule->prerequisites, "%", stem));
        if (by_pattern && !can_make(makefile, &own))
            continue;
        const char *before = joined(&step->prerequisites, " "), *added = joined(&own, " ");
        step->prerequisites.count = 0;
        add_words(&step->prerequisites,
                  *rule->recipe ? format("%s %s", added, before) : format("%s %s", before, added));
        step->recipe = *rule->recipe ? rule->recipe : step->recipe;
    }
}

static struct step step_for(const struct makefile *makefile, const char *target,
                            struct variable *inherited) {
    struct step step = {inherited};
    apply_rules(makefile, target, false, &step);
    apply_rules(makefile, target, true, &step);
    if (!step.recipe && ends_with(target, ".o"))
        step.recipe =
            format("$(CC) $(CFLAGS) $(CPPFLAGS) -c %.*sc", (int)strlen(target) - 1, target);
    step.variables = assign(step.variables, format("@ = %s", target));
    step.variables =
        assign(step.variables,
               format("< = %s", step.prerequisites.count ? step.prerequisites.items[0] : ""));
    step.variables = assign(step.variables, format("^ = %s", joined(&step.prerequisites, " ")));
    return step;
}

/* Other lines of a recipe name the source too, such as that of a style checker. */
static bool compiles(const struct strings *words, const char *source) {
    for (size_t i = 0; i < words->count; i++)
        if (same(base_name(words->items[i]), source))
            return has_string(words, "-c") || has_string(words, "-o");
    return false;
}

static struct strings search(struct makefile *makefile, const char *target,
                             struct variable *inherited, const char *source, int depth) {
    struct strings words = {0};
    if (depth > MAX_DEPTH || has_string(&makefile->visited, target))
        return words;
    add_string(&makefile->visited, target);
    struct step step = step_for(makefile, target, inherited);
    for (size_t i = 0; i < step.prerequisites.count && !words.count; i++)
        words = search(makefile, step.prerequisites.items[i], step.variables, source, depth + 1);
    char *recipe = format("%s", expand(step.variables, step.recipe ? step.recipe : ""));
    for (char *line; !words.count && (line = next_line(&recipe));) {
        add_words(&words, line);
        words.count = compiles(&words, source) ? words.count : 0;
    }
    return words;
}

struct strings command_for(struct makefile *makefile, const char *source) {
    const char *goals[] = {makefile->goal ? makefile->goal : "all", "mdriver"};
    struct strings words = {0};
    makefile->visited.count = 0;
    for (size_t i = 0; i < sizeof goals / sizeof *goals && !words.count; i++)
        words = search(makefile, goals[i], makefile->variables, source, 0);
    if (!words.count && !same(source, "mm.c")) /* a copy of it, most likely */
        return command_for(makefile, "mm.c");
    if (!words.count)
        add_words(&words, expand(makefile->variables, "$(CFLAGS) $(CPPFLAGS)"));
    return words;
}
