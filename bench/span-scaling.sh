#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Time and memory of the span commands at 1 and 10 million markers, on the host.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

perf=$OUT/bin/perf
compile span-recording
for millions in 1 10; do
	./span-recording ${millions}000000 >$millions.data
	"$perf" report --spans -t , -i $millions.data |
		grep "^request,$((millions * 1000000 / 8))," >/dev/null ||
		{ echo 'error: spans are missing' >&2; exit 1; }
done

printf '%-58s %18s %18s\n' '' '1 million' '10 million'
for command in 'report --spans' 'report --stdio --sort span,sym --slower-than p99' \
	'script -F +span' 'data convert -f --to-trace-event /dev/null'; do
	printf '%-58s' "perf $command"
	for millions in 1 10; do
		start=$EPOCHREALTIME
		# shellcheck disable=SC2086
		mib=$(peak_mib "$perf" $command -i $millions.data)
		printf ' %7.2f s %4d MiB' "$(bc <<<"$EPOCHREALTIME - $start")" "$mib"
	done
	echo
done
