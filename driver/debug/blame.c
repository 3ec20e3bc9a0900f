#include "driver/compile/code.h"
#include "driver/debug/debug.h"

#include <string.h>

enum { ACCESSOR_STATEMENTS = 2, HELPER_STATEMENTS = 8, HELPER_CALLS = 3 };

static bool is_looked_through(const struct place *place, enum look_through how) {
    if (ends_with(place->file, ".h")) /* a header holds the helpers of the format */
        return true;
    struct code code = code_of_file(place->file);
    struct outline outline = outline_of(&code, place->function);
    if (outline.statements == 0 || outline.loops > 0)
        return false;
    return how == TO_LOOP || outline.statements <= ACCESSOR_STATEMENTS ||
           (how == THROUGH_HELPERS && outline.statements <= HELPER_STATEMENTS &&
            outline.calls >= HELPER_CALLS);
}

struct places blamed_places(struct debugger *debugger, const struct stack *stack,
                            enum look_through how) {
    struct places places = locate(&debugger->locator, stack);
    size_t first = 0;
    while (first + 1 < places.count &&
           (how == TO_ENTRY || is_looked_through(&places.at[first], how)))
        first++;
    first += how == TO_CALLER && first + 1 < places.count;
    places.count -= first;
    memmove(places.at, places.at + first, places.count * sizeof *places.at);
    return places;
}

struct finding placed(struct finding finding, const struct places *places, bool is_deed) {
    if (is_deed)
        finding.message = places->count ? format("%s() %s", places->at->function, finding.message)
                                        : format("the allocator %s", finding.message);
    if (places->count) {
        finding.function = places->at->function;
        finding.source_file = places->at->file;
        finding.source_line = places->at->line;
    }
    return finding;
}

struct places definition_of(const struct debugger *debugger, const char *function) {
    const char *source = debugger->trial->allocator.recipe.source;
    struct code code = code_of_file(source);
    bool is_renamed = !find_function(&code, function) &&
                      starts_with(function, "mm_"); /* CMU's files spell it malloc */
    const struct token *name =
        find_function(&code, is_renamed ? function + strlen("mm_") : function);
    return (struct places){{{function, source, name ? name->line : 0}}, name != NULL};
}
