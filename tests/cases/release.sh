#!/bin/sh
# What is made for others: the tarball, an installation, the handout and the graders' bundles.
. "$ROOT/tests/lib.sh"

if [ -n "${MDRIVER_WRAPPER:-}${SANITIZE:-}" ] || [ "$COMPILER" != cc ]; then
    skip "the bundles: they are tested with the usual compiler only"
    exit 0
fi
unset MAKEFLAGS MAKELEVEL MFLAGS CC
make -s -C "$ROOT" dist >/dev/null
tar xzf "$ROOT"/build/mdriver-*.tar.gz
mv mdriver-* source
with_fault CRASHES crashes.c
mkdir staff
cp "$ROOT/traces/short-split.rep" staff/secret.rep

# A student has put their own headers over ours.
cp source/mm.h source/memlib.h .
printf '#include <unistd.h>\nvoid *mem_sbrk(int);\nvoid *mem_heap_lo(void), *mem_heap_hi(void);\nsize_t mem_heapsize(void);\n' >source/memlib.h
printf '#include <stdbool.h>\nbool mm_init(void);\n' >source/mm.h
capture make -s -j2 -C source CFLAGS=-O0 mdriver
check "the tarball builds with nothing on stderr, even under a student's headers" [ "$status $(wc -c <err)" = "0 0" ]
mv mm.h memlib.h source
capture make -s -C source CFLAGS=-O0 install handout gradescope autolab DESTDIR="$PWD/root" PREFIX=/opt/lab \
    OPTIONS="--course cmu2012 --time 2" TRACES="$PWD/staff"
expect "install and the bundles" 0
mv source/build/malloclab-handout.tar.gz source/build/gradescope.zip source/build/autograde* .
mv source gone

installed() {
    capture "$PWD/root/opt/lab/bin/mdriver" "$@"
}
installed new explicit
expect "installed: new" 0 'To score it: mdriver -V mm.c'
installed --csv --time 1 mm.c hybrid stack
expect "installed: a student's file and a reference" 0 '^mm.c,stack.rep,true' '^hybrid,stack.rep,true'
installed debug short-split
expect "installed: debug" 0 '^every trace passes'
installed run pool -- ls mm.c
expect "installed: run" 0 'ls on pool'
installed record -o ls.rep -- ls mm.c
expect "installed: record" 0 'recorded'
check "installed: anyone can read it" [ -z "$(find root/opt/lab/* ! -type l ! -perm -o=r)" ]
make -s -C gone uninstall DESTDIR="$PWD/root" PREFIX=/opt/lab
check "uninstall removes every file" [ -z "$(find root ! -type d)" ]

tar xzf malloclab-handout.tar.gz
check "the handout has no solution" [ -z "$(find malloclab -name 'mm-*' -o -name heap -o -name 'seeded*')" ]
make -s -j2 -C malloclab CFLAGS=-O0 >/dev/null
(cd malloclab && ./mdriver --csv --time 1 2>/dev/null | cut -d, -f1-8) >handout.csv
mdriver --csv --time 1 malloclab/mm.c 2>/dev/null | cut -d, -f1-8 >full.csv
check "the handout scores as the full version does" [ "$(grep -c ,true, handout.csv) $(cksum <handout.csv)" = "20 $(cksum <full.csv)" ]

mkdir autolab
cp autograde.tar mm.c autolab
cp autograde-Makefile autolab/Makefile
(cd autolab && make) >out 2>err
check "Autolab's bundle ends with a score" [ "$(tail -n 1 out | grep -cE '^\{"scores": \{"Autograded Score": [1-9][0-9.]+\}, "scoreboard": \[.*\]\}$')" -eq 1 ]

if ! have unzip; then
    skip "Gradescope's bundle: unzip is not installed"
    exit 0
fi
mkdir -p grader/source grader/submission
unzip -q gradescope.zip -d grader/source
export AUTOGRADER_ROOT="$PWD/grader"
# setup.sh would install what a machine lacks, which is not for a test to do.
mkdir fake && printf '#!/bin/sh\nexit 1\n' >fake/apt-get && chmod +x fake/apt-get
PATH=$PWD/fake:$PATH CFLAGS=-O0 grader/source/setup.sh >/dev/null
submit() {
    capture grader/source/run_autograder
    cat grader/results/results.json >out
}
submit
expect "Gradescope: no mm.c" 0 '"score": 0,.*no file named mm.c'
cp mm.c grader/submission
mkdir grader/submission/backup
cp crashes.c grader/submission/backup/mm.c
submit
expect "Gradescope: the topmost mm.c is scored, under the staff's options and traces" 0 '^\{"score": [1-9]' 'cmu2012 rules' '"name": "secret.rep".*"passed"'
cp crashes.c grader/submission/mm.c
submit
expect "Gradescope: a crash" 0 '^\{"score": 0.0' '"failed"'
