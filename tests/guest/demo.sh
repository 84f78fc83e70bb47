#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make demo" shows markers, counters and a profile.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

"$REPO/scripts/demo" | cat >output
check 'the demo succeeds' 0 "${PIPESTATUS[0]}"
output=$(<output)
check_match 'markers' 'marker: request 128 finds the index stale' "$output"
check_match 'counter reads' '[0-9]+ +(msr/tsc/|cycles):' "$output"
check_match 'the profile' '% +handle/compute +\[\.\] sort_items' "$output"
check_match 'the spans' '^ +parse +400 ' "$output"
slow=$(sed -n '/slower-than/,$p' <<<"$output")
check_match 'the slow path is the top function of the slow requests' rebuild_index \
	"$(grep -m 1 -E '% .*\] [a-z_]+$' <<<"$slow")"
check_match 'others wait for it' '% +handle/compute +\[\.\] \[blocked\]' "$slow"
# Which are the slowest depends on what else the machine does.
check 'single requests' 6 "$(grep -cE ' handle .* request=[0-9]+$' output)"
check_match 'totals and rates' '^ +page-faults +[0-9]+ +[0-9.]+ .?/s' "$output"
finish
