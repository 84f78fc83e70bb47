#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a counter read costs, and how well it keeps its interval.
#
# A fixed loop is timed with and without reads at 1 ms. The difference has all
# that they cost: the interrupt, the read, and perf's work.

ROUNDS=200000000
record=(perf record -q -B -N --no-bpf-event -o /tmp/perf.data)

# usage: measure NAME PREFIX...
measure()
{
	printf '%s ' "$1"
	"${@:2}" /tmp/counter-spin $ROUNDS
}

in_guest()
{
	local n events hog=(chrt -f 50 /tmp/counter-spin 1500000000)

	cp counter-spin /tmp
	measure nothing env
	for n in 1 8; do
		events=$(yes msr/tsc/ | head -n $n | paste -sd ,)
		measure stat$n perf stat -a -I 1 -o /dev/null -e "{$events}"
		measure group$n ./counter-group $n
		measure ours$n "${record[@]}" -e dummy stat -a -I 1 -e "{$events}" --
	done

	"${record[@]}" -e dummy stat -a -I 10 -e msr/tsc/ -- sleep 10
	perf script -i /tmp/perf.data --ns -F time | tr -d : | sed '$d' >idle
	"${record[@]}" -e dummy stat -a -I 10 -e msr/tsc/ -- "${hog[@]}" >/dev/null
	perf script -i /tmp/perf.data --ns -F time | tr -d : | sed '$d' >hog
	perf stat -a -I 10 -x , -e msr/tsc/ -- "${hog[@]}" 2>&1 >/dev/null | cut -d , -f 1 >stat
}

[ "${1:-}" != guest ] || { set -e; in_guest >costs; exit; }

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

compile counter-spin -static
compile counter-group -static
guest --icount 1 "$REPO/bench/counter-reads.sh guest"

cost()
{
	awk -v name="$1" '$1 == "nothing" { base = $2 }
			  $1 == name { printf "%.0f", ($2 - base) / ($2 / 1e6) }' costs
}

wakeups()
{
	awk -v name="$1" '$1 == name { printf "%d in %d", $3, $2 / 1e6 }' costs
}

# usage: intervals FILE; the shortest and longest in ms, and the drift in microseconds
intervals()
{
	awk 'NR == 1 { first = $1 } NR > 1 { ms = ($1 - last) * 1e3
		if (NR == 2 || ms < min) min = ms; if (ms > max) max = ms } { last = $1 }
	     END { printf "%.4f %.4f %.1f\n", min, max, (last - first) * 1e6 - (NR - 1) * 1e4 }' "$1"
}

row='%-26s %10s %10s   %s\n'
# shellcheck disable=SC2059
{
	printf "$row" 'Instructions per read' '1 counter' '8 counters' 'Wake-ups of perf in reads'
	printf "$row" 'perf stat -I' "$(cost stat1)" "$(cost stat8)" "$(wakeups stat1)"
	printf "$row" 'Hand-built cpu-clock group' "$(cost group1)" "$(cost group8)" "$(wakeups group1)"
	printf "$row" 'perf record stat' "$(cost ours1)" "$(cost ours8)" "$(wakeups ours1)"
}
echo
for n in 1 8; do
	verdict "Reads / perf stat, $n" "$(cost ours$n) / $(cost stat$n)" '<=' 0.1
	verdict "Reads / cpu-clock group, $n" "$(cost ours$n) / $(cost group$n)" '<=' 1
done
for load in idle hog; do
	read -r min max drift < <(intervals $load)
	verdict "Worst 10 ms interval, % off, $load (drift $drift us)" \
		"10 * ($max - 10 > 10 - $min ? $max - 10 : 10 - $min)" '<=' 1
done
echo "Longest interval of perf stat under the hog: $(intervals stat | cut -d ' ' -f 2) ms"
