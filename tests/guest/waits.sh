#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --waits, which listens to the whole machine, and what it does without privilege.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"
# shellcheck source=tools/perf/tests/shell/lib/requests.sh
. "$REPO/tools/perf/tests/shell/lib/requests.sh"

under=()

record()
{
	rm -f perf.data
	"${under[@]}" perf record -B -N --no-bpf-event "$@" 2>log
}

report()
{
	perf report -f --stdio "$@"
}

# What called the scheduler for the waits of a span.
callers()
{
	report -q --wall --no-children --sort sym -g folded,0,caller,count --span "$1" |
		sed -n '/\[blocked/,/%/p'
}

# Unlike the scratch folder, this is not in memory.
disk=$(mktemp "$SHARE/fsync.XXXXXX")

for event in marker marker/shm/; do
	waits=(--waits -e cpu-clock -e "$event" -- "${scene[@]}")

	record "${waits[@]}" mutex
	check_match "a mutex's holder is named, with $event" '^holder/[0-9]+ <update>$' \
		"$(slowest 1 woken_by --span query)"
	check_match 'also in a profile' '% +holder/[0-9]+ <update> +\[.\] \[blocked\]' \
		"$(report --wall --no-children -g none --sort waker,sym --span query)"
	check_match 'which has the stack of the wait' futex "$(callers query)"
	check_row 'the wait for a CPU is runnable' query 'woken > 0 && woken <= runnable'
	check 'the states add up' '' "$(unbalanced)"

	record "${waits[@]}" sleep
	check 'a timer ends a sleep' '[interrupt]|[interrupt]' "$(slowest 2 woken_by --span nap)"
	check_row 'which is no I/O' request/nap 'blocked > 500 && io < 10'
	check_wall 'the profile has it once' "blocked > 500 && all < 1.05 * $(
		report --spans -t , | awk -F, '$1 == "request" { print $3 }') / 1e6" --span request

	record "${waits[@]}" fsync "$disk"
	check_match 'fsync() has waited' '^blocked=[1-9]' "$(slowest 1 attributes)"
	check_row 'for I/O' commit 'io > 0 && io == blocked'
	check_match 'as the profile says' '\[blocked: I/O\]' "$(callers commit)"
	check_match 'with its stack' fsync "$(callers commit)"
	check 'the states add up' '' "$(unbalanced)"

	record -e "$event" -- "${scene[@]}" fsync "$disk"
	check_row 'without --waits it is just blocked' commit 'blocked > 0 && io == -1'
	blocked=$(perf script -F tid --show-switch-events --span commit | grep -c 'OUT  *$')
	check 'as often as the kernel has counted' "blocked=$blocked" "$(slowest 1 attributes)"
done
rm "$disk"

# The kernel names the woken thread by another number than perf knows it by.
under=(unshare --pid --fork --mount-proc)
record --waits -e marker -- "${scene[@]}" mutex
check_match 'in a PID namespace, the holder is named too' '^holder/[0-9] <update>$' \
	"$(slowest 1 woken_by --span query)"
record --waits -e marker -- "${scene[@]}" sleep
check 'and a timer ends a sleep' '[interrupt]|[interrupt]' "$(slowest 2 woken_by --span nap)"

# The machine's numbers wrap to 300, and the namespace's own stay below that.
pid_max=$(</proc/sys/kernel/pid_max)
while (($(sh -c 'echo $$') < 300)); do :; done
echo 330 >/proc/sys/kernel/pid_max
# shellcheck disable=SC2016
record --waits -e marker -- sh -c '"$@"; for i in $(seq 60); do /bin/true; done' - "${scene[@]}" mutex
echo "$pid_max" >/proc/sys/kernel/pid_max
check_match "also if the machine gives the waiter's number to a later task" \
	'^holder/[0-9] <update>$' "$(slowest 1 woken_by --span query)"

chmod 777 .
under=(setpriv --reuid nobody)
paranoid=$(</proc/sys/kernel/perf_event_paranoid)

echo 2 >/proc/sys/kernel/perf_event_paranoid
record --waits -e marker -- touch started
check 'without privilege it fails before the workload' '1 no' \
	"$(($? != 0)) $([ -e started ] && echo yes || echo no)"
check_match 'and names the setting' 'kernel.perf_event_paranoid=1 \(it is 2\)' "$(<log)"
for event in marker marker/shm/; do
	play mutex
	check_row "the states need none, with $event" query \
		'blocked > 0 && blocked + runnable > 150'
done

echo 1 >/proc/sys/kernel/perf_event_paranoid
record --waits -e cpu-clock -e marker -- "${scene[@]}" mutex
check_match 'with some, it says what is missing' 'only the stacks' "$(<log)"
check_match 'and has those' futex "$(callers query)"
check_row 'but no wake-ups' query 'blocked > 0 && woken == -1'
echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
finish
