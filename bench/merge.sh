#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data merge against stock perf inject, which only copies, on the host.
# The two inputs cover the same time and have the same ids, so every record is
# interleaved and half of them get new ids.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

inject_both()
{
	rm -f ./*.out
	"$BUILD/stock/bin/perf" inject -i a.data -o a.out
	"$BUILD/stock/bin/perf" inject -i b.data -o b.out
}

merge=("$OUT/bin/perf" data merge -q -f -o merged.out a.data b.data)

samples()
{
	"$OUT/bin/perf" report --stats -i "$1" | awk '$1 == "SAMPLE" && !seen++ { print $3 }'
}

for megabytes in 100 1000; do
	"$REPO/bench/libperf-recording.py" a.data $((megabytes / 2))
	cp a.data b.data

	theirs=$(RUNS=3 best_seconds inject_both)
	rm ./*.out
	ours=$(RUNS=3 best_seconds "${merge[@]}")
	count=$(samples merged.out)
	[ "$count" = $((2 * $(samples a.data))) ] ||
		{ echo "error: the output has $count samples" >&2; exit 1; }

	echo "$megabytes MB, $count samples: merge $ours s and $(peak_mib "${merge[@]}") MiB," \
		"perf inject $theirs s"
	verdict "Time of merging $megabytes MB, over that of perf inject" "$ours / $theirs" '<=' 2
done
