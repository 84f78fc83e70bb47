#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bash completes the new commands and options.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

PATH=$OUT/bin:$PATH
# shellcheck source=/dev/null
. "$OUT/etc/bash_completion.d/perf"

# usage: completes LINE WORD
completes()
{
	read -ra COMP_WORDS <<<"$1"
	COMP_LINE=$1 COMP_POINT=${#1} COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	_perf 2>/dev/null
	check_match "$1" "^$2\$" "$(printf '%s\n' "${COMPREPLY[@]}")"
}

completes 'perf mar' marker
completes 'perf marker --sp' --span
completes 'perf data mer' merge
completes 'perf data merge --off' --offset
completes 'perf data convert --to-t' --to-trace-event
completes 'perf record --comp' --compact
completes 'perf record -e cpu-clock st' stat
completes 'perf record stat --inter' --interval-print
completes 'perf record stat -e minor-f' minor-faults
completes 'perf report --spa' --spans
completes 'perf report --coun' --counters
completes 'perf script --slow' --slower-than
completes 'perf inject --port' --portable
completes 'perf trace --tracepoint-t' --tracepoint-text
finish
