#!/bin/sh
# Allocators outside the textbook's family: other names, other memory, several files, libraries.
. "$ROOT/tests/lib.sh"

cp "$ALLOCATORS/standalone.c" s.c
# Blocks of 48 and 64 bytes, headers included. The last two requests reuse the end of the heap.
printf 'a 0 20\na 1 36\nf 1\na 2 30\nf 0\nf 2\n' >t.rep
printf 'a 0 20\na 1 36\nf 0\nf 1\n' >two.rep

# heap_is NAME BYTES ARGUMENT...
heap_is() {
    name=$1 bytes=$2
    shift 2
    run --csv --time 1 "$@"
    check "$name" [ "$status $(column 6)" = "0 $bytes" ]
}
heap_is "sbrk: the peak of a break that shrinks" 112 s.c t.rep
heap_is "mmap: the peak of the pages" 8192 s.c t.rep --cflags -DMAPS
heap_is "an array: up to the highest payload" 158 s.c t.rep --cflags -DARRAY
heap_is "a constructor's sbrk counts, in every replay" 16112 s.c t.rep --cflags -DCONSTRUCTOR
printf 'a 0 20\nr 0 36\nf 0\n' >moves.rep
heap_is "a missing realloc is a new block, a copy and a free" 112 s.c moves.rep
run --time 50 s.c stack
expect "each replay starts from fresh globals and zeroed memory" 0 '^s.c: plain rules \(by its interface\), 64-bit, 1-byte' '^Perf index'
run --time 1 s.c random realloc-grow --cflags -DMAPS
expect "pages are mapped and unmapped at length" 0 'has no realloc'

cat >body.h <<'END'
#include <stddef.h>
static char *next;
static void *cut(size_t size) { char *block = next; next += (size + 15) / 16 * 16; return block; }
END
# interface NAME BYTES PATTERN SOURCE
interface() {
    printf '#include "body.h"\n%b\n' "$4" >"$1.c"
    run --json --time 1 "$1.c" two.rep
    expect "$1" 0 "\"heap_size\": $2," "$3" '!warning'
}
NO_FREE='{ (void)p; }'
interface utah 8192 '"course": "utah"' "void *mem_map(size_t);\nint mm_init(void) { return cut(0) ? -1 : 0; }\nvoid *mm_malloc(size_t n) { return mem_map(4096 + 0 * n); }\nvoid mm_free(void *p) $NO_FREE"
interface stony-brook 1024 '"alignment": 16' "#define PAGE_SZ 1024\nvoid *sf_mem_grow(void), *sf_mem_start(void), *sf_mem_end(void);\nvoid *sf_malloc(size_t n) { if (sf_mem_start() == sf_mem_end()) next = sf_mem_grow(); return cut(n); }\nvoid sf_free(void *p) $NO_FREE"
interface ut-austin 4096 '"alignment": 16' "void *csbrk(long);\nint uinit(void) { return csbrk(70000) || !(next = csbrk(4096)) ? -1 : 0; }\nvoid *umalloc(size_t n) { return cut(n); }\nvoid ufree(void *p) $NO_FREE"
interface step 4096 '"peak_payload": 64' "void *mmap_from_system(size_t);\nvoid my_initialize(void) { next = mmap_from_system(4096); }\nvoid *my_malloc(size_t n) { return n % 8 ? 0 : cut(n); }\nvoid my_free(void *p) $NO_FREE"
interface rutgers 68 '"alignment": 8' "static double pool[512];\nvoid *mymalloc(size_t n, int line, char *file) { next = next ? next : (char *)pool; return line && *file ? cut(n) : 0; }\nvoid myfree(void *p, int line, char *file) { (void)p, (void)line, (void)file; }"
interface cornell 68 '"alignment": 8' "int hl_init(void *heap, unsigned size) { next = heap; return size >= 1024; }\nvoid *hl_alloc(void *heap, unsigned n) { return heap ? cut(n) : 0; }\nvoid hl_release(void *heap, void *p) { (void)heap, (void)p; }"
interface wisconsin 68 '"alignment": 8' "#include <fcntl.h>\n#include <sys/mman.h>\nint init_heap(int size) { if (next) return -1; next = mmap(0, size, 3, MAP_PRIVATE, open(\"/dev/zero\", O_RDWR), 0); return 0; }\nvoid *balloc(int n) { return cut(n); }\nint bfree(void *p) { return !p; }"
interface minnesota 68 '"valid": true' "#include <sys/mman.h>\n#define EL_HEAP_START_ADDRESS ((void *)0x1200000000)\nint el_init(void) { next = mmap(EL_HEAP_START_ADDRESS, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); return next == EL_HEAP_START_ADDRESS ? 0 : -1; }\nvoid *el_malloc(size_t n) { return cut(n); }\nvoid el_free(void *p) $NO_FREE"
interface pool-from-libc 8192 '"valid": true' "#include <stdlib.h>\nvoid *my_malloc(size_t n) { next = next ? next : malloc(5000); return cut(n); }\nvoid my_free(void *p) $NO_FREE"

awk 'BEGIN { for (id = 0; id < 400; id++) print "a", id, 5000; for (id = 0; id < 400; id++) print "f", id }' >large.rep
run -v --time 1 s.c large.rep --cflags -DARRAY
expect "a small heap gets a trace that fits, and a line says so" 0 '^Its heap has only 4 KiB, so 1 trace' ' yes '

{
    echo '#include <unistd.h>'
    echo 'void *ff_malloc(size_t n) { return sbrk(n); } void ff_free(void *p) { (void)p; }'
    echo 'void *bf_malloc(size_t n) { return sbrk(2 * n); } void bf_free(void *p) { (void)p; }'
} >duke.c
run --csv --time 1 duke.c two.rep
check "a file with two allocators gives two rows" [ "$(column 1,6)" = "duke.c:ff_malloc,56 duke.c:bf_malloc,112" ]
heap_is "--functions picks one of them" 112 duke.c two.rep --functions bf_malloc,bf_free
run --time 1 s.c t.rep --cflags "-DMALLOC=get -DFREE=put"
expect "names that we do not know get one sentence" 1 '^ERROR: s.c defines take, get, put, main, and no allocator that we know; --functions' '!#error'
heap_is "and --functions gives them" 112 s.c t.rep --cflags "-DMALLOC=get -DFREE=put" --functions free=put,malloc=get
echo 'void *smalloc(size_t size) { return nullptr; }' >malloc_3.cpp
run malloc_3.cpp t.rep
expect "so does C++" 1 '^ERROR: malloc_3.cpp is C\+\+ and defines smalloc'

mkdir -p class/split/src/more class/split/include class/split/tests class/plain
printf '#include <unistd.h>\nextern int padding;\nsize_t padded(size_t);\n' >class/split/include/pad.h
printf '#include "pad.h"\nvoid *malloc(size_t n) { return sbrk(padded(n)); }\n' >class/split/src/malloc.c
printf '#include "pad.h"\nsize_t padded(size_t n) { return n + padding; }\n' >class/split/src/pad.c
printf 'int padding = 100;\nvoid free(void *p) { (void)p; }\n' >class/split/src/more/rest.c
printf 'int padding = 7;\nint main(void) { return 0; }\n' >class/split/src/demo.c
heap_is "headers and sibling sources are found" 256 class/split/src/malloc.c two.rep
run --time 1 class/split/src/malloc.c two.rep
expect "and named" 0 '^Compiled with .*more/rest.c, .*src/pad.c\.$'

printf 'a 0 36\na 1 20\n' >next.rep
# names NAME FLAGS PATTERN...: scoring or debug finds the seeded bug, and debug names its line.
names() {
    name=$1 flags=$2
    shift 2
    run debug s.c t.rep two.rep next.rep --cflags "$flags"
    expect "debug: $name" 1 "$@"
}
names "a break that shrinks under a live block" -DRELEASES_TOO_MUCH 'free\(block 0\) gave back 48 bytes.*still in use' '\| sbrk\(-'
names "pages that are unmapped under one" "-DMAPS -DRELEASES_TOO_MUCH" 'free\(block 0\) gave back' '\| munmap\(block, bytes \+ 3'
names "a read of pages that were unmapped" "-DMAPS -DUSES_AFTER_RELEASE" 'free\(\) read 1 byte of memory that it never got, or has given back'
names "a block that is too small for its array's next" "-DARRAY -DTOO_SMALL" 'malloc\(\) left the block at .* no room for its payload of 36' '\| \*\(size_t \*\)block = bytes'
run s.c t.rep --cflags "-DMAPS -DUSES_AFTER_RELEASE"
expect "unmapped pages crash in scoring, as they would in a program" 1 'free\(block 1\) crashed'
for flags in -DNONE -DMAPS -DARRAY; do
    run debug s.c t.rep --cflags $flags
    expect "debug leaves $flags alone" 0
    run explain s.c t.rep --cflags $flags
    expect "explain works on $flags" 0 'payload +56 '
done
if have gnuplot; then
    run report s.c stack --cflags -DMAPS -o r
    expect "report works on mapped pages" 0 '^Wrote'
fi

run --json --time 1 segregated libc random
expect "every allocator has a footprint" 0 '!"footprint": null'
# shellcheck disable=SC2016
[ -n "${MDRIVER_WRAPPER:-}" ] || check "which is near the payload where all is touched" awk -F'"(peak_payload|footprint)": ' \
    'NF == 3 { seen++; bad += $3 + 0 < 0.95 * $2 || $3 + 0 > 1.5 * $2 } END { exit bad || seen != 2 }' out
if [ -n "${MDRIVER_WRAPPER:-}" ]; then
    skip "grading, programs and libraries: an emulator cannot do them"
    exit 0
fi
sed 's/MALLOC(/malloc(/' s.c >class/plain/alloc.c
run grade class --time 1 two.rep -o graded
cat graded/grades.csv >>out
expect "grade finds each folder's allocator" 0 '^plain,[0-9.]+,ok,,,0.5000' '^split,[0-9.]+,ok,,,0.218'
compile -O0 -fno-builtin -pthread "$ROOT/tests/programs/known.c" -o known
run run s.c --cflags -DMAPS -- ./known
expect "run works on it" 7 'known on s.c: .*peak payload 5357 bytes'

if [ "$COMPILER" != musl-gcc ]; then
    { sed '/^int main/,$d' s.c && echo 'void *calloc(size_t a, size_t b) { return malloc(a * b); }'; } >library.c
    compile -shared -fPIC -fno-builtin -DMAPS library.c -o libmine.so
    run --time 1 ./libmine.so hybrid stack
    expect "a shared library runs beside a reference" 0 '^stack.rep .* n/a +0\.[0-9]+x' '^Footprint +payload +libmine.so +hybrid' '^The footprint is'
    echo 'int nothing;' >empty.c
    compile -shared -fPIC empty.c -o libempty.so
    run ./libempty.so t.rep
    expect "one without a malloc is refused" 2 'libempty.so: .*lacks malloc'
fi
