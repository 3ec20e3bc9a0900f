#!/bin/sh
# What a scoring run prints, and the flags that grading scripts use.
. "$ROOT/tests/lib.sh"


run -V --time 1
expect "-V scores segregated on the bundled suite" 0 '^segregated: classic rules' '^Testing mm malloc' \
    '^trace +valid +util +ops +secs +Kops' '^ 3 +yes +[0-9]+% +9000 +0\.[0-9]{6} +[0-9]+ +100% +[0-9.]+x .*coalesce.rep$' \
    '^Total +[0-9]+% +[0-9]+ +[0-9.]+ +[0-9]+$' '^Formula: 60 \* ramp\(utilization [0-9.]+%' \
    '^Perf index = [0-9]+ \(util\) \+ [0-9]+ \(thru\) = [0-9]+/100$'
check "a clean run says nothing on stderr" [ ! -s err ]

run -vg -a -f "$ROOT/traces/short-split.rep" --time 1
check "-vg is two flags, and ends with the grader's lines" [ "$(tail -n 2 out | sed 's/idx:[0-9]*$/idx:N/' | tr '\n' ' ')" = "correct:1 perfidx:N " ]
run -l -v --time 1 short-split
expect "-l puts libc first, with n/a" 0 'Results for libc malloc' 'yes +n/a' 'Results for mm malloc'
run --all --time 1 short-split
expect "--all is a side-by-side table" 0 'implicit +implicit-next' 'hybrid +libc$' '^Perf index .* n/a$'
run --list
expect "--list describes allocators and traces" 0 '^  explicit +one doubly linked' '^  cc.rep +recorded'
run --csv --time 1 --align 16 implicit short-split
expect "--align reaches the allocator, and the bound" 0 ',1040,1088,0.955882353,1,'

run --json --time 1 explicit libc short-split
cp out saved.json
expect "--json has the fixed keys" 0 '^\{"version": 1' '"name": "explicit", "valid": true' '"ops": 10, "peak_payload": 1040, "heap_size": 1080, "utilization": 0.96' \
    '"heap_size": null, "utilization": null' '"vs_libc": [0-9]' '"fault": null'
run --baseline saved.json --time 1 implicit short-split short-realloc
expect "--baseline compares trace by trace" 0 'short-split.rep +96.3% -> +97.0% +\+0.72' 'short-realloc.rep +not in the baseline'
mdriver --json --time 1 explicit short-split short-realloc >both.json
run --baseline both.json --time 1 explicit short-split short-realloc
expect "--baseline compares the means of the same traces" 0 '^Mean .*->'
run --baseline both.json --time 1 explicit short-split
expect "but not the mean of a part with that of the whole" 0 '!^Mean .*->'
sed 's/"vs_libc": [0-9.]*/"vs_libc": 1e300/' saved.json >fast.json
run --baseline fast.json explicit short-split
expect "--baseline marks a large change of speed" 0 'short-split.rep .*% slower'
sed 's/"spread": [0-9.e-]*/"spread": 5000/g' fast.json >noisy.json
run --baseline noisy.json explicit short-split
expect "--baseline does not mark one within the spread" 0 '!slower'
run --baseline "$ROOT/tests/data/version-1.json" --time 1 explicit short-split
expect "a result of version 1 still opens" 0 '96.3% -> +96.3%'
head -c 100 saved.json >cut.json
sed 's/"spread": [0-9.e-]*/"spread": nan/' saved.json >nan.json
run --baseline nan.json short-split
expect "nan is not JSON" 2 'is not JSON'
run --baseline cut.json short-split
expect "--baseline refuses a cut file" 2 'cut.json: line 2 is not JSON'

run --course cmu2011 -A --time 1 short-split
expect "cmu2011" 0 '^ +valid +util +ops +secs +Kops +trace' '^correct:1$'
run --course cmu2012 -v 1 -A --time 1 short-split
expect "cmu2012" 0 '^ \* +yes' '\(util\) & ' '^AUTORESULT_STRING=1:[0-9]+:[0-9]+:[0-9]+$'
run --course pku -p -A --time 1 short-split
expect "pku" 0 '^Checkpoint score = ' '^\{"scores": \{"Autograded Score": [0-9]+\}, "scoreboard": \[[0-9]+, [0-9]+, [0-9]+, [0-9]+\]\}$'
run --course cmu2016 -C -V --time 1 short-split
expect "cmu2016" 0 '16-byte alignment, heap limit 100 MiB' 'msecs +Kops/s' '^Checkpoint Perf index' '0.4 times libc in this run'
run --course cmu2016 -T --time 1 short-split
expect "-T" 0 "^valid$(printf '\t')thru" '^Sum' '^Avg'
# shellcheck disable=SC2086 # an emulator takes many seconds to map a TiB
run --course psu ${MDRIVER_WRAPPER:+--heap-limit 1G} -v0 --time 1 short-split
expect "psu, and -v0" 0 '^Score: Checkpoint 1: 50 / 50' '!msecs'
run --course cmu2012 -c "$ROOT/traces/short-split.rep"
expect "-c" 0 '^correctness check finished' '^ => correct\.$' '!Perf index'
run --util-weight 1 --util-range 0.5:0.6 --time 1 explicit short-split
expect "staff can set weights and thresholds" 0 '= 100 \(util\) \+ 0 \(thru\) = 100/100'
# Unoptimized, it takes several times as long as its accesses say.
mdriver new segregated unoptimized.c >/dev/null
run --speed-by accesses --util-weight 0 --speed-range 0:1000000 --time 1 --cflags -O0 unoptimized.c realloc-grow
expect "a line gives the index by the clock where that differs" 0 "^By this machine's clock.* would be [0-9]+ "
run --speed-by accesses --speed-range 0:1 --time 1 short-split
expect "where the clock gives the same index, no line says so" 0 "!this machine's clock"
run --speed-range 0:1000000 --util-weight 0 --json --time 1 hybrid stack
# shellcheck disable=SC2016
check "scoring goes by libc, as grade does" awk -F'[:,]' '/ops_per_second/ { ok = ($6 / $8 / 5e7 - 1) ^ 2 < 1e-9 } END { exit !ok }' out
run --speed-range 500x:600x --time 1 explicit short-split
expect "speed thresholds can be multiples of libc" 0 '\+ 0 \(thru\)'

run segregatd
expect "a mistyped allocator gets the nearest" 2 'did you mean segregated'
run debgu
expect "a mistyped command gets the nearest" 2 'did you mean debug'
run --corse classic
expect "a mistyped option gets the nearest" 2 'did you mean --course'
run --align 12
expect "a bad value is refused" 2 'takes 8 or 16'
for command in "" new debug show explain report overhead generate record run grade; do
    run $command --help
    expect "mdriver $command --help has an example" 0 '^Usage: mdriver' '^Example:'
done
run --version
expect "--version" 0 '^mdriver [0-9]+\.[0-9]+'
