#include "courses/interface.h"

#define MM_NAMES                                                                                   \
    "mm_init", "mm_malloc", "mm_free", "mm_realloc", "mm_calloc",                                  \
        "mm_checkheap mm_check validate_heap"
#define TEXTBOOK MM_NAMES, {0}, "classic", 8, STAND_IN_CLASSIC
#define VIRGINIA_TECH "vt", 16, STAND_IN_CLASSIC, .sbrk_fails_with_null = true

const struct interface TEXTBOOK_INTERFACE = {TEXTBOOK};

/* clang-format off */
const struct interface INTERFACES[] = {
    /* Caltech, Penn State, and CMU from 2016 on */
    {MM_NAMES, {"bool mm_init", "void mm_checkheap(void"}, "caltech", 16, STAND_IN_CALTECH},
    {MM_NAMES, {"bool mm_init", "mm_sbrk"}, "psu", 16, STAND_IN_CMU_2016},
    {MM_NAMES, {"bool mm_init"}, "cmu2016", 16, STAND_IN_CMU_2016},
    /* CMU until 2015, and Peking */
    {MM_NAMES, {"#define malloc", "!team_t team"}, "cmu2012", 8, STAND_IN_CMU_2011},
    /* Virginia Tech */
    {MM_NAMES, {"#include \"mm_ts.c\""}, VIRGINIA_TECH},
    {MM_NAMES, {"struct list_elem", "#include \"config.h\""}, VIRGINIA_TECH},
    {TEXTBOOK},
    /* Stanford's CS107 */
    {"myinit(START, LENGTH)", "mymalloc", "myfree", "myrealloc", NULL, "validate_heap",
     {0}, "cs107", 8, .memory = MEMORY_SEGMENT},
    /* MIT's 6.172 */
    {"my_init", "my_malloc", "my_free", "my_realloc", NULL, "my_check", {0}, "mit", 8},
    {0},
};
/* clang-format on */
