#include "driver/score/rules.h"

#include "driver/base/text.h"

const struct course *find_course(const char *name) {
    struct strings names = {0};
    for (const struct course *course = COURSES; course->name; course++)
        add_string(&names, course->name);
    return &COURSES[choose("course", name, &names)];
}

const struct formula *formula_in_force(const struct rules *rules) {
    const struct course *course = &rules->course;
    return rules->at_checkpoint && course->checkpoint.util.given ? &course->checkpoint
                                                                 : &course->formula;
}

static void change_course(struct rules *rules, const struct rule_changes *changes) {
    struct course *course = &rules->course;
    struct formula *formula =
        formula_in_force(rules) == &course->formula ? &course->formula : &course->checkpoint;
    if (changes->util_weight.given)
        formula->util_weight = changes->util_weight.value;
    if (changes->util_range.given)
        formula->util = changes->util_range;
    if (changes->speed_range.given)
        formula->speed = changes->speed_range;
    if (changes->speed_range.is_relative)
        formula->reference = (struct speed){1, true};
    if (changes->reference.value > 0)
        course->formula.reference = changes->reference;
    if (changes->checkpoint_reference.value > 0)
        course->checkpoint.reference = changes->checkpoint_reference;
    if (changes->globals_limit)
        course->globals_limit = changes->globals_limit;
}

struct rules make_rules(const struct rule_changes *changes, const struct handout *handout,
                        const struct course *usual, unsigned own_alignment) {
    const struct course *named = changes->course;
    struct rules rules = {named ? *named : *usual, changes->speed_by, changes->at_checkpoint,
                          named ? named->alignment : own_alignment, named ? named->heap_limit : 0};
    if (!named && handout && handout->config_path) {
        rules.course = configured(handout->course ? *handout->course : *usual, handout);
        rules.alignment =
            handout->alignment || handout->course ? rules.course.alignment : own_alignment;
        rules.heap_limit = handout->heap_limit || handout->course ? rules.course.heap_limit : 0;
    }
    change_course(&rules, changes);
    if (changes->alignment)
        rules.alignment = (unsigned)changes->alignment;
    if (changes->heap_limit)
        rules.heap_limit = changes->heap_limit;
    return rules;
}
