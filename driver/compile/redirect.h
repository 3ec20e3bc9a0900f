/* Changes a compiled allocator so that it can share a program with the runner. */
#ifndef DRIVER_COMPILE_REDIRECT_H
#define DRIVER_COMPILE_REDIRECT_H

#include "driver/compile/build.h"

/* `int_increment` says that the file declares its growth function with an int. */
void redirect(const char *object, const struct recipe *recipe, const struct interface *interface,
              const struct symbols *symbols, bool int_increment);

#endif
