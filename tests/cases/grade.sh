#!/bin/sh
# A class with every kind of failure.
. "$ROOT/tests/lib.sh"

if [ -n "${MDRIVER_WRAPPER:-}" ]; then
    skip "grading: an emulator cannot confine a submission"
    exit 0
fi
mkdir class class/folder class/empty
for fault in CRASHES HANGS EXITS ASSERTS GARBLES WRITES_FILE FORKS OPENS_SOCKET EARLY_FILE CALLS_MALLOC HOGS_MEMORY BIG_GLOBALS PRINTS_SCORE; do
    with_fault $fault "class/$fault.c"
done
mdriver new segregated class/folder/mm.c >/dev/null
with_fault NONE 'class/=1+1, "x".c'
echo 'int mm_init(void) { return oops; }' >class/broken.c
echo '#include "/dev/zero"' >class/bomb.c
echo '#include "mm-segregated.c"' >class/borrows.c
echo '#include "SLOW.c"' >class/borrows-too.c
with_fault SLOW class/SLOW.c
touch class/SLOW.h

grade() {
    run grade class --course classic --bits 64 --time 2 short-split short-realloc -o graded "$@"
    cat graded/grades.csv >>out
}
grade
expect "every submission gets a row" 0 '^Graded 21 submissions \(21 new or changed\): 7 passed, 14 failed'
expect "borrowed code is refused" 0 '^borrows,0.0,compile,.*not part of the submission' '^borrows-too,0.0,compile,.*SLOW.c'
expect "a good one is scored" 0 '^folder,84\.[0-9],ok,,(noisy timing)?,0\.74'
expect "a compile error" 0 '^broken,0.0,compile,.*oops' '^bomb,0.0,compile,'
expect "a missing file" 0 '^empty,0.0,missing,'
expect "a crash, a hang, an exit and damage" 0 '^CRASHES,0.0,crash,.*line 10' '^HANGS,0.0,hang,' '^EXITS,0.0,exit,' '^ASSERTS,0.0,crash,.*Abort' '^GARBLES,0.0,garbled,'
expect "files, processes and sockets are forbidden" 0 '^WRITES_FILE,0.0,forbidden-call,' '^FORKS,0.0,forbidden-call,' '^OPENS_SOCKET,0.0,forbidden-call,'
check "and no file was made, even before main" [ ! -e escaped ]
expect "memory is limited" 0 '^HOGS_MEMORY,0.0,crash,'
expect "libc's allocator and large globals are flagged" 0 "^CALLS_MALLOC,.*,ok,,.*calls libc's malloc" '^BIG_GLOBALS,.*,ok,,.*bytes of globals'
expect "a name is no formula" 0 "^\"'=1\\+1, \"\"x\"\"\",[0-9.]+,ok,"
expect "a submission that failed has no speed" 0 '^CRASHES,0.0,crash,.*,,,,,1,2,'
check "what is printed appears nowhere" [ -z "$(grep -r 'Autograded' graded out err)" ]
check "feedback has the debugger's report" grep -q 'misbehave() wrote 1 byte into a block that is in use' graded/feedback/GARBLES.txt

cp graded/grades.csv first.csv
rm graded/state/folder
cp class/BIG_GLOBALS.c class/CRASHES.c
grade
expect "only what is unfinished or changed is graded again" 0 '\(2 new or changed\)' '^CRASHES,[0-9.]+,ok,'

echo '/* edited */' >class/folder/notes.h
grade
expect "a header in a student's folder counts as a change" 0 '\(1 new or changed\)'

rm -r class/[A-Z]*.c class/b*.c
grade --speed-by accesses --speed-range 0:900000
cp graded/grades.csv first.csv
expect "other options grade everything again" 0 '\(3 new or changed\)'
rm -r graded
grade --speed-by accesses --speed-range 0:900000
check "grades by accesses repeat exactly" cmp -s first.csv graded/grades.csv

for weight in 1 2; do
    printf '%s\n1\n2\n0\na 0 100\nf 0\n' $weight >weighed.rep
    run grade class --course cmu2012 --time 1 short-split weighed.rep -o weighed
done
expect "a trace that no longer counts for speed grades everything again" 0 '\(3 new or changed\)'

with_fault CRASHES crashes.c
run --gradescope results.json --bits 64 crashes.c short-split short-coalesce
cat results.json >out
expect "--gradescope after a crash" 0 '^\{"score": 0.0' '"name": "short-split.rep".*"failed"' '"name": "short-coalesce.rep".*"passed"' '"leaderboard"'
expect "a failed allocator has no place on the leaderboard" 0 '"Utilization \(%\)", "value": 0.00\}'
echo 'syntax error' >broken.c
run --gradescope results.json broken.c short-split
cat results.json >out
expect "--gradescope after a compile error" 0 '^\{"score": 0.0' 'The compiler said'
with_fault HANGS hangs.c
run --gradescope results.json -s 1 --bits 64 hangs.c short-split short-coalesce
cat results.json >out
expect "--gradescope after a time-out" 0 '^\{"score": 0.0' 'time limit ran out'
run --baseline results.json short-split
expect "results.json is well-formed JSON" 2 'is not the output of mdriver --json'
