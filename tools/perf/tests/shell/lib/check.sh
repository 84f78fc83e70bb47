# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For tests that record into a scratch folder and compare what perf prints.

err=0
dir=$(mktemp -d /tmp/__perf_test.XXXXX)
data=$dir/perf.data
trap 'rm -rf "$dir"' EXIT
trap 'exit 1' TERM INT

# check WHAT EXPECTED ACTUAL
check() {
	if [ "$2" = "$3" ]; then
		echo "$1 [Success]"
	else
		printf '%s [Failed]\nexpected: %s\nactual:   %s\n' "$1" "$2" "$3"
		err=1
	fi
}

# check_match WHAT REGEX TEXT
check_match() {
	if grep -qE -e "$2" <<< "$3"; then
		check "$1" '' ''
	else
		check "$1" "a line that matches $2" "$3"
	fi
}

# check_fails WHAT REGEX COMMAND...: it ends with an error, not a signal, and says why
check_fails() {
	local text status

	text=$("${@:3}" 2>&1)
	status=$?
	if ((status == 0 || (status > 129 && status < 160))); then
		check "$1" "an error status" "status $status: $text"
	else
		check_match "$1" "$2" "$text"
	fi
}

# Build ids and BPF events take most of the time of a short recording.
quick=(-q -B -N --no-bpf-event)

record() {
	[ "$data" = - ] || rm -rf "$data"
	perf record "${quick[@]}" -o "$data" "$@"
}

script() {
	perf script -i "$data" "$@"
}

report() {
	perf report -i "$data" --stdio "$@"
}

# Skip the whole test unless perf can record with these arguments.
require_recording() {
	if ! perf record -B -N --no-bpf-event -o "$data" "$@" -- true; then
		echo "[Skipped: cannot record $*]"
		exit 2
	fi
}
