/* implicit-worst: the implicit list with worst fit
 *
 * The largest block leaves the most usable rest, but soon no large block is left. */
#define PLACEMENT WORST_FIT
#include "mm-implicit.c"
