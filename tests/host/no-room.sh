#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Wherever in its output a command runs out of room, it fails and says why.
# A limit on the size of files stands in for the disk, as it is exact to the byte.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

perf=$OUT/bin/perf
trap '' XFSZ

# usage: limits SIZE; places all over a file, and more in the header at its end
limits()
{
	local back

	seq 0 $(($1 / 8)) $(($1 - 1))
	for ((back = 1; back < $1 && back < 20000; back *= 3)); do
		echo $(($1 - back))
	done
}

# usage: squeeze NAME COMMAND; a shell command that writes the file "out"
squeeze()
{
	local faults='' limit text status

	rm -f out
	if ! text=$(bash -c "$2" 2>&1); then
		check "$1" 'success when there is room' "$text"
		return
	fi
	for limit in $(limits "$(stat -c %s out)"); do
		rm -f out
		text=$(prlimit --fsize="$limit" bash -c "$2" 2>&1)
		status=$?
		((status && (status < 129 || status > 159))) && [[ $text == *'File too large'* ]] ||
			faults+="$limit bytes: status $status: ${text:0:200}"$'\n'
	done
	check "$1" '' "$faults"
}

for name in compact counters markers; do
	xz -dc "$REPO/tests/abi/$name.data.xz" >$name.data
	squeeze "$name: inject --portable" "$perf inject --portable -i $name.data -o out"
	squeeze "$name: inject to a pipe" "$perf inject -i $name.data -o - >out"
	"$perf" inject -i $name.data -o - >pipe.data
	squeeze "$name: inject from a pipe" "$perf inject --portable -i - -o out <pipe.data"
done
cp markers.data again.data
squeeze 'data merge' "$perf data merge -o out markers.data again.data"
squeeze 'data convert' "$perf data convert -i markers.data --to-trace-event out"
finish
