#!/bin/sh
# run.sh [NAME...]: runs tests/cases/NAME.sh, or all of them, two at a time, and adds up their lines.
set -u
ROOT=$(cd "$(dirname "$0")/.." && pwd)
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
trap 'exit 1' INT TERM
XDG_CACHE_HOME=$SCRATCH/cache
export ROOT SCRATCH XDG_CACHE_HOME

if [ $# -eq 0 ]; then
    for file in "$ROOT"/tests/cases/*.sh; do
        set -- "$@" "$(basename "$file" .sh)"
    done
fi

# Making a case's folder is how a worker claims it.
work_through() {
    for name; do
        mkdir "$SCRATCH/$name" 2>/dev/null || continue
        log=$SCRATCH/$name.log
        (cd "$SCRATCH/$name" && sh "$ROOT/tests/cases/$name.sh") >"$log" 2>&1 </dev/null ||
            echo "not ok - $name.sh ended with status $?" >>"$log"
        grep -v '^ok - ' "$log"
        echo "$name: $(grep -c '^ok - ' "$log") passed"
    done
}
work_through "$@" &
work_through "$@"
wait

count() {
    cat "$SCRATCH"/*.log | grep -c "^$1 - "
}
[ "$(count skip)" -eq 0 ] || echo "$(count skip) skipped"
echo "$(count ok) passed, $(count 'not ok') failed"
[ "$(count 'not ok')" -eq 0 ]
