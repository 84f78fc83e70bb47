#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report on an ordinary recording, beside stock perf, on the host.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

guest "$BUILD/stock/bin/perf record -q -N -ag -e cpu-clock -e page-faults \
	-e raw_syscalls:sys_enter -m 4096 -o perf.data -- \
	sh -c 'ls -l /usr/include; dd if=/dev/zero of=/dev/null count=10000'" &>/dev/null
report=(report --stdio -fi perf.data)

# usage: instructions PERF; unlike the time, this repeats on a busy machine
instructions()
{
	valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts "$1" "${report[@]}" \
		&>/dev/null
	sed -n 's/^summary: //p' counts
}

# In turns, so that both see the same machine.
for _ in {1..20}; do
	RUNS=1 best_seconds "$BUILD/stock/bin/perf" "${report[@]}" >>stock
	RUNS=1 best_seconds "$OUT/bin/perf" "${report[@]}" >>ours
done
stock=$(sort -g stock | sed -n 1p) ours=$(sort -g ours | sed -n 1p)

echo "$(du -m perf.data | cut -f 1) MiB: stock $stock s, series $ours s"
verdict 'Series / stock, time' "$ours / $stock" '<=' 1.03
verdict 'Series / stock, instructions' \
	"$(instructions "$OUT/bin/perf") / $(instructions "$BUILD/stock/bin/perf")" '<=' 1.03
