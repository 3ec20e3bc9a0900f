/* Which interface a file has, and the C that joins it to the runner. */
#ifndef DRIVER_COMPILE_ADAPTER_H
#define DRIVER_COMPILE_ADAPTER_H

#include "courses/interface.h"
#include "driver/compile/code.h"

/* NULL if the code has none that we know. */
const struct interface *interface_of(const struct code *code);

/* The interface that --functions describes: "MALLOC,FREE[,REALLOC[,CALLOC[,INIT]]]", where any may
 * be written as ROLE=NAME. Stops the program if it is malformed. */
const struct interface *interface_named(const char *functions);

/* The function's name in an entry of an interface's row. */
const char *function_of(const char *entry);

/* One sentence on why the code cannot be run, which names what it has. */
const char *about_unknown_interface(const char *source, const struct code *code,
                                    const struct interface *named);

/* `elsewhere` has the names that other files define. */
void print_adapter(FILE *out, const struct interface *interface, const struct code *code,
                   const struct strings *elsewhere, bool with_checker);

#endif
