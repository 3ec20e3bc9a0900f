/* Stands in for the heaplib.h of Cornell's CS3410. */
#ifndef MDRIVER_STAND_IN_HEAPLIB_H
#define MDRIVER_STAND_IN_HEAPLIB_H

#include <stdint.h>

#define ALIGNMENT 8
#define MIN_HEAP_SIZE 1024
#define FAILURE 0
#define SUCCESS 1

void *hl_alloc(void *heap, unsigned size);
void hl_release(void *heap, void *block);

#endif
