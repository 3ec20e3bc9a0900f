/* Which interface a file has, and the C that joins it to the runner. */
#ifndef DRIVER_COMPILE_ADAPTER_H
#define DRIVER_COMPILE_ADAPTER_H

#include "courses/interface.h"
#include "driver/compile/code.h"

/* NULL if the code has none that we know. */
const struct interface *interface_of(const struct code *code);

/* The function's name in an entry of an interface's row. */
const char *function_of(const char *entry);

void print_adapter(FILE *out, const struct interface *interface, const struct code *code,
                   bool with_checker);

#endif
