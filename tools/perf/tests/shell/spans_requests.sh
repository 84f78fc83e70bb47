#!/bin/bash
# perf span tests of single and interleaved requests
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/lib/check.sh
. "$(dirname "$0")/lib/check.sh"
# shellcheck source=tools/perf/tests/shell/lib/requests.sh
. "$(dirname "$0")/lib/requests.sh"

counts() {
	span_column count "$@" 2> /dev/null
}

test_loop() {
	play loop
	check "Spans nest in the one that was entered, and no warning" \
		'get=1 put=1 put/store=5 turn=5' "$(span_column count 2>&1)"
	check "So do samples" 'get:burn_first put/store:burn_second turn:burn_outside' "$(burners)"
	check_row "A request has its own work, and is idle otherwise" get \
		'running > 49 && blocked == 0 && idle > 299'
	check_row "And its own waits" put 'running > 99 && blocked > 30 && idle > 199'
	check_row "That is not the loop's own time" turn 'self > 149 && self < total - 199'
	check "The states add up" '' "$(unbalanced)"
	check_wall "--wall" 'idle > 299 && burn_first && !burn_second && !blocked' --span get
	check "Attributes follow the begin, or come between enter and leave" 'user=ann turns=5' \
		"$(slowest 1 attributes --span get)"
	check "--where takes what is inside" 'put/store:burn_second' "$(burners --where user=bob)"
	check_match "perf script" '<get> \[attribute\] turns=5' "$(script -F marker,span)"
	check_match "It names an id's span at its end" '\[end 2\] put [0-9.]+ m?s$' \
		"$(script -F marker,span)"
}

test_counters() {
	# Shared memory has no reads at its markers.
	[ "$event" = marker ] || return

	record -e marker stat -e page-faults/name=faults/ -- "${scene[@]}" loop
	check_row "Counters belong to the span that was entered" get \
		'faults >= 500 && faults < 520'
	check_row "And to no other" put 'faults >= 0 && faults < 20'
	check_match "--slowest has them" '^5[01][0-9]\.00$' \
		"$(slowest 1 faults --span get | grep -v 'no such' ||
		   slowest 1 faults:u --span get)"
}

test_pool() {
	play pool
	check_row "Each thread's work counts" job 'count == 1 && running > 59 && blocked > 240'
	check_row "It is idle while it is queued" job 'idle > 49 && idle < total - 119'
	check_row "So there is more work than time" job \
		'running + runnable + blocked + idle > total + 235'
	check_match "Its Self is only a bound" '^  job +1( +[0-9.]+ m?s){5} +>=' "$(report --spans)"
	check "Samples belong to it until the leave" '[none]:burn_outside job:burn_first' \
		"$(burners)"
	check_wall "--wall" 'blocked > 240 && idle > 49 && !burn_outside' --span job

	# A busy machine's clock can miss a thread.
	record -e page-faults/period=1/ -e "$event" -- "${scene[@]}" pool
	check "It has samples of each thread" 3 \
		"$(script -F tid,event --span job | grep page-faults | sort -u | wc -l)"
}

test_visits() {
	local warnings

	play visits
	check_row "The inner of two has the thread" inner 'blocked > 70 && idle > 49'
	check_row "The outer is idle meanwhile" outer 'blocked > 30 && idle > 99'
	check_row "A span that nobody enters has no states" unvisited 'running == -1 && idle == -1'
	check "One that has ended gets no samples" 0 "$(burners | grep -c outer)"
	warnings=$(report --spans 2>&1 > /dev/null)
	check_match "To enter it is warned of" 'Warning: 1 perf_span_enter' "$warnings"
	check_match "So is a leave too many" 'Warning: 1 span ends without a begin' "$warnings"
}

test_attributes() {
	local kinds='int=-9007199254740993 real=0.1 text="a \x22b\x22,\n" empty=' cut warnings

	play attributes
	check "Each kind, with its last value" 2 \
		"$(report --spans --slowest 9 2> /dev/null | grep -cF "  $kinds")"
	check "In CSV" 2 \
		"$(report --spans --slowest 9 -t , 2> /dev/null |
		   grep -cF ",\"${kinds//\"/\"\"}\"")"
	printf -v cut '%252s...' ''
	check "Keys and texts are cut" "${cut// /x}=${cut// /x}" \
		"$(slowest 1 attributes --span long)"
	check "A span keeps 32" "k1=100 $(seq 2 32 | sed 's/.*/k&=&/' | xargs)" \
		"$(slowest 1 attributes --span many)"
	check "NULL is empty" "'=1 text=" "$(slowest 1 attributes --span null)"

	warnings=$(report --spans 2>&1 > /dev/null)
	check "The others are warned of" \
		"$(printf 'Warning: %s are left out\n' '1 attributes whose span is not known' \
			  '2 attributes beyond the 32 of a span')" "$warnings"

	check "--where has all 64 bits" 'kinds=2|' \
		"$(counts --where int=-9007199254740993)|$(counts --where int=-9007199254740992)"
	check "And takes a real as it prints" kinds=2 "$(counts --where real=0.1)"

	play interrupted
	check "A marker that a signal handler held up is not in the handler's span" \
		'handler=1 victim=1 victim/handler=2|of=victim' \
		"$(span_column count 2>&1)|$(slowest 1 attributes --where of=victim | head -n 1)"
}

# Those of the requests, from the times of their markers; the longest first.
durations() {
	script --ns -F time,event,marker | tr -d .: | awk '
		{ now = substr($1, length($1) - 11) }
		/\[begin\]/ && !depth++ { start = now }
		/\[end\]/ && !--depth { printf "%.0f\n", (now - start + 1e12) % 1e12 }' |
		sort -rn | paste -sd '|'
}

test_choosing() {
	local number duration

	play sleep
	check "--where" 'request=2 request/compute=2 request/nap=2' "$(counts --where kind=slow)"
	check "Its negation" 'request=8 request/compute=8' "$(counts --where 'kind!=slow')"
	check "A wildcard" 'request=8 request/compute=8' "$(counts --where 'kind=q*')"
	check "A comparison" 'request=3 request/compute=3' "$(counts --where 'n<=3')"
	check "Twice" 'request=1 request/compute=1 request/nap=1' \
		"$(counts --where 'n>5' --where kind=slow)"
	check "In perf script" 'n=5 n=10' \
		"$(script -F event,marker --where kind=slow | grep -o 'n=[0-9]*$' | xargs)"
	check "--by" "$(echo request{,/compute},8,quick request{,/compute,/nap},2,slow)" \
		"$(report --spans --by kind -t , |
		   awk -F, 'NR > 1 { print $1 "," $2 "," $NF }' | xargs)"
	check_match "In the table" '^  request kind=slow +2 ' "$(report --spans --by kind)"

	check_same "--slowest has the durations of the markers" "$(durations)" \
		"$(slowest 100 duration_ns --span request)"
	check "It stops at its number" "$(durations | cut -d '|' -f 1-3)" \
		"$(slowest 3 duration_ns --span request)"
	check_match "A line of it" \
		'^ +[0-9]+ +request +[0-9.]+ +perf/[0-9]+( +[0-9.]+ [mun]?s){4} +n=10 kind=slow$' \
		"$(report --spans --slowest 10)"

	number=$(slowest 1 number --span request --where n=5)
	check "--instance" 'n=5 kind=slow' "$(slowest 9 attributes --instance "$number")"
	check_row "In the table" request/nap 'count == 1 && blocked > 150' --instance "$number"
	check_wall "In a profile" "blocked > 150 && blocked <= $(slowest 1 blocked_ns \
		--instance "$number") / 1e6 + 0.001" --instance "$number"

	duration=$(report --spans --slowest 1 --instance "$number" | awk 'NR == 2 { print $5, $6 }')
	check "perf script has the name and the duration at an end" \
		"compute nap request $duration" \
		"$(script -F event,marker,span --instance "$number" | sed -n 's/.*\[end\] //p' |
		   sed '$!s/ .*//' | xargs)"
}

test_refusals() {
	check_fails "An unknown key" "No span has an attribute 'wrong'" report --where wrong=1
	check_fails "Also for --by" "No span has an attribute 'wrong'" report --spans --by wrong
	check_fails "No value" 'takes KEY=VALUE' report --where kind
	check_fails "No number to compare with" 'takes KEY=VALUE' report --where 'n<few'
	check_fails "An unknown instance" 'No span has the number 999' report --instance 999
	check_fails "None of the slowest" 'takes a number from 1' report --spans --slowest 0
	check_fails "--slowest alone" 'goes with --spans' report --slowest 1
}

find_transports
for event in "${transports[@]}"; do
	echo "With -e $event:"
	test_loop
	test_counters
	test_pool
	test_visits
	test_attributes
	test_choosing
done
test_refusals
exit $err
