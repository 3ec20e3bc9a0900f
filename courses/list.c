/* The same list as functions, for a student who has the course's list.h but not its list.c. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define MDRIVER_LIST_LINKAGE
#include "courses/include/list.h"
