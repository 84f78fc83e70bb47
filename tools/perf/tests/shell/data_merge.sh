#!/bin/bash
# perf data merge tests
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/lib/check.sh
. "$(dirname "$0")/lib/check.sh"
# shellcheck source=tools/perf/tests/shell/lib/requests.sh
. "$(dirname "$0")/lib/requests.sh"

cd "$dir" || exit 1
markers=(perf test -w markers)

# take FILE ARGUMENT...: records into FILE
take() {
	data=$1 record "${@:2}"
}

# merge INPUT...: into $data
merge() {
	perf data merge -q -f -o "$data" "$@"
}

# samples FILE...: all that perf script prints of them, in no particular order
samples() {
	local file

	for file; do
		perf script --ns -i "$file"
	done | awk '{ sub(/ \[overlap [0-9]+\]/, ""); $1 = $1 } NF' | sort
}

# check_sum WHAT INPUT...: the output has the samples of the inputs, and no others.
check_sum() {
	local expected

	expected=$(samples "${@:2}" 2>/dev/null)
	check "$1" '' \
		"$(exec 2>&1; merge "${@:2}" 2>&1 | grep -v 'overlaps an earlier input'
		   diff <(echo "${expected:-none}") <(samples "$data") | head)"
}

# event_times EVENT: in nanoseconds
event_times() {
	script --ns -F time,event | awk -v event="$1:" '$2 == event { print $1 }' | tr -d .: |
		sed 's/^0*//'
}

total() {
	script -F period,event | awk -v event="$1:" '$2 == event { sum += $1 } END { print sum }'
}

test_recordings() {
	take faults -g -e page-faults -c 20 -- ls >/dev/null
	take group -e '{marker,page-faults}:S' -- "${markers[@]}" 5
	take tagged -z --compact -e 'page-faults/period=9,sample=ip+tid/' -e marker -- \
		"${markers[@]}" 30
	take threads --threads -e marker -- "${markers[@]}" 10
	perf record "${quick[@]}" -z -o - -e marker -- "${markers[@]}" 3 >pipe
	md5sum faults group tagged threads/* pipe >sums

	check_sum "Sample types, tags, compression, a directory and a pipe" \
		tagged faults group threads pipe
	check_match "Groups" '^\{marker,page-faults\}$' "$(perf evlist -gi "$data")"
	check "In time order" '' "$(event_times marker | sort -cn 2>&1)"
	check_match "The summary counts the samples" \
		"\\($(report --stats | awk '/SAMPLE events/ { print $3; exit }') samples\\)" \
		"$(perf data merge -f -o counted tagged faults group threads pipe 2>&1)"
	check "The inputs are as they were" '' "$(md5sum --quiet -c sums 2>&1)"

	mv "$data" merged
	check_sum "Merging again, with ids that are taken" merged group tagged

	take stack -e marker --call-graph dwarf,65528 -- "${markers[@]}" 2
	check "Samples of the largest size" 4 "$(merge stack ./stack; script -G | grep -c message)"
}

event_names() {
	perf evlist -i "$data" | sed 's/:u//' | paste -sd '|'
}

test_doubles() {
	local faults=(-e page-faults -c 9 --) order

	take early "${faults[@]}" true
	take outer "${faults[@]}" perf record -q "${quick[@]}" -o inner "${faults[@]}" true
	merge early outer
	check "One after the other, two make one event" 1 "$(perf evlist -i "$data" | wc -l)"
	for order in 'early outer inner' 'inner early outer'; do
		# shellcheck disable=SC2086
		merge $order
		check "Not two that have a thread at once ($order)" \
			'page-faults|page-faults [overlap 1]' "$(event_names)"
	done
	perf inject -i inner -o - > piped
	merge outer inner piped
	check "Nor three" 'page-faults|page-faults [overlap 1]|page-faults [overlap 2]' \
		"$(event_names)"

	take left "${faults[@]}" sleep 2 &
	take right "${faults[@]}" sleep 2
	wait
	merge left right
	check "But two programs at once do" 1 "$(perf evlist -i "$data" | wc -l)"
}

# folded FILE OPTION...: the sum of its exported profile
folded() {
	perf data convert -f -i "$1" --to-folded stacks "${@:2}" 2> /dev/null
	awk '{ sum += $NF } END { printf "%.0f", sum }' stacks
}

test_overlap() {
	local total

	take outer -e cpu-clock:u -F 700 -- perf record "${quick[@]}" -o inner \
		-e cpu-clock:u -F 1000 -e marker -- "${scene[@]}" sleep
	check_match "An overlap is pointed out" "^outer overlaps .* 'cpu-clock:u .overlap 1.'" \
		"$(merge inner outer 2>&1)"
	total=$(report --spans -t , | awk -F, '$1 == "request/compute" { print $3 / 1e6 }')
	check_wall "--wall has a thread's time once, if two have sampled it at different rates" \
		"all > 0.99 * $total && all < 1.2 * $total" --span compute
	check "So has an export" "$(folded inner)" "$(folded "$data")"
	check "Which can take the other" "$(folded outer)" \
		"$(folded "$data" --event 'cpu-clock:u [overlap 1]')"
}

test_tracepoints() {
	local event

	if ! has_tracepoint sched:sched_process_exec; then
		skip Tracepoints "no access to them"
		return
	fi
	take exec -a --compact -e sched:sched_process_exec -- true
	perf record "${quick[@]}" -o - -e 'sched:sched_process_ex*' -- true >piped

	# With build ids, each saves just the symbols that its samples point to.
	for event in kmalloc kfree; do
		perf record -q -N --no-bpf-event -o $event -e kmem:$event -- true
	done
	check_sum "Tracepoints, their symbols, and a pipe" exec piped kmalloc kfree

	LC_ALL=C sed 's/pid_t old_pid/pid_t new_pid/' exec >other
	check_fails "Another format" 'different formats of .* sched:sched_process_exec' \
		merge exec other
}

test_spans_and_counters() {
	local spans

	take spans -e marker stat -e page-faults -I 5 -- perf test -w spans overlap 4096
	spans=$(data=spans report --spans -t , 2>/dev/null | cut -d, -f1-7)
	check_sum "Buffered markers and counter reads" spans ./spans
	merge faults spans
	check "Spans" "${spans:-none}" "$(report --spans -t , 2>/dev/null | cut -d, -f1-7)"
	check_same "The series of counts" "$(data=spans report --counters -t ,)" \
		"$(report --counters -t ,)"
}

# faults FILE...: the sum of their totals
faults() {
	local file

	for file; do
		data=$file report 2>/dev/null
	done | awk '$1 == "page-faults" { sum += $2 }
		    END { print sum ? sum : "none in " NR " lines" }'
}

# left_out FILE...: the number of spans that they have no counts for
left_out() {
	local file

	for file; do
		data=$file report --spans 2>&1
	done | awk '/means leave out/ { sum += $7 } END { print sum + 0 }'
}

test_switched_output() {
	local parts counts

	# The workload goes on once perf has finished a file.
	# shellcheck disable=SC2016
	take part --switch-output -e marker stat -e '{page-faults,minor-faults}' -I 5 -- sh -c '
		for n in 1 2 3; do
			perf test -w spans faults
			[ $n = 3 ] && break
			kill -USR2 $PPID
			until [ "$(ls part.* 2>/dev/null | wc -l)" = $n ]; do sleep 0.1; done
		done' 2>/dev/null
	parts=(part.*)
	check "--switch-output makes three files" 3 ${#parts[@]}

	merge "${parts[2]}" "${parts[0]}" "${parts[1]}"
	check "They have each counter once" 1 "$(perf evlist -i "$data" | grep -c '^page-faults')"
	check "With its exact total" "$(faults "${parts[@]}")" "$(faults "$data")"
	check "And one column in the table of spans" 1 \
		"$(report --spans -t , 2>warnings | head -n 1 | grep -o page-faults | wc -l)"
	check "Which leaves out no more spans than the files do" "$(left_out "${parts[@]}")" \
		"$(left_out "$data")"
	counts=$(report --counters -t ,)

	merge "${parts[0]}" "${parts[1]}"
	mv "$data" two
	merge two "${parts[2]}"
	check "Merging them in two steps" "${counts:-none}" "$(report --counters -t ,)"

	merge "${parts[0]}" "${parts[2]}"
	check "Without the second file" "1 $(faults "${parts[0]}" "${parts[2]}")" \
		"$(perf evlist -i "$data" | grep -c '^page-faults') $(faults "$data")"
	merge "${parts[@]}" "${parts[1]}"
	check "With the second file twice" "2 $(faults "${parts[@]}" "${parts[1]}")" \
		"$(perf evlist -i "$data" | grep -c '^page-faults') $(faults "$data")"
}

# One run of a workload, as two recordings with different clocks and perf stat see it.
test_clocks() {
	local first last gap

	take outer -k monotonic_raw -e marker/name=outer/ -- \
		perf record "${quick[@]}" -o inner -e marker/name=inner/ -- \
		perf stat record -o stat -I 20 -e marker/name=tally/,task-clock -- \
		sh -c "sleep 0.3; ${markers[*]} 500; sleep 0.3" 2>stat.txt

	merge stat outer inner
	# The median, since the machine can stall between the two stamps of one marker.
	gap=$(paste -d - <(event_times outer) <(event_times inner) |
	      while read -r pair; do echo $((pair)); done | sort -n | sed -n 250p)
	check "Two clocks agree within 2 ms" 0 $((${gap:-2000000} / 2000000))
	check "The values of perf stat add up" 500 "$(total tally)"
	check "One read for each interval" "$(grep -c tally stat.txt)" \
		"$(event_times tally | wc -l)"
	check_match "Their unit" '^ *task-clock +[0-9.]+ +msec' "$(report)"

	read -r first last <<<"$(event_times inner | sed -n '1p;$p' | xargs)"
	check "Counts rise when the markers come" '' \
		"$(script --ns -F time,period,event | tr -d .: |
		   awk -v first="$first" -v last="$last" \
			'$3 == "tally" && $2 && ($1 < first - 5e7 || $1 > last + 2e8)')"

	if ! has_tracepoint sched:sched_process_exec; then
		skip "CPU-wide counts" "no access to tracepoints"
		return
	fi
	perf stat -x , record -o once -a -e page-faults,sched:sched_process_exec -- true 2>stat.txt
	merge once
	check_same "CPU-wide, without -I" "$(cut -d, -f1 stat.txt)" \
		"$(total page-faults; total sched:sched_process_exec)"
}

test_full_disk() {
	local size

	mkdir disk
	if ! mount -t tmpfs -o size=4k tmpfs disk; then
		skip "A full disk" "cannot mount"
		return
	fi
	for ((size = 4; size < 1000; size += 4)); do
		mount -o remount,size=${size}k disk
		perf data merge -q -o disk/out tagged group 2>error && break
		check_match "A disk of $size KiB" 'No space left' "$(cat error)"
		check "Nothing is left on it" '' "$(ls disk)"
	done
	check_same "A disk that is just large enough" "$(samples tagged group)" \
		"$(samples disk/out)"
	umount disk
}

require_recording -e marker
test_recordings
test_doubles
test_overlap
test_tracepoints
test_spans_and_counters
test_switched_output
test_clocks
test_full_disk
exit $err
