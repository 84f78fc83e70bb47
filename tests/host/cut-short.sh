#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording that is cut short gets a message and a failure from each command,
# and no crash or hang.  CUTS is the number of places to cut each file at.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

perf=$OUT/bin/perf
commands=(
	'script -F +span -i cut.data'
	'report --spans -i cut.data'
	'report --counters -i cut.data'
	'report --stdio --sort span,sym -i cut.data'
	'inject --portable -i cut.data -o out.data'
	'data convert -f -i cut.data --to-trace-event out.json'
	'data merge -f -o out.data cut.data whole.data'
)

# usage: cut_up NAME WHOLE CUT [STEP]; CUT is cut.data, or a file in that directory
# No length is a multiple of STEP.
cut_up()
{
	local -A faults=()
	local size length i command words text status

	size=$(stat -c %s "$2")
	RANDOM=1
	# The magic, the rest of the header, and then one place in each stretch of the file.
	for ((i = -3; i < ${CUTS:-8}; i++)); do
		length=$((i < 0 ? 48 * (i + 3) + 3 : (size * i + RANDOM % size) / ${CUTS:-8}))
		((length % ${4:-$size})) || length=$((length + 3))
		head -c $length "$2" >"$3"
		for command in "${commands[@]}"; do
			read -ra words <<<"$command"
			text=$(timeout -s KILL 20 "$perf" "${words[@]}" 2>&1 >/dev/null)
			status=$?
			((status && (status < 129 || status > 159))) && [[ $text == *truncated* ]] ||
				faults[$command]+="$length bytes: status $status: ${text:0:200}"$'\n'
		done
	done
	for command in "${commands[@]}"; do
		check "$1: ${command%% -[fi] *}" '' "${faults[$command]:-}"
	done
}

for file in "$REPO"/tests/abi/*.data.xz; do
	xz -dc "$file" >whole.data
	cut_up "${file##*/}" whole.data cut.data
done

share=$(mktemp -d "$REPO/build/share/cut.XXXXXX")
trap 'rm -rf "$scratch" "$share"' EXIT
"$REPO/scripts/guest.py" "set -e; cd $share
	record='taskset -c 0 perf record -q -N -e cpu-clock -e marker'
	\$record -o - stat -e page-faults -I 10 -- perf test -w spans >pipe.data
	\$record -o threads.data --threads perf test -w spans"
check 'the recordings are made' 0 $?

# Only recordings of one kernel can be merged.
cp "$share/pipe.data" whole.data

# These have no sizes, so a cut between two records leaves a whole recording.
cut_up pipe "$share/pipe.data" cut.data 4
rm cut.data
cp -r "$share/threads.data" cut.data
cut_up 'directory, a thread' "$share/threads.data/data.0" cut.data/data.0 4
rm cut.data/data.0
check_fails 'directory, a missing thread' 'lacks some of its data.N' "$perf" report -i cut.data --stats
cp "$share/threads.data/data.0" cut.data
cut_up 'directory, the header' "$share/threads.data/data" cut.data/data
finish
