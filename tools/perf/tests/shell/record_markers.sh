#!/bin/bash
# perf record marker tests
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/lib/check.sh
. "$(dirname "$0")/lib/check.sh"

# attach OPTION...: start a program that obeys, and a recording of it; "PID" is its pid
attach() {
	rm -rf "$data" "$data".* "$dir"/{ctl,ack,ask,answer}
	mkfifo "$dir"/{ctl,ack,ask,answer}
	exec 3<> "$dir/ctl" 4<> "$dir/ack" 5<> "$dir/ask" 6<> "$dir/answer"

	# On one CPU, since a user's counts may not follow it to another.
	taskset -c "$first_cpu" perf test -w markers obey <&5 >&6 &
	program=$!
	read -r -t 60 -u 6
	perf record "${quick[@]}" -o "$data" --control fd:3,4 "${@/#PID/$program}" &
	recorder=$!
	control ping
}

# control COMMAND...: for perf record
control() {
	local command

	for command; do
		echo "$command" >&3
		read -r -t 60 -u 4
	done
}

# ask WORD...: of the program
ask() {
	local word

	for word; do
		echo "$word" >&5
		read -r -t 60 -u 6
	done
}

detach() {
	kill -INT $recorder
	wait $recorder
	echo exit >&5
	wait $program
}

# cell SPAN COLUMN...: of the table
cell() {
	report --spans -t , 2> /dev/null | awk -F, -v span="$1" -v wanted="${*:2}" '
		NR == 1 { for (i = 1; i <= NF; i++) { sub(/:u$/, "", $i); column[$i] = i } }
		$1 == span {
			n = split(wanted, names, " ")
			for (i = 1; i <= n; i++)
				printf "%s%s", $column[names[i]], i < n ? " " : "\n"
		}'
}

# The pauses and ends of a recording, in their order.
throttles() {
	report -D 2> /dev/null | sed -n 's/^.*\]: PERF_RECORD_\(\(UN\)\?THROTTLE\).*/\1/p' | xargs
}

# The second job's end comes after the first one's begin, and nothing between them.
pause_in_jobs() {
	ask begin end begin
	control "disable$1"
	ask end
	sleep 1
	ask begin
	control "enable$1"
	ask end begin end
}

# check_jobs WHAT: two are whole, and one has no end
check_jobs() {
	check "$1: no end is another job's" '3 1 1' "$(cell job count unfinished incomplete)"
	check "$1: no job takes the time of the pause" 1 "$(($(cell job max_ns) < 1000000000))"
}

test_pauses() {
	local options

	for options in '' '-k mono' --compact --threads -z --aio '-e cpu-clock'; do
		# shellcheck disable=SC2086
		attach $options -e marker -p PID
		pause_in_jobs
		detach
		check_jobs "A pause ($options)"
	done
	check "Its records" 'THROTTLE UNTHROTTLE THROTTLE' "$(throttles)"
	check_match "Its warning" 'Warning: .*pause' "$(report --spans 2>&1)"

	attach -e cpu-clock -e marker/name=mine/ -p PID
	pause_in_jobs ' mine'
	detach
	check_jobs "A pause of that event alone"

	attach -e cpu-clock/name=other/ -e marker -p PID
	pause_in_jobs ' other'
	detach
	check "A pause of another event" '4 0 0' "$(cell job count unfinished incomplete)"

	attach -D -1 -e marker -p PID
	control disable enable
	control enable
	ask begin end
	control disable
	control disable
	detach
	check "A late start and an early end are no pause" 'THROTTLE 1 0 0' \
		"$(throttles) $(cell job count unfinished incomplete)"

	record -D 0-10,20-60000 -e marker sleep 1
	check "The ranges of -D" 'THROTTLE UNTHROTTLE THROTTLE' "$(throttles)"

	attach -e marker -p PID
	ask hang
	sleep 1
	detach
	check "A span is open until the recording ends" 1 "$(($(cell hang max_ns) >= 1000000000))"

	record -e cpu-clock true
	check "No records without markers" '' "$(throttles)"
}

# next_file N: have perf record finish its Nth
next_file() {
	kill -USR2 $recorder
	for _ in {1..600}; do
		(($(compgen -G "$data.[0-9]*" | wc -l) >= $1)) && break
		sleep 0.1
	done
	control ping
}

test_files() {
	local files

	attach --switch-output -e marker -p PID
	ask begin end begin
	next_file 1
	ask end begin
	next_file 2
	ask end
	detach
	files=("$data".[0-9]*)
	check "Each file says when it listened" 'UNTHROTTLE THROTTLE' \
		"$(data=${files[1]} throttles)"

	perf data merge -o "$dir/all" "${files[@]}"
	check "A switch of files is no pause" '3 0 0' \
		"$(data=$dir/all cell job count unfinished incomplete)"
	perf data merge -o "$dir/some" "${files[0]}" "${files[2]}"
	check "A missing file is one" '2 1 1' \
		"$(data=$dir/some cell job count unfinished incomplete)"
}

# ring_kb OPTION...: the size of a ring that perf record settles on
ring_kb() {
	perf record -v -B -N --no-bpf-event -o "$data" "$@" 2>&1 |
		awk '/^mmap size/ { size = $3 } /Captured/ { print int(size / 2^17) * 128 }'
}

# Root may lock any amount, so for these it gives that up.
limited() {
	local drop=()

	is_root && drop=(setpriv --bounding-set -ipc_lock --inh-caps -ipc_lock)
	(
		export -f ring_kb
		ulimit -l "$1" && data=$data "${drop[@]}" bash -c 'ring_kb "$@"' bash "${@:2}"
	)
}

test_rings() {
	local cpus memory_kb

	cpus=$(getconf _NPROCESSORS_ONLN)
	memory_kb=$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)
	if (($(< /proc/sys/kernel/perf_event_mlock_kb) != 516)); then
		skip "The size of rings" "perf_event_mlock_kb is not the usual"
		return
	fi

	check "Rings without markers" 512 "$(ring_kb -e cpu-clock true)"
	check "-m" 256 "$(ring_kb -m 256K -e marker true)"

	if ! is_root || ((cpus > 16 || memory_kb < cpus * 16 * 16384)); then
		skip "The largest rings" "needs root, and memory for each CPU"
	else
		check "The largest rings" 16384 "$(ring_kb -e marker true)"
		# shellcheck disable=SC2016
		record -e marker sh -c \
			'kill -STOP $PPID; perf test -w markers 100000; kill -CONT $PPID'
		check "They hold a burst" 100000 "$(script -F marker | grep -c message)"
	fi

	if (($(< /proc/sys/kernel/perf_event_paranoid) < 0)) ||
	   ! (ulimit -l $((cpus * 4096)) 2> /dev/null); then
		skip "Rings within a limit" "the limit does not apply, or cannot be set"
		return
	fi
	check "Rings within a limit" 4096 "$(limited $((cpus * 4096)) -e marker true)"
	check "With no memory to lock" 512 "$(limited 0 -e marker true)"
	check "The counters' rings have room too" 2048 \
		"$(limited $((cpus * 4096)) -e marker stat -e page-faults -- true)"

	# The first takes all of the memory that a user's processes share.
	attach -e marker -p PID
	check "Two at once" 2048 "$(data=$dir/second limited $((cpus * 4096)) -e marker true)"
	detach
}

# dumps EVENT: the fields that --call-graph dwarf has given it
dumps() {
	perf evlist -v -i "$data" | grep "^$1" | grep -oE 'CALLCHAIN|(REGS|STACK)_USER' | xargs
}

test_stack_dumps() {
	local all='CALLCHAIN REGS_USER STACK_USER' link=''

	record --call-graph dwarf -e cpu-clock -e marker perf test -w markers 1000
	check "Samples have stack dumps, and markers none" "$all;" \
		"$(dumps cpu-clock);$(dumps marker)"
	check "So no marker is lost" 1000 "$(script -F marker | grep -c message)"

	record --call-graph dwarf -e marker/call-graph=dwarf/ true
	check "Its own term asks for them" "$all" "$(dumps marker)"
	record --call-graph dwarf -e marker/call-graph=fp/ true
	check "Or for frame pointers" 'CALLCHAIN 0' \
		"$(dumps marker) $(perf evlist -v -i "$data" | grep -c '^marker.*callchain_user')"
	record -g -e marker true
	# On arm64, it also takes the link register.
	[ "$(uname -m)" != aarch64 ] || link=' REGS_USER'
	check "-g still applies" "CALLCHAIN$link" "$(dumps marker)"
}

test_counters() {
	local options faults

	for options in '-p PID stat -e page-faults' 'stat -e page-faults -p PID' \
		       'stat -e page-faults -t PID'; do
		# shellcheck disable=SC2086
		attach -e marker $options
		ask faults
		ask faults
		detach
		faults=$(cell faults page-faults)
		check_match "Counts in spans ($options)" '^10[0-4](\.[0-9]+)?$' "$faults"
	done

	# The workload touches 100 pages for each line.
	record -e marker stat -e page-faults -- taskset -c "$first_cpu" \
		perf marker --span few perf test -w markers obey <<< faults > /dev/null
	faults=$(cell few page-faults)
	record -e marker stat -e page-faults -- taskset -c "$first_cpu" \
		perf marker --span many perf test -w markers obey \
		< <(yes faults | head -n 101) > /dev/null
	faults=$(awk -v few="$faults" '{ print int(($1 - few) / 1000 + 0.5) }' \
		 <<< "$(cell many page-faults)")
	check "perf marker --span has the counts of its command" 10 "$faults"
}

record_overlap() {
	record -g -F 2000 -e cpu-clock:u -e marker "$@" -- perf test -w spans overlap
}

test_children() {
	local by_span=(-q -g none --sort span)

	record_overlap
	check_same "A sample counts once among the children of its span" \
		"$(report "${by_span[@]}" --no-children | awk 'NF { print $1, $2 }' | sort)" \
		"$(report "${by_span[@]}" --children | awk 'NF { print $1, $3 }' | sort)"
}

# run_script NAME [ARGUMENT...]: one of those that come with perf
run_script() {
	script -s "$(dirname "$0")/../../scripts/python/$1.py" -- "${@:2}"
}

test_scripts() {
	local samples

	if ! perf check feature -q libpython; then
		skip "Scripts" "perf is built without Python"
		return
	fi

	record_overlap
	samples=$(script -G -F event | grep -c cpu-clock)
	check "stackcollapse counts only samples" "$samples" \
		"$(run_script stackcollapse | awk '{ sum += $NF } END { print sum }')"
	check "So does flamegraph" "$samples" \
		"$(run_script flamegraph -f json -o - | grep -oE '"v": [0-9]+' |
		   awk '{ sum += $2 } END { print sum }')"

	# It would drop the call chains that have no symbol.
	record -F 2000 -e cpu-clock:u -e marker -- perf test -w spans overlap
	samples=$(script -F event | grep -c cpu-clock)
	run_script gecko --save-only "$dir/gecko.json" > /dev/null
	check "And gecko" "$samples" \
		"$(tr -d ' \n' < "$dir/gecko.json" |
		   grep -oE '\[(null|[0-9]+),[0-9]+\.[0-9]+,0\]' | wc -l)"
}

# compared OPTION...: the last column of what perf diff shows for the sampled event
compared() {
	watched_perf diff "$@" "$dir/old" "$data" |
		awk '/^# Event/ { shown = /cpu-clock/ } shown && /^ / { print $NF }' |
		sed 's/\.[a-z]*\.[0-9]*//' | LC_ALL=C sort -u
}

test_diff() {
	data=$dir/old record_overlap stat -e page-faults,cpu-clock
	record_overlap stat -e page-faults,cpu-clock
	check "perf diff --sort span" '[none] outer/left right' \
		"$(compared --sort span | grep -vx outer | xargs)"
	check "Its --span" spin_right "$(compared --span right | grep spin_)"
	check "Its --slower-than" 'spin_slow' \
		"$(compared --span left --slower-than p99 | grep spin_ | grep -v spin_left)"
	check "It leaves out the counters and their helpers" 'cpu-clock marker' \
		"$(watched_perf diff "$dir/old" "$data" | sed -n "s/^# Event '\([^:']*\).*/\1/p" |
		   xargs)"
	check_fails "A span that a file lacks" "spans in $dir/old" \
		perf diff --span wrong "$dir/old" "$data"
}

test_annotate() {
	if command -v objdump > /dev/null; then
		record_overlap
		check "perf annotate --span" spin_right \
			"$(watched_perf annotate -i "$data" --stdio --span right 2> /dev/null |
			   sed -n 's/.* <\(spin_[a-z]*\)[^>+]*>:$/\1/p' | sort -u)"
	else
		skip "perf annotate --span" "no objdump"
	fi
}

test_top() {
	check_fails "perf top --sort span" 'cannot sort by span' \
		timeout 60 perf top --stdio --sort sym,span
	check_fails "perf top --fields span" 'cannot sort by span' \
		timeout 60 perf top --stdio --fields span
	check_fails "perf top --span" 'unknown option' timeout 60 perf top --stdio --span right
}

first_cpu=$(taskset -cp $$ | sed 's/.*: \([0-9]*\).*/\1/')

require_recording -e marker
test_pauses
test_files
test_rings
test_stack_dumps
test_counters
test_children
test_scripts
test_diff
test_annotate
test_top
exit $err
