#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each command that writes says so when the disk is full.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

full='No space left on device'
record=(perf record -N --no-bpf-event --compact -e cpu-clock -e marker)
counted=(stat -e page-faults -I 1 -- perf test -w spans)

"${record[@]}" -q -o a.data "${counted[@]}"
"${record[@]}" -q -o b.data "${counted[@]}"
mkdir disk
mount -t tmpfs -o size=8k tmpfs disk

check_fails 'record' "$full" "${record[@]}" -o disk/out "${counted[@]}"
rm -f disk/*
check_fails 'inject --portable' "$full" perf inject --portable -i a.data -o disk/out
rm -f disk/*
check_fails 'data merge' "$full" perf data merge -o disk/out a.data b.data
check_fails 'data convert' "$full" perf data convert -i a.data --to-trace-event disk/out
check 'these two leave nothing behind' '' "$(ls -A disk)"
check_fails 'report --spans' "$full" sh -c 'perf report -i a.data --spans >/dev/full'
check_fails 'report --counters' "$full" sh -c 'perf report -i a.data --counters >/dev/full'
umount disk
finish
