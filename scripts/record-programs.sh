#!/bin/sh
# record-programs.sh SET FOLDER: records real programs at work on this project's own files.
# SET is "bundled", the programs in traces/; "tuning", others that hybrid's constants were chosen on;
# or "held-out", which no allocator here was tuned on.
# A program that is not installed is skipped. Other versions of a program give other traces.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
out=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
cd "$work"
cat "$root"/driver/*/*.c >text

# record NAME PROCESS COMMAND...
record() {
    name=$1 process=$2
    shift 2
    if ! command -v "$1" >/dev/null; then
        echo "skipped $name: $1 is not installed"
        return
    fi
    env -i PATH="$PATH" HOME="$work" LC_ALL=C \
        "$root/mdriver" record -o raw.rep --ops 40000 --process "$process" -- "$@" >/dev/null </dev/null
    # Many students' files cannot take a request for 0 bytes, so those become requests for 1.
    sed 's/^\([ar] [0-9]*\) 0$/\1 1/' raw.rep >"$out/$name.rep"
}

# A repository in which one file changes many times.
make_history() {
    command -v git >/dev/null || return 0
    git init -q history
    cp "$root"/driver/base/* "$root"/driver/run/* "$root"/driver/trace/* "$root"/runner/*.c history
    for step in 1 2 3 4 5 6 7 8; do
        for file in history/*.c; do
            sed "${step}0d" "$file" >edited && mv edited "$file"
        done
        git -C history add .
        git -C history -c user.name=mdriver -c user.email=mdriver@example.org commit -qm "$step"
    done
}

# shellcheck disable=SC2016 # the quoted texts are programs in other languages
bundled() {
    record cc cc1 gcc -O2 -I"$root" -S "$root/mm-explicit.c" -o /dev/null
    record sqlite sqlite3 sqlite3 :memory: "
        CREATE TABLE t(id INTEGER PRIMARY KEY, kind INT, name TEXT);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
        INSERT INTO t SELECT i, i * 7919 % 101, printf('%.*c', i * 31 % 200, 'x') || i FROM n;
        CREATE INDEX by_name ON t(name);
        SELECT kind, group_concat(name) FROM t GROUP BY kind;
        UPDATE t SET name = upper(name) WHERE id % 3 = 0;
        SELECT count(*) FROM t a JOIN t b ON a.id = b.kind WHERE b.name LIKE '%x1%';"
    record perl perl perl -e '
        while (<>) { $where{$_} .= " $." for /\w+/g; push @lines, $_; shift @lines if @lines > 500 }
        print "$_$where{$_}\n" for sort keys %where' text
    make_history
    record git git git -C history log -p --stat
    record bash bash bash -c '
        declare -A count; set -f
        while read -r line; do for word in $line; do count[$word]+=x; done; done <text'
    record clang-format clang-format clang-format --style=LLVM "$root/mm-pool.c"
}

# shellcheck disable=SC2016
tuning() {
    record make make make -C "$root" -Bn mdriver
    record cmake cmake cmake --help-full
    record gnuplot gnuplot gnuplot -e 'set term svg; do for [i=1:30] { plot sin(i*x), x**i }'
    record jq jq jq -Rs 'split("\n") | map(split(" ")) | flatten | group_by(.) | map(length)' text
    record objdump objdump objdump -dl "$root/build/driver/driver/commands/options.o"
    record gdb gdb gdb -batch -ex 'info functions trace' "$root/mdriver"
}

# shellcheck disable=SC2016
held_out() {
    if gcc -O2 -g -I"$root" -S "$root/mm-binned.c" -o binned.s; then
        record as as as binned.s -o binned.o
    else
        echo "skipped as: gcc did not make its input"
    fi
    record awk awk awk '{ for (i = 1; i <= NF; i++) at[$i] = at[$i] " " NR } END { for (word in at) print word, at[word] }' text
    record find find find /usr/include -name '*.h' -size +1
    record openssl openssl openssl list -cipher-algorithms
    record vim vim vim -u NONE -es -c 'g/size/s/[a-z]\+/<&>/g' -c 'sort u' -c 'q!' text
    { echo '<text>' && sed 's/[<&]/ /g; s/.*/<line>&<\/line>/' text && echo '</text>'; } >text.xml
    record xmllint xmllint xmllint --format text.xml
}

case $1 in
bundled) bundled ;;
tuning) tuning ;;
held-out) held_out ;;
*) echo "usage: $0 bundled|tuning|held-out FOLDER" >&2 && exit 2 ;;
esac
