#!/bin/sh
# Makes traces/ again: the synthetic traces exactly, and the recorded ones from what is installed.
set -eu
cd "$(dirname "$0")/.."
for pattern in $(./mdriver generate --help | sed -n '/^Patterns:/,/^$/s/^  \([^ ]*\) .*/\1/p'); do
    if grep -q "^$pattern.rep " traces/INDEX; then
        ./mdriver generate "$pattern" -o "traces/$pattern.rep"
    fi
done
awk '/recorded:/ { print "traces/" $1 }' traces/INDEX | xargs rm -f
sh scripts/record-programs.sh bundled traces
