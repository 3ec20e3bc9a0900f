#!/bin/sh
# run.sh [PART...]: the figures in docs/performance.md. Each part is a script in this folder.
# COURSE_TRACES is a copy of the courses' traces, with classic/ and cmu2016/ in it.
set -eu
ROOT=$(cd "$(dirname "$0")/.." && pwd)
COURSE_TRACES=${COURSE_TRACES:-$ROOT/../shared/traces}
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
trap 'exit 1' INT TERM
XDG_CACHE_HOME=$WORK/cache MDRIVER=$ROOT/mdriver CC=${CC:-cc}
export ROOT XDG_CACHE_HOME MDRIVER CC

if [ -d "$COURSE_TRACES/classic" ]; then
    sh "$ROOT/bench/course-suites.sh" "$COURSE_TRACES" "$WORK"
else
    echo "The courses' suites are skipped: set COURSE_TRACES to a copy of them."
fi
mkdir "$WORK/extra"
for folder in ${TRACES:-}; do
    ln -s "$(cd "$folder" && pwd)" "$WORK/extra/$(basename "$folder")"
done

[ $# -gt 0 ] || set -- commands scaling class load allocators
cd "$WORK"
for part; do
    echo
    sh "$ROOT/bench/$part.sh"
done
