#!/bin/sh
# zip.sh FILE...: writes a zip archive of files in the current folder to stdout, uncompressed and
# all executable. Gradescope wants a zip, and this spares staff from installing one.
# The format is in sections 4.3.7, 4.3.12 and 4.3.16 of PKWARE's APPNOTE.TXT.
set -eu

# bytes COUNT VALUE: little-endian.
bytes() {
    count=$1 value=$2
    while [ "$count" -gt 0 ]; do
        printf '%b' "\\0$(printf %o $((value % 256)))"
        value=$((value / 256)) count=$((count - 1))
    done
}

size_of() {
    echo $(($(wc -c <"$1")))
}

# What the two kinds of header share. gzip ends with the same checksum and size that zip needs.
description() {
    bytes 2 10 && bytes 6 0 && bytes 2 33 # version 1.0; no flags, method or time; 1980-01-01
    gzip -c <"$1" | tail -c 8
    bytes 4 "$(size_of "$1")" && bytes 2 ${#1} && bytes 2 0
}

for file; do
    printf 'PK\003\004' && description "$file" && printf %s "$file" && cat "$file"
done
offset=0 directory_size=0
for file; do
    printf 'PK\001\002\012\003' && description "$file" # made on Unix
    bytes 8 0 && bytes 2 $((0100755)) && bytes 4 $offset && printf %s "$file"
    offset=$((offset + 30 + ${#file} + $(size_of "$file")))
    directory_size=$((directory_size + 46 + ${#file}))
done
printf 'PK\005\006' && bytes 4 0 && bytes 2 $# && bytes 2 $#
bytes 4 $directory_size && bytes 4 $offset && bytes 2 0
