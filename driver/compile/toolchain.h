/* The compiler and binutils. */
#ifndef DRIVER_BUILD_TOOLCHAIN_H
#define DRIVER_BUILD_TOOLCHAIN_H

#include "driver/base/process.h"

static const uint64_t COMPILER_MEMORY = (uint64_t)2 << 30;

struct compiler {
    const char *command; /* may be several words, like "ccache gcc" */
    const char *version; /* NULL if it is not installed */
    bool is_clang;
};

/* $CC, or else the compiler that built mdriver. Stops the program if it is missing. */
const struct compiler *main_compiler(void);

/* clang, if it is installed and is not the main compiler; or NULL. */
const struct compiler *second_compiler(void);

/* The start of a command line for a compiler, with limits that no honest file comes near. */
struct command compiler_command(const struct compiler *compiler, unsigned bits);
struct captured run_compiler(const struct command *command);

/* The files and folders that $CC, the environment and these flags show to the compiler. */
struct strings search_paths(const char *flags);

/* Runs a program of binutils and returns what it printed. Stops the program if that fails. */
char *run_binutil(const struct strings *argv);

/* The line of a compiler's messages that is most worth quoting, and how many errors they have. */
const char *first_error(const char *log);
size_t error_count(const char *log);

/* Whether 32-bit programs can be built and run. It needs the scratch folder the first time. */
bool has_32_bits(void);

/* The runner's own code, ready to be linked at this width; NULL if there is no libc for it. */
const char *runner_library(unsigned bits);

#endif
