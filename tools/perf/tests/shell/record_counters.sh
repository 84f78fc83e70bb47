#!/bin/bash
# perf record counter read tests
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/lib/check.sh
. "$(dirname "$0")/lib/check.sh"

# Markers make a counter whose true total is known.
workload=(perf test -w markers 20000)

# sum EVENT: of the periods in the output of perf script -F period,event
sum() {
	awk -v event="$1" '$2 ~ "^" event "(:u)?:$" { sum += $1 } END { printf "%.0f\n", sum }'
}

total() {
	script -F period,event | sum "$1"
}

# reported EVENT: its total in the Counters section
reported() {
	report | sed -n '/^# Counters/,$p' | awk -v event="$1" '$1 == event { print $2 }'
}

test_beside_samples() {
	record -e cpu-clock stat -e marker,page-faults -I 2 -- "${workload[@]}"
	check "Increases add up" 20000 "$(total marker)"
	check "Total in the report" 20000 "$(reported marker)"
	check "Report and script agree" "$(total page-faults)" "$(reported page-faults)"
	check_match "Several reads" '^([3-9]|[0-9]{2,})$' "$(script | grep -c ' [1-9][0-9]* *marker')"
	check_match "Laid out like a sample" '^ +perf +[0-9]+ +[0-9.]+: +[0-9]+ +marker: *$' "$(script)"
	check "Counts are no samples" "cpu-clock" \
		"$(report | sed -n "s/^# Samples: .* of event '\(.*\)'/\1/p")"
	check "Nor in the statistics" "$(script -F event | grep -c cpu-clock)" \
		"$(report --stats | awk '$1 == "SAMPLE" { print $3; exit }')"

	perf inject -b -i "$data" -o "$data.new" && mv "$data.new" "$data"
	check "Through perf inject" 20000 "$(total marker)"
}

test_interval() {
	record -e cpu-clock stat -e marker -- true
	check_match "100 ms by default" 'read_interval: 100000000' "$(perf evlist -vi "$data")"
	check_fails "Interval too short" 'whole number of milliseconds' \
		perf record -o "$data" stat -e marker -I 0 -- true
	check_fails "Nothing to count" 'needs -e' perf record -o "$data" stat -I 10 -- true
	check_fails "Not countable" "Cannot count 'duration_time'" \
		perf record -o "$data" stat -e duration_time -- true
}

test_group_and_family() {
	record -e cpu-clock stat -e '{page-faults,marker}' -I 1 -- \
		sh -c 'perf test -w markers family; perf test -w markers 500'
	check "Group, with threads and children that exit" 503 "$(total marker)"
}

test_pipe() {
	check "Pipe mode" 20000 \
		"$(perf record "${quick[@]}" -o - -e cpu-clock stat -e marker -I 5 -- "${workload[@]}" |
		   perf script -i - -F period,event | sum marker)"
}

test_system_wide() {
	if ! record -a -e cpu-clock stat -e marker -I 5 -- "${workload[@]}"; then
		echo "System wide [Skipped: no permission]"
		return
	fi
	check "System wide" 20000 "$(total marker)"
}

test_program_called_stat() {
	check "stat FILE" /etc/passwd "$(record -e cpu-clock stat -c %n /etc/passwd)"
	check_match "stat -t FILE" '^/etc/passwd [0-9]' "$(record -e cpu-clock stat -t /etc/passwd)"
	check_match "-- stat -e" 'invalid option' "$(LC_ALL=C record -e cpu-clock -- stat -e 2>&1)"
}

require_recording -e cpu-clock stat -e marker
test_beside_samples
test_interval
test_group_and_family
test_pipe
test_system_wide
test_program_called_stat
exit $err
