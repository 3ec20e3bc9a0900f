/* Stands in for a course's config.h. */
#ifndef MDRIVER_STAND_IN_CONFIG_H
#define MDRIVER_STAND_IN_CONFIG_H

#ifndef ALIGNMENT
#define ALIGNMENT MDRIVER_ALIGNMENT
#endif
#ifndef MAX_HEAP
#define MAX_HEAP (100 * (1 << 20))
#endif

#endif
