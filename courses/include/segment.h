/* Stands in for the segment.h of Stanford's CS107. */
#ifndef MDRIVER_STAND_IN_SEGMENT_H
#define MDRIVER_STAND_IN_SEGMENT_H

#include <stddef.h>

void *heap_segment_start(void);
size_t heap_segment_size(void);

#endif
