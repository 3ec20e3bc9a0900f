/* Learns from a Makefile how it would compile a source, by reading it. It is never run, and neither
 * is any $(shell) in it: some commit and push. */
#ifndef DRIVER_COMPILE_MAKEFILE_H
#define DRIVER_COMPILE_MAKEFILE_H

#include "driver/base/text.h"

struct makefile;

/* NULL if it cannot be read. */
struct makefile *read_makefile(const char *path);

/* The words of the command with which a plain `make` compiles the source of this base name. */
struct strings command_for(struct makefile *makefile, const char *source);

#endif
