/* implicit-best: the implicit list with best fit
 *
 * The smallest block that fits leaves the large ones whole, at the price of a full search. */
#define PLACEMENT BEST_FIT
#include "mm-implicit.c"
