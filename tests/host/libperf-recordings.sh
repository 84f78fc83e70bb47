#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libperf and perf script agree on recordings from other machines and versions.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"
# shellcheck source=tests/libperf/build.sh
. "$REPO/tests/libperf/build.sh"

folder=$REPO/../shared/data/recordings
if [ ! -d "$folder" ]; then
	skip recordings 'there is no ../shared/data/recordings'
	finish
fi

script()
{
	"$perf" script -f -i "$file" --ns --no-itrace --hide-call-graph -F "$1" 2>/dev/null |
		awk '{ $1 = $1 } NF'
}

check 'the program builds' '' "$(build dump tests/libperf/dump.c 2>&1)"
for file in "$folder"/perf.data.*; do
	name=${file##*/perf.data.}
	# Ours shares its parser with libperf, so prefer the distribution's perf.
	# That refuses files whose attrs are larger than its own.
	perf=/usr/bin/perf
	$perf evlist -f -i "$file" &>/dev/null || perf=$OUT/bin/perf

	"$programs/dump" samples "$file" >ours 2>&1
	script pid,tid,time,period,event,ip >theirs

	check "$name: count" "$(grep -c . theirs || echo none)" "$("$programs/dump" count "$file")"

	# Where the recording has no names, perf makes them up from the attrs.
	! grep -q ' ?: ' ours || sed -i -E 's/ [^ ]+: ([0-9a-f]+)$/ ?: \1/' theirs
	check "$name: fields and order" "$(cat theirs)" "$(sed 's/ \[[0-9]*\]$//' ours)"
	grep -qv '\]$' ours || check "$name: CPUs" "$(script cpu)" "$(awk '{ print $NF }' ours)"
done
finish
