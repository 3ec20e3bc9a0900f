#!/bin/sh
# check-layers.sh [ROOT]: fails if a folder includes a header of one that does not lie below it.
set -eu
cd "${1:-$(dirname "$0")/..}"

# From the bottom up. The folders between two bars may not include each other.
LAYERS='platform heap | memory | heapfile courses | runner | runner/watch preload | driver/base |'
LAYERS="$LAYERS driver/compile driver/trace | driver/score | driver/run | driver/blocks driver/output |"
LAYERS="$LAYERS driver/debug driver/show driver/explain driver/host | driver/grade driver/report | driver/commands"

find platform heap memory heapfile courses runner preload driver -name '*.[ch]' -exec grep -n '^#include ".*/' /dev/null {} + |
    awk -F'[ :"]' -v layers="$LAYERS" '
    function folder(path) { sub(/\/[^\/]*$/, "", path); sub(/\/include$/, "", path); return path }
    BEGIN { count = split(layers, word, " "); for (i = 1; i <= count; i++) layer[word[i]] = height += word[i] == "|" }
    { from = folder($1); to = folder($5) }
    from != to && !(from in layer && to in layer && layer[to] < layer[from]) {
        printf "%s:%s: %s does not lie below %s\n", $1, $2, to, from; failed = 1 }
    END { exit failed }'
