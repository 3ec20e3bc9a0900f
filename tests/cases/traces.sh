#!/bin/sh
# Reading and making traces.
. "$ROOT/tests/lib.sh"

BODY='a 0 40\na 1 100\nr 0 300\nf 1\nf 0\n'

# reads NAME FORMAT [NOTE]: the text is the trace above, however it is written.
reads() {
    # shellcheck disable=SC2059
    printf "$2" >t.rep
    run --csv --time 1 t.rep
    expect "reads $1" 0 ',true,5,400,' "${3:-!note}"
}

# refuses NAME FORMAT PATTERN
refuses() {
    # shellcheck disable=SC2059
    printf "$2" >t.rep
    run t.rep
    expect "refuses $1" 2 "$3" '!ERROR'
}

reads "the classic header" "100\n2\n5\n1\n$BODY"
reads "CMU's headers" "1\n2\n5\n400\n$BODY"
reads "a header on one line" "100 2 5 1\n$BODY"
reads "two numbers as a header" "2\n5\n$BODY"
reads "no header" "$BODY"
reads "a byte order mark and CRLF" '\357\273\277100\r\n2\r\n5\r\n1\r\na 0 40\r\na 1 100\r\nr 0 300\r\nf 1\r\nf 0\r\n'
reads "old Mac line ends" 'a 0 40\ra 1 100\rr 0 300\rf 1\rf 0'
reads "case, tabs, blanks and comments" '# mine\n\n A\t0\t40 \na\302\2401  100 # b\nR 0 300\n\nf 1#c\nF 0'
reads "huge ids" 'a 4000000000 40\na 7 100\nr 4000000000 300\nf 7\nf 4000000000\n'
reads "a count that is too low" "100\n2\n3\n1\n$BODY" "says 3 requests and the body has 5"
reads "a count that is too high" "100\n2\n9\n1\n$BODY" "cut short"
reads "a size that repeats under a cmu2012 header" '1\n4\n5\n0\na 0 100\na 1\na 2\na 3\nf 0\n' "previous size repeats"
reads "MIT's writes" '100\n2\n5\n1\na 0 300\na 1 100\nw 1 100\nf 1\nf 0\n'
reads "an mtrace log" '= Start\n@ ./a b:[0x1] + 0x10 0x28\n@ x:[0x2] + 0x50 0x64\n@ x:[0x2] - 0x999\n@ x:[0x3] < 0x10\n@ x:[0x3] > 0x90 0x12c\n@ x:[0x4] - 0x50\n- 0x90\n= End\n'
reads "an mtrace log with a failed realloc" '= Start\n+ 0x10 0x28\n+ 0x50 0x64\n! 0x10 0xffffff\n< 0x10\n> 0x90 0x12c\n- 0x50\n- 0x90\n'
printf 'a 0 40\r\na 1 100\r\nr 0 300\r\nf 1\r\nf 0\r\n' | iconv -t UTF-16 >wide.rep
run --csv --time 1 wide.rep # the libc for the emulator has no converters
[ -n "${MDRIVER_WRAPPER:-}" ] || expect "reads UTF-16" 0 ',true,5,400,'

refuses "a double free" 'a 0 8\nf 0\nf 0\n' "t.rep: line 3 frees id 0, which line 2 freed"
refuses "a live id" 'a 0 8\na 0 8\n' "line 2 allocates id 0, live since line 1"
refuses "an unknown id under the classic header" '100\n1\n1\n1\nf 3\n' "line 5 frees id 3, which no line has allocated"
refuses "a negative size" 'a 0 -8\n' "line 1, the size is negative"
refuses "a size that overflows" 'a 0 99999999999999999999\n' "the size is too large"
refuses "a thousands separator" 'a 0 1,024\n' "'1,024' is not a whole number"
refuses "a missing size" 'a 0 8\na 1\n' "line 2 has no size"
refuses "an unknown request" 'x 0 8\n' "unknown request x"
refuses "an empty file" '' "no requests"
refuses "a header of three numbers" '1\n2\n3\na 0 8\n' "a header has four, two or none"
refuses "more heap than can be mapped" 'a 0 2000000000000\n' "more heap than can be mapped"
printf 'a 0 3000000\n' >t.rep
run --heap-limit 1M t.rep
expect "does not blame an allocator for a trace that passes the heap limit" 2 "no allocator can run it"

printf 'f -1\nr 0 24\nr 0 0\na 1 0\nf 1\nf 2\nf 0\n' >null.rep
run --csv --time 1 --all null.rep
expect "every allocator takes NULL and zero from a trace" 0 '^libc,null.rep,true,7,24,' '!,false,'
printf 'a 1 8\nf 1\nf 1\n' >twice.script
run --time 1 twice.script
expect "a second free in a .script is free(NULL)" 0

printf '2\n1\n1\n0\na 0 100000\n' >space.rep
printf '3\n1\n1\n0\na 0 1\n' >speed.rep
printf '0\n1\n1\n0\na 0 1\n' >none.rep
run -v --time 1 space.rep speed.rep none.rep
expect "honours weights" 0 '^Total +100% +1 ' 'speed.rep \(speed only\)' 'none.rep \(not scored\)'

for pattern in $(mdriver generate --help | sed -n '/^Patterns:/,/^$/s/^  \([^ ]*\) .*/\1/p'); do
    mdriver generate "$pattern" --ops 1001 --seed 5 -o "odd-$pattern.rep"
    if [ -f "$ROOT/traces/$pattern.rep" ]; then
        mdriver generate "$pattern" -o again.rep
        check "generate makes the bundled $pattern again" cmp -s again.rep "$ROOT/traces/$pattern.rep"
    fi
done
run --csv --time 1 hybrid odd-*.rep
check "every pattern has exactly the ops asked for" [ "$(column 3,4 | tr ' ' '\n' | sort -u)" = true,1001 ]

mdriver generate random --seed 9 -o nine.rep
run --csv --time 1 --seed 9 random nine.rep
check "--seed makes what generate does" [ "$(column 4-7 | tr ' ' '\n' | sort -u | wc -l)" -eq 1 ]
check "another seed makes another trace" [ "$(cksum <nine.rep)" != "$(cksum <"$ROOT/traces/random.rep")" ]
run --csv --time 1 --scale 1.5 short-split
expect "--scale multiplies sizes" 0 ',true,10,1560,'
check "the bundled suite has no NULL or zero-size requests" [ -z "$(grep -hE '^(f -1|[ar] [0-9]+ 0$)' "$ROOT"/traces/*.rep)" ]
echo 'int keep;' >mine.c
run generate random -o mine.c
expect "generate does not overwrite source" 2 "will not overwrite"
