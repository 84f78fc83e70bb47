#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The mean size of each event's samples, from stock perf and with --compact.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

events=(cpu-clock page-faults sched:sched_switch raw_syscalls:sys_enter)
record="record -q -B -N --no-bpf-event -a ${events[*]/#/-e }"
guest "$BUILD/stock/bin/perf $record -o stock ls; perf $record --compact -o compact ls" >/dev/null

# usage: mean_size FILE EVENT; a dump has each record, and then its usual line
mean_size()
{
	"$OUT/bin/perf" script -D -F event -fi "$1" 2>/dev/null |
		sed -nE "/PERF_RECORD_SAMPLE/ { s/.*\[(0x[0-9a-f]+)\]: .*/\1/; h }
			 /^ *$2: *\$/ { g; p }" |
		xargs printf '%d\n' | awk '{ sum += $1 } END { print sum / NR }'
}

for event in "${events[@]}"; do
	before=$(mean_size stock "$event") after=$(mean_size compact "$event")
	verdict "$event: $before to $after bytes, % saved" "100 - 100 * $after / $before" '>=' 25
done
