#!/bin/sh
# The pure parts of the driver and the runner, in C, against values that were worked out by hand.
. "$ROOT/tests/lib.sh"

driver_unit score
driver_unit reader
driver_unit space
driver_unit code
driver_unit wording
driver_unit makefile
driver_unit extents "$ROOT/runner/extents.c"

capture sh "$ROOT/scripts/check-layers.sh"
expect "every folder includes only what lies below it" 0
mkdir -p platform heap memory heapfile courses runner preload driver/run driver/output
echo '#include "driver/output/output.h"' >driver/run/upward.c
capture sh "$ROOT/scripts/check-layers.sh" .
expect "and the check can fail" 1 'upward.c:1: driver/output does not lie below driver/run'
