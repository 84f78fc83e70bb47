#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Options of the commands that read a recording, in odd circumstances.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

perf=$OUT/bin/perf
xz -dc "$REPO/tests/abi/markers.data.xz" >markers.data

cat >spans.py <<'PYTHON'
def process_marker(sample):
    print(sample.get("span", ""))
PYTHON
check "Python has the span of perf script -F span" \
	"$("$perf" script -i markers.data -F span | sed -n 's/^ *<\(xx*\.\.\.\)> *$/\1/p' | grep . ||
	   echo none)" \
	"$("$perf" script -i markers.data -F +span -s spans.py | grep ^x)"

# shellcheck disable=SC2317 # check_fails calls it
convert_into_a_kilobyte()
(
	ulimit -f 1
	env --ignore-signal=XFSZ "$perf" data convert -i markers.data --to-trace-event out.json
)
check_fails 'a signal that is ignored stays so' 'File too large' convert_into_a_kilobyte
check 'and nothing is left behind' '' "$(find . -name 'out.json*')"

# In sample_type, swap TIME for CPU, which is as wide and comes next. Times are large numbers.
attrs=$(od -An -j 24 -N 8 -t u8 markers.data)
printf '\x83' | dd of=markers.data bs=1 seek=$((attrs + 24)) conv=notrunc status=none
check_match 'samples are from CPUs that cannot exist' '^\[-?[0-9]{9,}\]' \
	"$("$perf" script -i markers.data -F cpu)"
check 'script -C leaves them out' 0 "$("$perf" script -i markers.data -C 0 -F cpu; echo $?)"
check 'and so does report -C' 0 \
	"$("$perf" report -i markers.data -C 0 -q --stdio 2>/dev/null; echo $?)"
finish
