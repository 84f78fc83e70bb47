#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Reading and parsing a large recording in file order: libperf against stock
# perf report --stats, on the host.  PERF=path compares with another perf.

set -euo pipefail
# shellcheck source=tests/libperf/build.sh
. "$REPO/tests/libperf/build.sh"

perf=${PERF:-$BUILD/stock/bin/perf}
[ -n "${PERF:-}" ] || make -s -C "$REPO" stock-perf
build dump tests/libperf/dump.c
data=$programs/perf.data
"$REPO/bench/libperf-recording.py" "$data"

# usage: milliseconds COMMAND...; the least CPU time of five runs
milliseconds()
{
	local TIMEFORMAT='%3U %3S'

	for _ in {1..5}; do
		{ time "$@" >/dev/null 2>&1; } 2>&1
	done | awk '{ print int(($1 + $2) * 1000) }' | sort -n | sed -n 1p
}

samples=$("$programs/dump" count "$data")
"$perf" report --stats -i "$data" | grep -E "SAMPLE events: +$samples\b" >/dev/null ||
	{ echo "error: perf does not count $samples samples" >&2; exit 1; }

ours=$(milliseconds "$programs/dump" count "$data")
theirs=$(milliseconds "$perf" report --stats -i "$data")
echo "$samples samples, $(($(stat -c %s "$data") >> 20)) MiB"
echo "perf report --stats  $theirs ms"
echo "libperf              $ours ms"
awk "BEGIN { printf \"speed-up             %.1f (target: at least 2)\n\", $theirs / $ours }"
