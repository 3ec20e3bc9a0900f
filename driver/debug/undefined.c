/* No instrumentation sees a local variable that was never set, or a function that ends without a
 * return. The compiler does, if its optimizer is kept from making use of them first. */
#include "driver/compile/toolchain.h"
#include "driver/debug/debug.h"

#include <stdlib.h>
#include <string.h>

struct build build_with_flags(const struct trial *trial, const char *flags) {
    struct recipe recipe = trial->allocator.recipe;
    recipe.flags = format("%s %s", recipe.flags ? recipe.flags : "", flags);
    return build_allocator(&recipe);
}

static bool is_run(struct debugger *debugger, const struct image *image, const char *function) {
    struct map seen = {0};
    for (int pass = 0; pass < 2; pass++) { /* the first only announces the stacks */
        for (size_t i = 0; i < image->run.outcome.event_count; i++) {
            const struct stack *stack = &image->stacks[image->events[i].stack];
            if (map_get(&seen, image->events[i].stack) > (uint32_t)pass)
                continue;
            map_put(&seen, image->events[i].stack, (uint32_t)pass + 1);
            locator_expect(&debugger->locator, stack);
            struct places places =
                pass ? locate(&debugger->locator, stack) : (struct places){.count = 0};
            for (size_t depth = 0; depth < places.count; depth++)
                if (same(places.at[depth].function, function))
                    return true;
        }
    }
    return false;
}

/* The name between the first quotes, which are plain or curly by the locale. */
static const char *quoted_in(const char *text) {
    text += strcspn(text, "'\xe2");
    text += strspn(text, "'\xe2\x80\x98*");
    return format("%.*s", (int)strcspn(text, "'\xe2"), text);
}

/* "FILE:LINE:COLUMN: warning: TEXT [-WNAME]" */
static struct finding finding_in(const char *line, const char *source) {
    const char *text = strstr(line, ": warning: ");
    if (!text || !starts_with(line, format("%s:", source)))
        return (struct finding){0};
    unsigned number = (unsigned)strtoul(line + strlen(source) + 1, NULL, 10);
    struct code code = code_of_file(source);
    const char *function = function_at_line(&code, number), *message = NULL;
    if (function && ends_with(text, "uninitialized]"))
        message =
            format("%s() may use the variable `%s` before it is set", function, quoted_in(text));
    else if (function && ends_with(text, "[-Wreturn-type]") && !strstr(text, "with a value"))
        message = format(
            "%s() can end without returning a value, and its caller then gets whatever is at hand",
            function);
    return (struct finding){FAULT_CRASH, message, .source_file = source, .source_line = number,
                            .function = function};
}

/* gcc's next note says where the variable is declared, which is where it should be set. */
static unsigned declared_at(const char *rest, const char *source) {
    const char *note = strstr(rest, "was declared here"), *other = strstr(rest, ": warning: ");
    if (!note || (other && other < note))
        return 0;
    while (note > rest && note[-1] != '\n')
        note--;
    return starts_with(note, source) ? (unsigned)strtoul(note + strlen(source) + 1, NULL, 10) : 0;
}

/* Whether the run goes the same way whatever unset variables hold. An older compiler cannot tell.
 */
static bool ignores_unset_variables(const struct debugger *debugger, struct launch plan) {
    struct failure runs[2] = {{plan}, {plan}};
    for (int i = 0; i < 2; i++) {
        const char *flags = format("-O0 -ftrivial-auto-var-init=%s", i ? "pattern" : "zero");
        runs[i].plan.task.watch = WATCH_OFF;
        if (!(runs[i].plan.program = build_with_flags(debugger->trial, flags).program))
            return false;
        attempt(&runs[i]);
    }
    return run_fault(&runs[0].run) == run_fault(&runs[1].run) &&
           runs[0].run.progress.op == runs[1].run.progress.op;
}

struct finding undefined_behaviour(struct debugger *debugger, struct launch plan) {
    const struct recipe *recipe = &debugger->trial->allocator.recipe;
    const char *flags = format(
        "-O1 -fno-inline %s", main_compiler()->is_clang ? "" : "-fno-tree-ccp -fno-tree-copy-prop");
    char *log =
        recipe->is_reference ? NULL : format("%s", build_with_flags(debugger->trial, flags).log);
    if (!log || !strstr(log, ": warning: "))
        return (struct finding){0};
    struct image image = image_open(plan, true);
    struct finding found = {0};
    for (char *line; !found.message && (line = next_line(&log));) {
        struct finding finding = finding_in(line, recipe->source);
        if (finding.message && declared_at(log, recipe->source))
            finding.source_line = declared_at(log, recipe->source);
        if (finding.message && is_run(debugger, &image, finding.function))
            found = finding;
    }
    image_close(&image);
    bool is_harmless = found.message && strstr(found.message, "before it is set") &&
                       ignores_unset_variables(debugger, plan);
    return is_harmless ? (struct finding){0} : found;
}
