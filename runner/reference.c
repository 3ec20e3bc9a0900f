/* A reference allocator with its adapter, as `make` builds it. For a student's file, the driver
 * writes the equivalent of this. */
#include "runner/allocator.h"

#include REFERENCE_SOURCE

#pragma weak mm_resume
int mm_resume(void);

#define MDRIVER_HAS_mm_realloc
#define MDRIVER_HAS_mm_calloc
#define MDRIVER_HAS_mm_heapwalk
#define MDRIVER_HAS_mm_resume
#define MDRIVER_CHECKER mm_checkheap
#include "runner/adapter.h"
