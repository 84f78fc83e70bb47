#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The runner must fail whenever a guest goes wrong, and leave no QEMU behind.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

pass='echo 1..1; echo ok 1 fine'
crash=/sys/kernel/debug/provoke-crash/DIRECT
# On the command line of each QEMU that this script starts, and of no other.
export APPEND=runner_test=$$

# usage: verdict COMMAND; prints the failures, the last line and the status
verdict()
{
	"$REPO/scripts/runtests.py" --command "$1" | grep -E '^(failed: |[0-9]+ passed)'
	echo "status ${PIPESTATUS[0]}"
}

# usage: failure REASON
failure()
{
	printf 'failed: command: %s\n1 passed, 1 failed, 0 skipped\nstatus 1' "$1"
}

qemus()
{
	pgrep -fc "^qemu-system.* $APPEND( |$)"
}

# usage: await COUNT
await()
{
	for _ in {1..300}; do
		[ "$(qemus)" != "$1" ] || break
		sleep 0.1
	done
	qemus
}

broken=$(failure 'kernel fault, or no exit status')
check 'a good suite passes' $'1 passed, 0 failed, 0 skipped\nstatus 0' "$(verdict "$pass")"
check 'a kernel warning fails' "$broken" "$(verdict "$pass; echo WARNING >$crash")"
check 'an oops fails' "$broken" "$(verdict "$pass; sleep 1; echo EXCEPTION >$crash")"
check 'no exit status fails' "$broken" \
	"$(verdict "$pass; sleep 1; echo b >/proc/sysrq-trigger")"
check 'a hang fails' "$(failure 'timed out')" "$(TIMEOUT=25 verdict "$pass; sleep 1000")"
check 'a bad exit status fails' "$(failure 'exit status 3')" "$(verdict "$pass; exit 3")"
check 'a short run fails' "$(failure 'stopped before its last test')" \
	"$(verdict 'echo 1..2; echo ok 1')"
check 'no QEMU is left' 0 "$(qemus)"

"$REPO/scripts/runtests.py" --command 'sleep 1000' &
check 'QEMU runs while the runner does' 1 "$(await 1)"
kill -KILL $!
wait $! 2>/dev/null
check 'QEMU dies with a killed runner' 0 "$(await 0)"

check "the guest's streams and status come back" $'out\nerr\n42' \
	"$("$REPO/scripts/guest.py" 'echo out; echo err >&2; exit 42' 2>err; echo $? >>err; cat err)"
finish
