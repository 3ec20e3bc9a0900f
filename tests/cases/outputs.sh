#!/bin/sh
# Nothing of a user's is replaced, and nothing of the staff's is shown.
. "$ROOT/tests/lib.sh"

# keeps NAME FILE ARGUMENT...: the command is refused, and the file is as it was.
keeps() {
    name=$1 file=$2
    shift 2
    cp "$file" kept
    run "$@"
    cmp -s "$file" kept || status=99
    expect "$name" 2 'will not overwrite'
}

printf '20000\n1\n2\n1\na 0 8\nf 0\n' >a.rep
echo '{"score": 3}' >theirs.json
: >empty.c
keeps "--log does not replace its trace" a.rep --log a.rep a.rep
keeps "--log does not replace another file" a.rep debug --log a.rep short-split
keeps "--log does not replace an input that is empty" empty.c --log empty.c empty.c short-split
keeps "--gradescope does not replace another's JSON" theirs.json --gradescope theirs.json short-split
keeps "generate does not replace a course's trace" a.rep generate random -o a.rep
keeps "record does not replace a course's trace" a.rep record -o a.rep -- true
ln -s a.rep link
keeps "nor through a link" a.rep generate random -o link

mdriver --log log --time 1 short-split >/dev/null
run --log log --time 1 short-split
expect "an earlier log is replaced" 0
mdriver generate random -o made.rep
run generate stack --ops 10 -o made.rep
check "an earlier generated trace is replaced" [ "$status $(grep -c '' made.rep)" = "0 14" ]
cp made.rep before.rep
(
    ulimit -f 8
    run generate stack --ops 300000 -o made.rep
    expect "a write that fails says so" 2 'File too large'
)
check "and leaves the old file whole, and no draft" [ "$(cksum <made.rep) $(find . -name '.mdriver-draft*')" = "$(cksum <before.rep) " ]
sed 's/^a 0 /a 0 1/' before.rep >made.rep
keeps "a generated trace that was edited is the user's" made.rep generate stack -o made.rep

mkdir -p site/data
echo mine >site/data/results.json
keeps "report does not replace a file in a folder of the user's" site/data/results.json report explicit short-split -o site
if have gnuplot; then
    mkdir pictures
    echo mine >pictures/frontier.svg
    keeps "nor a picture" pictures/frontier.svg report explicit short-split -o pictures
    mdriver report explicit short-split -o r >/dev/null
    (cd r && gnuplot draw.gp)
    run report implicit short-split -o r
    expect "a report that was drawn again by hand can be replaced" 0
    # As release 1.0.0 left it: no list of files, and a script that gnuplot 6 rejects.
    rm r/.mdriver-files
    sed 's/\[panel = 1/[i = 1/; s/nth(panel)/nth(i)/g' "$ROOT/scripts/overhead.gp" >r/scripts/overhead.gp
    run report explicit short-split -o r
    expect "a report of release 1.0.0 can be replaced" 0 '!differs from ours'
    check "and gets the mended script" cmp -s r/scripts/overhead.gp "$ROOT/scripts/overhead.gp"
    cp r/utilization.svg kept
    echo 'no such command' >>r/scripts/style.gp
    run report implicit short-split -o r
    check "pictures stay whole if gnuplot fails" [ "$status $(cksum <r/utilization.svg)" = "2 $(cksum <kept)" ]
fi

if [ -n "${MDRIVER_WRAPPER:-}" ]; then
    skip "grading: an emulator cannot confine a submission"
    exit 0
fi
mkdir -p private/class private/include book
with_fault NONE private/class/good.c
echo 'name,mark' >book/grades.csv
keeps "grade does not replace another's gradebook" book/grades.csv grade private/class short-split -o book
mdriver grade private/class short-split -o graded >/dev/null
rm graded/.mdriver-files
run grade private/class short-split short-realloc -o graded
expect "grades of release 1.0.0 can be replaced" 0 '1 passed'
echo 'late,50' >>graded/grades.csv
keeps "grades that were edited are the staff's" graded/grades.csv grade private/class short-split -o graded

echo '#warning "look here"' >private/include/extra.h
with_fault GARBLES private/class/bad.c
with_fault WRITES_PAST_BREAK private/class/strays.c
echo '#include "extra.h"' >>private/class/bad.c
cp "$ROOT/traces/short-split.rep" private/hidden.rep
set -- --course cmu2012 --seed 987654321 --cflags "-I$PWD/private/include" --time 1 "$PWD/private/hidden.rep" random
run grade "$PWD/private/class" "$@" -o secret
cat secret/feedback/* >out
expect "feedback has no seed and no path of the staff's" 0 'garbled' 'extra.h' 'past the break' '!987654321' '!private' "!$ROOT"
run --gradescope results.json "$PWD/private/class/bad.c" "$@"
cat results.json >>out
expect "nor has results.json" 0 '"score": 0.0' '!987654321' '!private' "!$ROOT"
run --autolab -v "$PWD/private/class/bad.c" "$@"
expect "nor has Autolab's output" 0 'garbled' '"Autograded Score": 0.0' '!987654321' '!private' "!$ROOT"
