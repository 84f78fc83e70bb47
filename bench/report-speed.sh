#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report on an ordinary recording, beside stock perf, on the host.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

guest "$BUILD/stock/bin/perf record -q -N -ag -e cpu-clock -e page-faults \
	-e raw_syscalls:sys_enter -m 4096 -o perf.data -- \
	sh -c 'find /usr/include /usr/share/doc; dd if=/dev/zero of=/dev/null count=50000'" \
	&>/dev/null

# In turns, so that both see the same machine.
for _ in {1..15}; do
	RUNS=1 best_seconds "$BUILD/stock/bin/perf" report --stdio -fi perf.data >>stock
	RUNS=1 best_seconds "$OUT/bin/perf" report --stdio -fi perf.data >>ours
done
stock=$(sort -g stock | sed -n 1p) ours=$(sort -g ours | sed -n 1p)

echo "$(du -m perf.data | cut -f 1) MiB: stock $stock s, series $ours s"
verdict 'Series / stock' "$ours / $stock" '<=' 1.03
