#!/bin/sh
# mdriver show.
. "$ROOT/tests/lib.sh"

compile -O2 -c "$ROOT/memlib.c" "$ROOT/platform/linux.c" "$ROOT/heapfile/heapfile.c"

# learn_truth SOURCE [FLAG...]: leaves requests in walked.rep, and the allocator's own account of them in truth.
learn_truth() {
    compile -DALIGNMENT=8 "$@" "$ROOT/tests/unit/walks.c" memlib.o linux.o heapfile.o -o walks && launch ./walks walked.rep >truth
}

shows_truth() {
    mdriver show --json --bits 64 --align 8 "$@" walked.rep 2>err |
        sed -n 's/.*"blocks": \[//p' | sed 's/, "id": [a-z0-9]*},*/;/g; s/"[a-z]*"://g; s/[]{} ]//g; s/,$//' >out
    [ -s truth ] && cmp -s truth out
}

for name in $(references); do
    learn_truth "$ROOT/mm-$name.c"
    check "$name: the blocks after each request are the true ones" shows_truth "$name"
    case $name in implicit | explicit | segregated | tree)
        mdriver new "$name" "$name.c" >/dev/null
        check "$name: and so they are when read from its tags" shows_truth "$name.c" --cflags -Dmm_heapwalk=hidden
        ;;
    esac
done
for format in 1 2 3 4 5; do
    learn_truth "$ALLOCATORS/formats.c" -DFORMAT=$format -DWALKS
    check "block format $format is read without mm_heapwalk" shows_truth "$ALLOCATORS/formats.c" --cflags -DFORMAT=$format
done

run show explicit lesson-coalesce
expect "merges, comments and the list in its order" 0 '^line 14: f 4 .*merged' 'Case 4' '^  \* +0x84 +560  free$' 'list: 0x244 -> 0x84$' '!.{81}'
sed 1d out >clean
for ending in '\r\n' '\r'; do
    awk -v ORS="$ending" 1 "$ROOT/traces/lessons/lesson-coalesce.rep" >saved.rep
    run show explicit saved.rep
    check "other line ends keep the comments on their lines" [ "$(sed 1d out)" = "$(cat clean)" ]
done
run show buddy lesson-buddy --from 4 --to 4
expect "buddy's halves" 0 '^line 4: .*split' '\* +0x[0-9a-f]+ +512  free' '!^line [35]'
run show pool lesson-pool
expect "the pool's lists" 0 'spare, 32 bytes: .* and 13 more' 'payload  id 0' '!.{81}'
run show segregated lesson-realloc --from 7
expect "realloc in place, and moving" 0 '!^line 7.*moved' '^line 9.*moved'
run show --json implicit implicit-best implicit-worst lesson-fit --from 17 --to 17
check "the three fits take three blocks" [ "$(grep -o '"offset": [0-9]*, "size": [0-9]*, "used": true, "id": 10' out | sort -u | grep -c '')" = 3 ]
run show segregated cc
expect "a long trace shows a part, and says how to choose" 0 '\.\.\.  [0-9]+ more' 'Choose others with --from' '!.{81}'
with_fault NONE classes.c
run show classes.c short-split
expect "a format that cannot be learnt is said to be so" 0 'Only payloads are shown' '1,024  payload  id 0'
run show segregated
expect "it needs one trace" 2 'show needs one trace'
run show segregated short-split --from 90
expect "and lines that are there" 2 'from line 6 to line 15'
echo mine >mine.svg
run show segregated short-split -o mine.svg
expect "a user's file is not replaced" 2 'will not overwrite'

sed 's|^    set_tags(block, size, 0);|    block->header = (tag_t)size; /* </script><img src=x> */|' implicit.c >broken.c
run debug broken.c coalesce -o shrunk.rep
expect "debug ends with the show command" 1 'to see each step: .*show broken.c shrunk.rep'
run show broken.c shrunk.rep
expect "a failing file is shown up to the bad word" 1 '<- the bad word is at 0x' 'coalesce\(\) left the footer'

TRACE='<img src=x>.rep'
cp "$ROOT/traces/lessons/lesson-coalesce.rep" "$TRACE"
mdriver show explicit "$TRACE" -o still.svg >/dev/null
run show explicit "$TRACE" --from 13 -o still.svg
check "a still has a row for each line, and its name stays text" \
    [ "$status $(grep -c 'line 1[34]:' still.svg) $(grep -c '<img' still.svg) $(grep -c '>560<' still.svg)" = "0 2 0 1" ]

if ! have chromium; then
    skip "the page: chromium is not installed"
    exit 0
fi
sed 's|^    set_tags(block, size, 0);|    set_tags(block, size, 0); /* </script><img src=x> */ if (size > 300) __builtin_trap();|' implicit.c >broken.c
mdriver show explicit broken.c "$TRACE" -o page.html >/dev/null
capture sh "$ROOT/tests/browser/open.sh" page.html "$ROOT/tests/browser/drive.js" --window-size=500,900 --virtual-time-budget=3000
grep -E '^(not )?ok - ' out
expect "the page ran to the end with nothing on its console" 0 '^the end$' '!:CONSOLE'
