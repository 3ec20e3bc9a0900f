/* The command that a Makefile would compile mm.c with. */
#include "driver/compile/makefile.h"
#include "driver/base/files.h"
#include "tests/unit/unit.h"

static const struct example {
    const char *name, *text, *command;
} EXAMPLES[] = {
    {"the built-in rule",
     "CC = gcc\r\nCFLAGS = -O2 \\\r\n -m32 # -g\r\n#CFLAGS = -g\r\nmdriver: mm.o\r\n",
     "gcc -O2 -m32 -c mm.c"},
    {"no rule at all", "A := -O1\nB = $(A)\nC := $(A)\nA = -O3\nA ?= -Os\nCFLAGS = ${B} $(C)",
     "-O3 -O1"},
    {"a target's variable is inherited",
     "F += -a\nall: F += -b\nall: x\ndebug: F += -c\nx: mm.o\n%.o: src/%.c\n\tno\n%.o: %.c\n\tcc "
     "$(F) -c $<\n",
     "cc -a -b -c mm.c"},
    {"conditionals",
     "ifeq ($(D),1)\nF = -a\nelse ifdef D\nF = -b\nelse\nifneq \"a\" \"b\"\nF = "
     "-c\nendif\nendif\nCFLAGS = $(F)",
     "-c"},
    {"a static pattern and substitutions",
     "N = mm\nall: $(N:%=t_%)\n$(patsubst %,t_%,$(N)): t_%: %.c\n\t./style $<\n\tcc $^ -o $@\n",
     "cc mm.c -o t_mm"},
    {"a recipe and its source in two rules",
     "all: o/a.o\no/a.o o/b.o:\n\tcc -c $<\no/a.o: mm.c | o\n", "cc -c mm.c"},
    {"the shell is not asked", "CFLAGS = -a $(shell echo -b) $$c", "-a $c"},
};

int main(void) {
    write_file("mm.c", "");
    for (size_t i = 0; i < sizeof EXAMPLES / sizeof *EXAMPLES; i++) {
        write_file("Makefile", EXAMPLES[i].text);
        struct strings words = command_for(read_makefile("Makefile"), "mm.c");
        check(same(joined(&words, " "), EXAMPLES[i].command),
              format("makefile: %s", EXAMPLES[i].name));
    }
    write_file("Makefile", "CFLAGS = -a $(CFLAGS) $(CFLAGS)\nall: all\n");
    check(has_string((struct strings[]){command_for(read_makefile("Makefile"), "mm.c")}, "-a"),
          "makefile: a variable or a target that names itself comes to an end");
    return 0;
}
