# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the benchmarks: a folder that the guest shares, timing, and verdicts.

set -euo pipefail
mkdir -p "$BUILD/share"
work=$(mktemp -d "$BUILD/share/bench.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

# usage: compile NAME FLAG...; builds bench/NAME.c
compile()
{
	gcc -O2 -g -Wall -pthread -I"$OUT/include" -I"$REPO/bench" -o "$1" "$REPO/bench/$1.c" "${@:2}"
}

# usage: guest OPTION... COMMAND; runs it in the shared folder
guest()
{
	"$REPO/scripts/guest.py" --timeout 1500 "${@:1:$#-1}" -- "set -e; cd $work; ${*: -1}"
}

# usage: verdict WHAT VALUE RELATION TARGET; VALUE and TARGET may be awk expressions
verdict()
{
	awk "BEGIN { value = $2; target = $4
		printf \"%-58s %10.6g  %s %.6g  %s\n\", \"$1\", value, \"$3\", target,
		       (value $3 target) ? \"met\" : \"MISSED\" }"
}

# usage: best_seconds COMMAND...; the least of RUNS wall times
best_seconds()
{
	local run start

	for ((run = 0; run < ${RUNS:-5}; run++)); do
		start=$EPOCHREALTIME
		"$@" >/dev/null 2>&1
		echo "$EPOCHREALTIME $start"
	done | awk '{ t = $1 - $2; if (NR == 1 || t < best) best = t } END { printf "%.3f\n", best }'
}

# usage: peak_mib COMMAND...; anonymous memory, which leaves out the mapped input
peak_mib()
{
	local peak=0 now

	"$@" >/dev/null 2>&1 &
	while now=$(awk '/^RssAnon/ { print $2 }' "/proc/$!/status" 2>/dev/null) && [ -n "$now" ]; do
		((now < peak)) || peak=$now
		sleep 0.02
	done
	wait $!
	echo $((peak / 1024))
}
