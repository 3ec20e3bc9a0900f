#!/bin/sh
# course-suites.sh TRACES FOLDER: links the two suites that allocators are compared on, the classic 11
# and the cmu2016 16, from a copy of the courses' traces into FOLDER/classic and FOLDER/cmu2016.
set -eu
traces=$(cd "$1" && pwd)
mkdir -p "$2/classic" "$2/cmu2016"
for file in "$traces"/classic/*-bal.rep; do
    case $file in
    */short?-bal.rep) ;;
    *) ln -sf "$file" "$2/classic" ;;
    esac
done
for file in "$traces"/cmu2016/*.rep; do
    if [ "$(head -n 1 "$file" | tr -d ' \r')" = 1 ]; then
        ln -sf "$file" "$2/cmu2016"
    fi
done
