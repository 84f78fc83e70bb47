#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Spans are not paired across tasks that share a number, and a counter's mean
# does not depend on the right to see context switches.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

record=(perf record -q -B -N --no-bpf-event -e marker)

pid_max=$(</proc/sys/kernel/pid_max)
# Numbers wrap to 300.
while (($(sh -c 'echo $$') < 300)); do :; done
echo 400 >/proc/sys/kernel/pid_max
"${record[@]}" -- perf test -w spans pids
echo "$pid_max" >/proc/sys/kernel/pid_max
check 'numbers were used again' 1 $(($(perf script -F pid | sort -u | wc -l) <= 100))
check 'no job has an end' job,40,40 "$(perf report --spans -t , 2>/dev/null | cut -d, -f1,2,9 | sed 1d)"

mkfifo started finished
(read -r <started; perf test -w spans faults; echo >finished) &
unshare -pf --mount-proc "${record[@]}" -a -- sh -c 'echo >started; read -r x <finished'
wait
check_match 'tasks of another namespace are told of' '240 span markers from outside' \
	"$(perf report --spans 2>&1)"
check 'and have no rows' span,count "$(perf report --spans -t , 2>/dev/null | cut -d, -f1,2)"
check_match 'which is said' 'has no spans' "$(perf report --spans 2>&1)"

# No read falls among these spans, and the table has three rows.
perf record -q -B -N -e marker/shm/ stat -e page-faults -I 60000 -- perf test -w spans faults
check_match 'means that would be guesses are withheld' 'Warning: 3 means' \
	"$(perf report --spans 2>&1)"
check_match 'and only those of listed spans are counted' 'Warning: 2 means' \
	"$(perf report --spans --slowest 2 2>&1)"

"${record[@]}" -m 16M stat -I 1 -e page-faults -- perf test -w spans dense
check "a timer's read inside a marker takes no count from a span" '1 0' \
	"$(perf report --spans --slowest 20000 -t , 2>/dev/null | awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == "page-faults") at = i; next }
		at && $at != "" { known++; none += $at < 1 }
		END { print (known > 10000), none + 0 }')"

chmod 777 .
rm perf.data*
setpriv --reuid nobody "${record[@]}" stat -e page-faults -- perf test -w spans migrate
check_match 'a migrating span is in the mean without root' '^request,(10[4-9]|11[0-4])\.' \
	"$(perf report -f --spans -t , | cut -d, -f1,8)"
finish
