#!/bin/sh
# Gradescope runs this once, as root, when it builds the autograder's image.
set -eu
root=${AUTOGRADER_ROOT:-/autograder}
if ! command -v cc >/dev/null || ! command -v make >/dev/null; then
    apt-get update
    apt-get install -y gcc make libc6-dev
fi
if ! echo '#include <errno.h>' | cc -m32 -E - >/dev/null 2>&1; then
    { apt-get update && apt-get install -y gcc-multilib; } || echo "32-bit files will not run"
fi
cd "$root/source"
tar xzf lab.tar.gz
make -s -j2 -C malloclab
