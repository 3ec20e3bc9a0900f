#include "courses/dialect.h"

/* clang-format off */
#define PRIVATE_INIT {"int mm_init(void)", "static int start_heap(void)"}
#define PRIVATE_CHECKER {"bool mm_checkheap(int", "static bool heap_is_valid(int"}
#define CHECKER_THAT_STOPS(parameter, argument) \
    "\n/* This course's checker says nothing while all is well. */\n" \
    "void mm_checkheap(" parameter ") {\n    if (!heap_is_valid(" argument "))\n        __builtin_trap();\n}\n"

static const char SEGMENT_AS_HEAP[] =
    "#include \"allocator.h\"\n\n"
    "/* This course hands over all the memory at the start, so the file keeps a break of its own. */\n"
    "static char *segment_start, *segment_break, *segment_end;\n\n"
    "static inline void *mem_sbrk(long increment) {\n"
    "    if (increment < 0 || increment > segment_end - segment_break)\n        return (void *)-1;\n"
    "    segment_break += increment;\n    return segment_break - increment;\n}\n\n"
    "static inline void *mem_heap_lo(void) {\n    return segment_start;\n}\n\n"
    "static inline void *mem_heap_hi(void) {\n    return segment_break - 1;\n}\n\n"
    "static inline size_t mem_heapsize(void) {\n    return (size_t)(segment_break - segment_start);\n}\n\n";

const struct dialect DIALECTS[] = {
    {"team_t", "\n/* The course's driver wants to know whose work this is. */\n"
               "team_t team = {\"team name\", \"your name\", \"your login\", \"\", \"\"};\n"},
    {"bool mm_init", "\n/* This course's mm_init returns true if it works. */\n"
                     "bool mm_init(void) {\n    return start_heap() == 0;\n}\n", {PRIVATE_INIT}},
    {"void mm_checkheap(int", CHECKER_THAT_STOPS("int line", "line"), {PRIVATE_CHECKER}},
    {"void mm_checkheap(void", CHECKER_THAT_STOPS("void", "0"), {PRIVATE_CHECKER}},
    {"int mm_checkheap(int", "\nint mm_checkheap(int line) {\n    return heap_is_valid(line) ? 0 : -1;\n}\n", {PRIVATE_CHECKER}},
    {"block_t", "", {{"block_t", "chunk_t"}, {"struct block ", "struct chunk "}}},
    {"mm_sbrk", "", {{"mem_sbrk", "mm_sbrk"}, {"mem_heap", "mm_heap"}}},
    {"myinit", "\nbool myinit(void *start, size_t size) {\n    segment_start = segment_break = start;\n"
               "    segment_end = segment_start + size;\n    return start_heap() == 0;\n}\n\n"
               "bool validate_heap(void) {\n    return heap_is_valid(0);\n}\n",
     {PRIVATE_INIT, PRIVATE_CHECKER, {"#include \"memlib.h\"\n", ""}, {"#include \"mm.h\"\n", SEGMENT_AS_HEAP},
      {"mm_malloc", "mymalloc"}, {"mm_free", "myfree"}, {"mm_realloc", "myrealloc"}, {"mm_init", "myinit"}}},
    {"my_init", "\nint my_check(void) {\n    return heap_is_valid(0) ? 0 : -1;\n}\n\n"
                "void my_reset_brk(void) {\n    mem_reset_brk();\n}\n\n"
                "void *my_heap_lo(void) {\n    return mem_heap_lo();\n}\n\n"
                "void *my_heap_hi(void) {\n    return mem_heap_hi();\n}\n",
     {PRIVATE_CHECKER, {"\"mm.h\"", "\"allocator_interface.h\""}, {"mm_init", "my_init"},
      {"mm_malloc", "my_malloc"}, {"mm_free", "my_free"}, {"mm_realloc", "my_realloc"}}},
    {0},
};
/* clang-format on */
