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

# In pairs, as a shared machine's speed can double for a moment, and so decide a best time.
for _ in {1..21}; do
	RUNS=1 best_seconds "$BUILD/stock/bin/perf" "${report[@]}" >>stock
	RUNS=1 best_seconds "$OUT/bin/perf" "${report[@]}" >>ours
done
read -r _ stock ours < <(paste stock ours | awk '{ print $2 / $1, $0 }' | sort -g | sed -n 11p)

echo "$(du -m perf.data | cut -f 1) MiB, the median pair: stock $stock s, series $ours s"
verdict 'Series / stock, time' "$ours / $stock" '<=' 1.03
verdict 'Series / stock, instructions' \
	"$(instructions "$OUT/bin/perf") / $(instructions "$BUILD/stock/bin/perf")" '<=' 1.03
