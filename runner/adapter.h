/* Follows an allocator's source in the same translation unit, where static functions, macros and
 * types are in sight, and describes it in `mdriver_allocator`.
 *
 * The source may have defined any name as a macro, so the fields go by position. MDRIVER_HAS_x says
 * that it declares x; if it does not define x as well, the symbol is weak and comes out NULL. */
#pragma GCC system_header

#define MDRIVER_RESULT(f)                                                                          \
    (__builtin_types_compatible_p(__typeof__(f), _Bool(_Bool))                                     \
         ? mdriver_returns_bool                                                                    \
         : _Generic(&f, _Bool(*)()                                                                 \
                    : mdriver_returns_bool, int (*)()                                              \
                    : mdriver_returns_int, default                                                 \
                    : mdriver_returns_void))
#define MDRIVER_CALL(f)                                                                            \
    { (mdriver_function *)f, MDRIVER_RESULT(f) }

/* A function of the checker's name that wants a block, say, is only somebody's helper. */
#define MDRIVER_TAKES(f, arguments)                                                                \
    (__builtin_types_compatible_p(__typeof__(f), void arguments) ||                                \
     __builtin_types_compatible_p(__typeof__(f), int arguments) ||                                 \
     __builtin_types_compatible_p(__typeof__(f), _Bool arguments))
#define MDRIVER_IS_CHECKER(f)                                                                      \
    (MDRIVER_TAKES(f, (void)) || MDRIVER_TAKES(f, (int)) || MDRIVER_TAKES(f, (unsigned)) ||        \
     MDRIVER_TAKES(f, (_Bool)))

static long mdriver_alignment(void) {
#if defined(ALIGNMENT) || defined(MDRIVER_HAS_ALIGNMENT)
    return ALIGNMENT;
#else
    return 0;
#endif
}

/* clang-format off */
const struct mdriver_allocator mdriver_allocator = {
#if defined(MDRIVER_HAS_myinit) && !defined(MDRIVER_HAS_mm_init)
    MDRIVER_CALL(myinit), (void *)mymalloc, (void *)myfree, (void *)myrealloc,
#elif defined(MDRIVER_HAS_mm_realloc)
    MDRIVER_CALL(mm_init), (void *)mm_malloc, (void *)mm_free, (void *)mm_realloc,
#else
    MDRIVER_CALL(mm_init), (void *)mm_malloc, (void *)mm_free, 0,
#endif

#ifdef MDRIVER_HAS_mm_calloc
    (void *)mm_calloc,
#else
    0,
#endif

#if defined(MDRIVER_CHECKER)
    {MDRIVER_IS_CHECKER(MDRIVER_CHECKER) ? (mdriver_function *)MDRIVER_CHECKER : 0,
     MDRIVER_RESULT(MDRIVER_CHECKER)},
#else
    {0, mdriver_returns_void},
#endif

#ifdef MDRIVER_HAS_mm_heapwalk
    _Generic(&mm_heapwalk, void (*)(mdriver_visitor *): mm_heapwalk, default: 0),
#else
    0,
#endif

#ifdef MDRIVER_HAS_mm_resume
    _Generic(&mm_resume, int (*)(void): mm_resume, default: 0),
#else
    0,
#endif

#ifdef MDRIVER_HAS_team
    sizeof team >= 5 * sizeof(char *) ? (void *)&team : 0,
#else
    0,
#endif

    mdriver_alignment,

#if defined(MDRIVER_HAS_myinit) && !defined(MDRIVER_HAS_mm_init)
    1,
#else
    0,
#endif

#ifdef malloc
    1,
#else
    0,
#endif

    0,
};
/* clang-format on */
