#!/bin/sh
# open.sh PAGE SCRIPT [FLAG...]: prints the page as Chromium leaves it after the script. The console goes to stderr.
set -eu
{ cat "$1" && echo '<script>' && cat "$2" && echo '</script>'; } >driven.html
shift 2
# Chromium will not start as root with its sandbox.
[ "$(id -u)" -ne 0 ] || set -- --no-sandbox "$@"
chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$PWD/chromium" --enable-logging=stderr \
    "$@" --dump-dom "file://$PWD/driven.html"
