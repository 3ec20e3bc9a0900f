#!/bin/sh
# Comments, strings and spacing never change a verdict or a utilization.
. "$ROOT/tests/lib.sh"

cat >baits <<'END'
TODO: try struct list_elem
#include \"mm_ts.c\"
#include \"config.h\"
NULL if out of memory
bool mm_init(void) { mm_sbrk(1); }
#define malloc mm_malloc
#ifndef ALIGNMENT
#include \"heap/base.h\"
team_t team = {0};
typedef int bool;
void *mem_sbrk(int n);
no_sanitize myinit() {} error: memory exhausted
END

# disguise SEED FILE: puts every bait in as a comment or a string, and stretches the blanks.
disguise() {
    awk -v seed="$1" 'BEGIN { srand(seed) }
        NR == FNR { bait[count++] = $0; next }
        /\/\*/ { in_comment = 1 }
        in_comment || /^#|"/ { print; in_comment = in_comment && !/\*\//; next }
        { text = bait[int(rand() * count)]; gsub(/\\/, "", text)
          gsub(/ /, rand() < 0.5 ? "\n\t" : " /**/ "); sub(/\(/, " ( ")
          print $0 (rand() < 0.5 ? " // " text : " /* " text " */") }
        END { for (i = 0; i < count; i++) {
            print "static const char bait" i "[] __attribute__((unused)) = \"" bait[i] "\";"
            text = bait[i]; gsub(/\\/, "", text); print "// " text } }' baits "$2"
}

verdict() {
    mdriver --json --bits 64 -c short-realloc -c realloc-vectors "$1" 2>&1 | grep -oE '"(course|valid|alignment|heap_size)": [^,]*' | tr '\n' ' '
}

cp "$ALLOCATORS/simple.h" "$ROOT"/tests/interfaces/*.c .
{ echo '#include "config.h"' && cat classic.c; } >with-config.c
sed 's/mm_malloc(size_t/mm_malloc(unsigned/' classic.c >unsigned.c
seed=0
for file in *.c; do
    seed=$((seed + 1))
    disguise $seed "$file" >disguised.C
    plain=$(verdict "$file")
    check "$file passes, and gets the same in disguise" [ "$(echo "$plain" | grep -c false) $plain" = "0 $(verdict disguised.C)" ]
done
