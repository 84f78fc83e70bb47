#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a kernel without the series, perf says what is missing and the rest works.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

check_fails '-e marker names the cause' 'lacks the perf marker patches' \
	perf record -o perf.data -e marker true
check 'marker is not listed' 0 "$(perf list sw | grep -cw marker)"
check_match 'a program with markers runs' '^demo: ' "$("$OUT/demo/demo")"
perf record -q -e cpu-clock "$OUT/demo/demo" >/dev/null
check_match 'plain recording works' cpu-clock "$(perf script)"
finish
