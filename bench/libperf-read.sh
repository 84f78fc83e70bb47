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

# usage: milliseconds COMMAND...; the CPU time of one run
milliseconds()
{
	local TIMEFORMAT='%3U %3S'

	{ time "$@" >/dev/null 2>&1; } 2>&1 | awk '{ print int(($1 + $2) * 1000) }'
}

samples=$("$programs/dump" count "$data")
"$perf" report --stats -i "$data" | grep -E "SAMPLE events: +$samples\b" >/dev/null ||
	{ echo "error: perf does not count $samples samples" >&2; exit 1; }

# In turns, so that both see the same machine.
for _ in {1..15}; do
	milliseconds "$programs/dump" count "$data" >>"$programs/ours"
	milliseconds "$perf" report --stats -i "$data" >>"$programs/theirs"
done
ours=$(sort -n "$programs/ours" | sed -n 1p) theirs=$(sort -n "$programs/theirs" | sed -n 1p)
echo "$samples samples, $(($(stat -c %s "$data") >> 20)) MiB"
echo "perf report --stats  $theirs ms"
echo "libperf              $ours ms"
awk "BEGIN { printf \"speed-up             %.1f (target: at least 2)\n\", $theirs / $ours }"
