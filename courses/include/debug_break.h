/* Stands in for the debug_break.h of Stanford's CS107. In gdb: `break mdriver_breakpoint`. */
#ifndef MDRIVER_STAND_IN_DEBUG_BREAK_H
#define MDRIVER_STAND_IN_DEBUG_BREAK_H

void mdriver_breakpoint(void);
#define breakpoint mdriver_breakpoint

#endif
