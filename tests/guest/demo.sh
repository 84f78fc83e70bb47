#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make demo" shows markers, counters and a profile.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

output=$("$REPO/scripts/demo")
check 'the demo succeeds' 0 $?
check_match 'markers' 'marker: starting 2 workers' "$output"
check_match 'counter reads' '[0-9]+ +msr/tsc/:' "$output"
check_match 'the profile' '%.*sort_batch' "$output"
check_match 'totals and rates' '^ +page-faults +[0-9]+ +[0-9.]+ .?/s' "$output"
finish
