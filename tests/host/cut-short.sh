#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording that is cut short gets a message from each command, and no crash
# or hang.  CUTS is the number of places to cut each file at.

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

for file in "$REPO"/tests/abi/*.data.xz; do
	xz -dc "$file" >whole.data
	size=$(stat -c %s whole.data)
	declare -A faults=()
	RANDOM=1
	# The header, and then one place in each stretch of the file.
	for ((i = -2; i < ${CUTS:-12}; i++)); do
		length=$((i < 0 ? -50 * i : (size * i + RANDOM % size) / ${CUTS:-12}))
		head -c $length whole.data >cut.data
		for command in "${commands[@]}"; do
			read -ra words <<<"$command"
			text=$(timeout -s KILL 20 "$perf" "${words[@]}" 2>&1 >/dev/null)
			status=$?
			((status < 129 || status > 159)) && [[ $text == *truncated* ]] ||
				faults[$command]+="$length bytes: status $status: ${text:0:200}"$'\n'
		done
	done
	for command in "${commands[@]}"; do
		check "${file##*/}: ${command%% -[fi] *}" '' "${faults[$command]:-}"
	done
done
finish
