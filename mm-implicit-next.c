/* implicit-next: the implicit list with next fit
 *
 * Each search resumes where the last one ended, which is faster and scatters the blocks. */
#define PLACEMENT NEXT_FIT
#include "mm-implicit.c"
