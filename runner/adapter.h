/* Follows an allocator's source in the same translation unit, where static functions, macros and
 * types are in sight, and describes it in `mdriver_allocator`.
 *
 * The driver has defined MDRIVER_INIT and the rest from the interface's row, each as a function or
 * as MDRIVER_NONE. The source may have defined any name as a macro, so the fields go by position.
 */
#pragma GCC system_header

#define MDRIVER_NONE (*(mdriver_function *)0)
#define MDRIVER_RESULT(f)                                                                          \
    (__builtin_types_compatible_p(__typeof__(f), _Bool(_Bool))                                     \
         ? mdriver_returns_bool                                                                    \
         : _Generic(&f, _Bool(*)()                                                                 \
                    : mdriver_returns_bool, int (*)()                                              \
                    : mdriver_returns_int, default                                                 \
                    : mdriver_returns_void))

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
    if (MDRIVER_USUAL_ALIGNMENT >= 8 && ALIGNMENT >= 16)
        return 16;
#endif
    return MDRIVER_USUAL_ALIGNMENT;
}

/* clang-format off */
const struct mdriver_allocator mdriver_allocator = {
    {(mdriver_function *)MDRIVER_INIT, MDRIVER_RESULT(MDRIVER_OWN_INIT)},
    (void *)MDRIVER_MALLOC, (void *)MDRIVER_FREE, (void *)MDRIVER_REALLOC, (void *)MDRIVER_CALLOC,
    {MDRIVER_IS_CHECKER(MDRIVER_CHECKER) ? (mdriver_function *)MDRIVER_CHECKER : 0, MDRIVER_RESULT(MDRIVER_CHECKER)},
    _Generic(&MDRIVER_WALK, void (*)(mdriver_visitor *): MDRIVER_WALK, default: 0),
    _Generic(&MDRIVER_RESUME, int (*)(void): MDRIVER_RESUME, default: 0),
#ifdef MDRIVER_HAS_team
    (void *)&team, sizeof team / sizeof(char *),
#else
    0, 0,
#endif
    mdriver_alignment, MDRIVER_TERMS,
};
/* clang-format on */
