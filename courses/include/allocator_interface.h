/* Stands in for the allocator_interface.h of MIT's 6.172. */
#ifndef MDRIVER_STAND_IN_ALLOCATOR_INTERFACE_H
#define MDRIVER_STAND_IN_ALLOCATOR_INTERFACE_H

#include <stddef.h>

int my_init(void);
void *my_malloc(size_t size);
void *my_realloc(void *payload, size_t size);
void my_free(void *payload);

#endif
