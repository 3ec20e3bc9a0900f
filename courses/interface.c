#include "courses/interface.h"

#define MM_NAMES                                                                                   \
    "mm_init", "mm_malloc", "mm_free", "mm_realloc", "mm_calloc",                                  \
        "mm_checkheap mm_check validate_heap"
#define TEXTBOOK MM_NAMES, {0}, "classic", 8, STAND_IN_CLASSIC
#define VIRGINIA_TECH "vt", 16, STAND_IN_CLASSIC, .sbrk_fails_with_null = true

const struct interface TEXTBOOK_INTERFACE = {TEXTBOOK};

/* clang-format off */
#define STANDALONE(alignment) "plain", alignment, .memory = MEMORY_SYSTEM, .is_standalone = true
#define IN_A_REGION(alignment) "plain", alignment, .memory = MEMORY_SEGMENT, .is_standalone = true
#define NAMES(prefix) NULL, prefix "malloc", prefix "free", prefix "realloc", prefix "calloc", NULL
#define UNALIGNED 1

const struct interface INTERFACES[] = {
    /* The textbook's names on other memory: Utah, Seoul National, and Berkeley's CS162 and xv6 */
    {MM_NAMES, {"mem_map(", "!mem_sbrk"}, "utah", 16, .memory = MEMORY_SYSTEM, .is_standalone = true},
    {"mm_init(0)", "mm_malloc", "mm_free", "mm_realloc", "mm_calloc", NULL, {"ds_sbrk"}, STANDALONE(8)},
    {MM_NAMES, {"sbrk(", "!mem_sbrk", "!mm_sbrk"}, STANDALONE(UNALIGNED)},
    {MM_NAMES, {"mmap(", "!mem_sbrk", "!mm_sbrk"}, STANDALONE(UNALIGNED)},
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
    /* Berkeley's CS162; Stony Brook's CSE320, old and new; UPB; UT Austin's CS429 */
    {NAMES("mm_"), {"!mem_sbrk"}, STANDALONE(UNALIGNED)},
    {NAMES("sf_"), {"sf_sbrk"}, STANDALONE(8), .page_size = "PAGE_SZ", .heap_size = 16 << 10},
    {NAMES("sf_"), {0}, STANDALONE(16), .page_size = "PAGE_SZ", .heap_size = 64 << 10},
    {NAMES("os_"), {0}, STANDALONE(8)},
    {"uinit", "umalloc", "ufree", NULL, NULL, NULL, {0}, STANDALONE(16), .largest_request = 32 << 10},
    /* Rutgers' CS214. Some terms have the file before the line, and some after. */
    {NULL, "mymalloc(SIZE, \"trace\", \"trace\")", "myfree(BLOCK, \"trace\", \"trace\")", NULL, NULL, NULL, {0}, STANDALONE(8)},
    /* Duke's ECE650, parts 2 and 1 */
    {NULL, "ts_malloc_lock", "ts_free_lock", NULL, NULL, NULL, {0}, STANDALONE(UNALIGNED), .has_twin = true},
    {NULL, "ts_malloc_nolock", "ts_free_nolock", NULL, NULL, NULL, {0}, STANDALONE(UNALIGNED)},
    {NAMES("ff_"), {0}, STANDALONE(UNALIGNED), .has_twin = true},
    {NAMES("bf_"), {0}, STANDALONE(UNALIGNED)},
    /* Google's STEP; Georgia Tech's CS2110; Purdue's CS252; and anyone's my_malloc */
    {"my_initialize", "my_malloc", "my_free", NULL, NULL, NULL, {0}, STANDALONE(8), .largest_request = 4000, .size_step = 8},
    {NAMES("my_"), {"my_sbrk"}, STANDALONE(UNALIGNED), .heap_size = 8 << 10},
    {NAMES("my_"), {"ARENA_SIZE"}, STANDALONE(8)},
    {NAMES("my_"), {0}, STANDALONE(UNALIGNED)},
    /* Northeastern's CS3650 */
    {NAMES("x"), {0}, STANDALONE(8)},
    {NAMES("h"), {0}, STANDALONE(8)},
    /* Wisconsin's CS354, in two terms; Minnesota's CSCI 2021; Cornell's CS3410 */
    {"init_heap(LENGTH)", "balloc", "bfree", NULL, NULL, NULL, {0}, IN_A_REGION(8)},
    {"init_heap(LENGTH)", "alloc", "free_block", NULL, NULL, NULL, {0}, IN_A_REGION(8)},
    {"el_init", "el_malloc", "el_free", NULL, NULL, NULL, {0}, IN_A_REGION(UNALIGNED), .address = "EL_HEAP_START_ADDRESS", .heap_size = 4096},
    {"hl_init(START, LENGTH)", "hl_alloc(START, SIZE)", "hl_release(START, BLOCK)", "hl_resize(START, BLOCK, SIZE)", NULL, NULL, {0}, IN_A_REGION(8)},
    /* 42's ft_malloc; UIUC's CS341, and anyone's malloc */
    {NAMES(""), {"show_alloc_mem"}, STANDALONE(16)},
    {NAMES(""), {0}, STANDALONE(UNALIGNED)},
    {0},
};
const struct interface NAMELESS_INTERFACE = {.course = STANDALONE(UNALIGNED)};
/* clang-format on */
