#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whatever uses nothing new is the same as with the unpatched perf.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

ours=$OUT/bin/perf
stock=$REPO/build/stock/bin/perf
share=$(mktemp -d "$REPO/build/share/stock-perf.XXXXXX")
trap 'rm -rf "$scratch" "$share"' EXIT

"$REPO/scripts/guest.py" "cd $share; record='record -q -B -N --no-bpf-event'
	perf \$record -o marker.data -e cpu-clock -e marker perf test -w markers 7
	perf \$record -o ours.data -ag -e cpu-clock -e page-faults ls
	$stock \$record -o stock.data -ag -e cpu-clock -e page-faults ls" >/dev/null

check 'stock perf reads a file with markers' 7 \
	"$("$stock" script -i "$share/marker.data" | grep -c ' marker: ')"
check 'we record the same events' \
	"$("$stock" evlist -vi "$share/stock.data")" "$("$stock" evlist -vi "$share/ours.data")"

record_types()
{
	"$stock" report --stats -i "$1" | awk '/stats:/ { n++ } n == 1 && $2 == "events:" { print $1 }'
}

check 'and no other kind of record' '' \
	"$(record_types "$share/ours.data" | grep -vxFf <(record_types "$share/stock.data") |
	   grep -v 'THROTTLE\|LOST')"

recordings=("$REPO"/../shared/data/recordings/perf.data.*)
[ -e "${recordings[0]}" ] || { skip 'outside recordings' 'no ../shared/data'; recordings=(); }

for file in "$share/stock.data" "${recordings[@]}"; do
	for command in 'script -F-trace' 'report --stdio -q -s comm,dso' 'report --stats'; do
		# shellcheck disable=SC2086
		check "$command: ${file##*/}" "$("$stock" $command -fi "$file" 2>/dev/null)" \
			"$("$ours" $command -fi "$file" 2>/dev/null)"
	done
done
finish
