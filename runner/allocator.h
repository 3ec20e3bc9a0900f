/* An allocator as the rest of the runner sees it, whatever interface it was written for.
 *
 * This header comes before a student's source, so it includes nothing, and every name that it
 * adds at file scope starts with mdriver_. */
#ifndef RUNNER_ALLOCATOR_H
#define RUNNER_ALLOCATOR_H

typedef void mdriver_function(void);
typedef void mdriver_visitor(void *, __SIZE_TYPE__, int);

enum mdriver_result { mdriver_returns_void, mdriver_returns_int, mdriver_returns_bool };

/* A function whose signature differs from course to course. */
struct mdriver_call {
    mdriver_function *function;
    enum mdriver_result result;
};

/* What an allocator lacks is NULL. */
struct mdriver_allocator {
    struct mdriver_call init;
    void *(*malloc)(__SIZE_TYPE__);
    void (*free)(void *);
    void *(*realloc)(void *, __SIZE_TYPE__);
    void *(*calloc)(__SIZE_TYPE__, __SIZE_TYPE__);
    struct mdriver_call checker;
    void (*walk)(mdriver_visitor *);
    int (*resume)(void);
    const char *const *team; /* whose words need not all be pointers */
    __SIZE_TYPE__ team_words;
    long (*alignment)(void); /* that it aims for */
    int memory;              /* enum memory_kind */
    _Bool sbrk_fails_with_null, is_standalone;
    void *address; /* as in courses/interface.h */
    __SIZE_TYPE__ page_size;
};

/* The heap, for an allocator that is handed it. */
void *mdriver_start(void);
__SIZE_TYPE__ mdriver_length(void);

extern const struct mdriver_allocator mdriver_allocator;

#endif
