#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How fast perf script prints tracepoints, against stock perf and trace-cmd.
# The guest records one workload with both tools at once; the host prints it.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

events=(sched:sched_switch sched:sched_waking sched:sched_wakeup sched:sched_stat_runtime
	raw_syscalls:sys_enter raw_syscalls:sys_exit kmem:kmalloc kmem:kfree
	kmem:kmem_cache_alloc kmem:kmem_cache_free timer:hrtimer_start irq:softirq_entry)

guest "trace-cmd start -b 65536 ${events[*]/#/-e } >/dev/null; trace-cmd stop
	perf record -q -a -N --no-bpf-event -m 64M -o /tmp/perf.data ${events[*]/#/-e } -- sh -c '
		trace-cmd restart
		perf bench sched messaging -g 1 -l 40
		perf bench sched pipe -l 6000
		trace-cmd stop' >/dev/null
	trace-cmd extract -o /tmp/trace.dat >/dev/null 2>&1
	cat /proc/kallsyms >/tmp/kallsyms
	install -m 644 /tmp/{perf.data,trace.dat,kallsyms} ."

# Uncompressed, like perf.data.
trace-cmd convert --file-version 6 -i trace.dat -o plain.dat >/dev/null 2>&1

# usage: rate NAME COMMAND...; prints records a second, and a line of the table
rate()
{
	local records seconds

	records=$("${@:2}" 2>/dev/null | wc -l)
	seconds=$(best_seconds "${@:2}")
	awk "BEGIN { printf \"%-20s %9d records %7.3f s %10d records/s\n\", \"$1\", $records,
		     $seconds, $records / $seconds >\"/dev/stderr\"; print $records / $seconds }"
}

# Stock perf has no symbols in the file, and would have less to do without them.
script=(script -f -i perf.data --kallsyms kallsyms)
exec 3>&1
ours=$(rate 'perf script' "$OUT/bin/perf" "${script[@]}" 2>&3)
stock=$(rate 'stock perf script' "$BUILD/stock/bin/perf" "${script[@]}" 2>&3)
trace_cmd=$(rate 'trace-cmd report' trace-cmd report -i plain.dat 2>&3)

verdict "perf script's time for a record, over stock perf's" "$stock / $ours" '<=' 0.5
verdict "perf script's time for a record, over trace-cmd's" "$trace_cmd / $ours" '<=' 0.5
