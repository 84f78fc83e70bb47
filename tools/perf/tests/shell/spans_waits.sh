#!/bin/bash
# perf span tests of waiting
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/lib/check.sh
. "$(dirname "$0")/lib/check.sh"
# shellcheck source=tools/perf/tests/shell/lib/requests.sh
. "$(dirname "$0")/lib/requests.sh"

# running_ns, runnable_ns and blocked_ns of "request", worked out from the records.
replay_switches() {
	script --ns -F tid,time,event,marker --show-switch-events | tr -d .: | awk '
		{ now = substr($2, length($2) - 11); now += now + 0 < last ? 1e12 : 0 }
		inside { ns[state] += now - last }
		{ last = now }
		/\[begin\] request/ { state = "running" }
		/\[begin\]/ { inside++ }
		/\[end\]/ { inside-- }
		/SWITCH IN/ { state = "running" }
		/SWITCH OUT/ { state = /preempt/ ? "runnable" : "blocked" }
		END { printf "%.0f,%.0f,%.0f", ns["running"], ns["runnable"], ns["blocked"] }'
}

test_sleep() {
	local total

	play sleep
	check_row "A sleep is blocked" request/nap 'blocked > 500 && blocked <= total'
	check_row "Computing is not" request/compute 'running > 99 && blocked == 0'
	check_row "The span around has both" request 'running > 99 && blocked > 500'
	check_row "What takes --waits is left empty" request 'woken == -1 && io == -1'
	check "The states add up" '' "$(unbalanced)"
	check "They are those of the switches" "$(replay_switches)" \
		"$(report --spans -t , | grep ^request, | cut -d, -f13-15)"
	check_match "The table has them" ' Self +Running +Runnable +Blocked +Min to max$' \
		"$(report --spans)"
	check_match "And a histogram with a bar for each sleep" '^    nap .*%  █ +█$' \
		"$(report --spans)"

	check_match "A profile says what it does not show" \
		"^# [1-9][0-9]% of the spans' time is not shown, but is with --wall" \
		"$(report --span request --slower-than 200ms)"
	check_match "Of the chosen spans" '^# .*--wall \(0% blocked' "$(report --span compute)"
	check "Unlike --wall" 0 "$(report --wall --span request | grep -c 'is not shown')"

	total=$(report --spans -t , | awk -F, '$1 == "request" { print $3 / 1e6 }')
	check_wall "--wall blames the sleep" 'blocked > 500 && burn_first > 0' --span request
	check_wall "It has all of the time" "all > 0.99 * $total && all < 1.05 * $total" \
		--span request
	check_wall "Of the chosen spans alone" 'blocked == 0 && burn_first > 0' --span compute
	check_match "With other sort keys" '^ +[0-9.]+% +perf +\[off-cpu\] +request/nap' \
		"$(report --wall --sort comm,dso,span)"
	check_same "From a pipe" "$(span_column blocked_ns)" \
		"$(perf inject -i "$data" -o - | data=- span_column blocked_ns)"
}

test_mutex() {
	play mutex
	check_row "A wait for a mutex" query 'blocked + runnable > 150 && blocked > 0'
	check "The states add up" '' "$(unbalanced)"
	check_match "Its holder takes --waits" 'needs --waits' \
		"$(report --wall --sort waker 2>&1)"
}

test_hog() {
	play hog
	check_row "A hog on its CPU leaves a span runnable" crowded \
		'runnable > 99 && blocked == 0 && running > 0'
	check "The states add up" '' "$(unbalanced)"
	check_wall "--wall shows it" 'runnable > 99 && !blocked && !burn_outside' --span crowded
}

# With no clock, all running time is unsampled. The first process has 40 ms, the other 100.
test_unsampled() {
	record -e "$event" -- sh -c "${scene[*]} steady 0; ${scene[*]} sleep"
	check_values "Each process has its own unsampled time" \
		'n == 2 && ms1 > 39 && ms2 > 99' \
		"$(report -q --wall --no-children -F period,pid,sym --sort pid,sym --span request |
		   awk '/unsampled/ { print $2 + 0, $1 / 1e6 }' | sort -n |
		   awk '{ printf "ms%d = %f; n = %d; ", NR, $2, NR }')"
}

test_pause() {
	rm -f "$dir"/{ctl,ack}
	mkfifo "$dir"/{ctl,ack}
	record -e "$event" --control "fifo:$dir/ctl,$dir/ack" -- \
		sh -c "exec ${scene[*]} pause > $dir/ctl < $dir/ack"
	check_row "A wait that has ended in a pause is over" after 'running > 49 && blocked == 0'
}

test_without() {
	record -e cpu-clock:u -e "$event" --no-switch-events -- "${scene[@]}" mutex
	check_row "Without switches the states are unknown" query \
		'total > 195 && running == -1 && runnable == -1 && blocked == -1'
	check_fails "And --wall is refused" 'needs context switches' report --wall
}

test_refusals() {
	check_fails "--wall with --spans" 'cannot be used with --wall' report --spans --wall
	check_fails "--wall with --counters" 'cannot be used with --counters' \
		report --wall --counters
	check_fails "The waker without --wall" 'goes with --wall' report --sort waker
}

find_transports
for event in "${transports[@]}"; do
	echo "With -e $event:"
	test_sleep
	test_mutex
	test_hog
	test_unsampled
	test_pause
	test_without
done
test_refusals
exit $err
