#!/bin/bash
# perf span tests
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tools/perf/tests/shell/lib/check.sh
. "$(dirname "$0")/lib/check.sh"

scene=(perf test -w spans)
events=(-e cpu-clock:u -F 2000 -e marker)

# The pairs of span and spinning function in perf report.
pairs() {
	report -q --sort span,sym "$@" | sed 's/\.[a-z]*\.[0-9]*//' |
		awk '/spin_/ { print $2 ":" $NF }' | sort -u | xargs
}

counts() {
	report --spans -t , "$@" | cut -d, -f1,2 | sort | xargs
}

all_pairs='[none]:spin_outside outer/left:spin_left outer/left:spin_slow right:spin_right'
all_counts='handover,1 outer,20 outer/left,20 right,20 span,count'

test_attribution() {
	local bytes

	# Shared memory has a clock of its own.
	record "${events[@]}" -- "${scene[@]}" overlap 4096
	check "Buffered times are converted" "$all_pairs" "$(pairs)"

	for bytes in 4096 0; do
		record -k mono "${events[@]}" -- "${scene[@]}" overlap $bytes
		check "Samples go to their thread's span ($bytes)" "$all_pairs" "$(pairs)"
		check "Counts, and no warning ($bytes)" "$all_counts" "$(counts 2>&1)"
		check "Markers are in time order ($bytes)" '' \
			"$(script --ns -F time 2>&1 | sort -cn 2>&1)"
	done

	check_match "The table nests" '^    left +20( +[0-9.]+ [mun]?s){6}( +[0-9.]+%){3} ' \
		"$(report --spans)"
	check "--span" 'outer/left:spin_left outer/left:spin_slow' "$(pairs --span outer)"
	check "--slower-than p99" 'outer/left,1 outer,1' \
		"$(counts --span outer --slower-than p99 | xargs -n 1 | grep outer |
		   sort -r | xargs)"
	check_match "Its samples" spin_slow "$(pairs --span left --slower-than p99)"
	check "--slower-than a time" 'span,count' "$(counts --slower-than 1000s)"
	check "perf script" '<right>' \
		"$(script -F +span --span right | grep -o '<[a-z/]*>' | sort -u)"
	check_same "Durations are those of the markers" \
		"$(script --ns -F time,event,marker --span right | tr -d .: |
		   awk '/\[begin\]/ { sum -= $1 } /\[end\]/ { sum += $1 }
			END { printf "%.0f", sum }')" \
		"$(report --spans -t , | awk -F, '$1 == "right" { print $3 }')"
	check "--tid" 'right,20 span,count' \
		"$(counts --tid "$(script -F tid --span right | head -n 1 | xargs)" |
		   sed 's/handover,1 //')"
	printf '[report]\n\tsort_order = span\n' > "$dir/config"
	check_match "The sort key in perfconfig" '% +outer/left' "$(PERF_CONFIG=$dir/config report)"
	check_fails "Unknown span" "No span is called 'wrong'" report --span wrong
	check_fails "Bad limit" 'percentile such as p99' report --slower-than 5

	check "From a pipe" "$all_counts" \
		"$(perf record "${quick[@]}" -z -o - "${events[@]}" "${scene[@]}" overlap 300 |
		   data=- counts)"
	record -e cpu-clock true
	check_fails "No markers" 'needs -e marker' report --spans
}

# perf script parses each marker. The span store takes most by the layout of the one before.
test_layouts() {
	local options

	for options in '' -g -d --sample-cpu --sample-identifier '-g -d -W --all-cgroups' \
		       '-e cpu-clock:u' '-e cpu-clock:u -g -d' '-e cpu-clock:u --user-regs' \
		       '-e cpu-clock:u --sample-identifier' --compact; do
		# shellcheck disable=SC2086
		record -e marker $options -- "${scene[@]}" overlap 0
		check "Spans are those of the markers ($options)" \
			"$(script --ns -G -F time,event,marker --span right | tr -d .: |
			   awk '/\[begin\]/ { sum -= $1 } /\[end\]/ { sum += $1 }
				END { printf "right,20,%.0f", sum }')" \
			"$(report --spans -t , | grep ^right, | cut -d, -f1-3)"
	done
}

odd='=a,"b"\n\x1b[2J%n\xff'
kinds=$(printf '%s\n' text 'int = -9007199254740993' 'real = 0.25' 'nan = nan' \
	'[clock] device = 42' "[begin] $odd" '[end]' '[begin] x...' '[end]' \
	' a long text' '[type 2147483648] 01')

test_kinds() {
	local bytes group

	for bytes in 0 4096; do
		record -e marker "${scene[@]}" kinds $bytes
		check "Each type prints ($bytes)" "$kinds" \
			"$(script -F marker | tr -s ' x' | sed 's/^texx*t/text/')"
	done
	for group in marker:S '{marker,page-faults}:S'; do
		data=$dir/group record -e "$group" "${scene[@]}" kinds 4096
		check "Buffered, with $group" "$kinds" \
			"$(data=$dir/group script -F event,marker | sed -n 's/^ *marker[:S]*: //p' |
			   tr -s ' x' | sed 's/^texx*t/text/')"
	done
	check "Names stay text in CSV" '"'\''=a,""b""\n\x1b[2J%n\xff",1' \
		"$(report --spans -t , | sed -n '2s/\(",1\),.*/\1/p')"

	cat > "$dir/script.py" <<- 'EOF'
	def process_marker(sample):
	    marker = sample["marker"]
	    print(marker["kind"], ascii(marker.get("name", ""))[:8], marker.get("value"))
	EOF
	if perf check feature -q libpython; then
		check "Python" "integer 'int' -9007199254740993" \
			"$(script -s "$dir/script.py" | sed -n 2p)"
	else
		skip Python "perf is built without it"
	fi
}

test_flaws() {
	local warnings

	record "${events[@]}" -- "${scene[@]}" flawed
	warnings=$(report --spans 2>&1 > /dev/null)
	check_match "Ends without a begin" 'Warning: 3 span ends without a begin' "$warnings"
	check_match "A gap" 'Warning: 1 spans cut short' "$warnings"
	check_match "Too deep" 'Warning: 2 spans nested too deeply' "$warnings"
	check_match "Malformed" 'Warning: 1 malformed' "$warnings"
	check "No wrong attribution" '[none]:spin_outside' "$(pairs 2> /dev/null)"

	record "${events[@]}" -- "${scene[@]}" unended
	check_match "No end" 'Warning: 1 spans without an end' "$(report --spans 2>&1)"
	check "It lasts until its thread exits" unended:spin_left "$(pairs 2> /dev/null)"

	# The workload stops perf, so that the ring overflows.
	# shellcheck disable=SC2016
	record -m 1 "${events[@]}" -- sh -c 'kill -STOP $PPID; perf test -w spans; kill -CONT $PPID'
	check_match "Lost records" 'Warning: [0-9]+ lost records' "$(report --spans 2>&1)"
	check "And still none" '' \
		"$(pairs 2> /dev/null | xargs -n 1 | grep -vF '[none]' |
		   grep -vxFf <(xargs -n 1 <<< "$all_pairs"))"
}

test_buffers() {
	local texts='before the fork,from the child,from a short thread,'
	local bytes lines

	texts+='from a parked thread,at the end,'

	record -e marker "${scene[@]}" exits 4096
	lines=$(script -F tid,marker)
	check "Each once, at fork and exit" \
		"$texts" \
		"$(script -F marker | tr '\n' ,)"
	check "Under their own threads" 4 "$(awk '{ print $1 }' <<< "$lines" | sort -u | wc -l)"

	for bytes in 0 4096; do
		lines=$(record -m 1024 -e marker "${scene[@]}" signals $bytes)
		check "Signal handlers lose and garble nothing ($bytes)" "$lines $lines" \
			"$(script -F marker | awk '/^\[begin\] (main|handler)$/ { b++ }
						   /^\[end\]$/ { e++ } END { print b, e }')"
	done
}

test_shell() {
	record "${events[@]}" -- sh -c 'perf marker hello "%n" world
		perf marker --span job -- sh -c "perf test -w spans overlap; exit 3"
		perf marker $?'
	check "perf marker" $'hello %n world\n3' "$(script -F marker | grep -v '^\[\|^$')"
	check "--span covers the command's tasks" \
		"$(echo job/outer/left:spin_{left,slow} job/right:spin_right job:spin_outside)" \
		"$(pairs)"

	# shellcheck disable=SC2016
	check "It dies of its command's Ctrl-C" 2 \
		"$(perl -e 'system @ARGV; print $?' env --default-signal=INT \
			perf marker --span s sh -c 'kill -INT $$')"
	check "With SIGCHLD ignored" 0 \
		"$(env --ignore-signal=CHLD perf marker --span s true; echo $?)"

	mkfifo "$dir/ctl" "$dir/ack"
	record -e marker --control "fifo:$dir/ctl,$dir/ack" -- \
		sh -c "echo marker from outside > $dir/ctl; read -r ack < $dir/ack"
	check_match "--control" '^ *perf +[0-9]+ +[1-9][0-9.]*: .*marker.*: from outside' \
		"$(script)"
}

test_trace() {
	local lines

	if ! has_tracepoint raw_syscalls:sys_enter; then
		skip "perf trace" "no access to tracepoints"
		return
	fi
	lines=$(perf trace "${scene[@]}" kinds 2>&1)
	check "perf trace succeeds" 0 $?
	check "perf trace shows markers" 11 "$(grep -c 'marker[:u]*(.*)$' <<< "$lines")"
	check "And only the prctl that maps the page" 1 \
		"$(grep -c ' prctl(' <<< "$lines")"
	check "Buffered ones too" 11 \
		"$(perf trace "${scene[@]}" kinds 4096 2>&1 | grep -c 'marker[:u]*(.*)$')"
	check_match "From a thread that never exits" 'marker[:u]*\(from a parked thread\)' \
		"$(perf trace "${scene[@]}" exits 4096 2>&1)"
}

test_trace_event() {
	if ! command -v python3 > /dev/null; then
		skip "Trace Event JSON" "no python3"
		return
	fi

	record "${events[@]}" stat -e page-faults -I 5 -- \
		sh -c "${scene[*]} overlap; ${scene[*]} kinds"
	perf data convert -i "$data" --to-trace-event "$dir/json" 2> /dev/null
	check "Trace Event JSON" "20 1 1 3 [-9007199254740993]" \
		"$(python3 - "$dir/json" <<- 'EOF'
	import json, sys
	events = json.load(open(sys.argv[1]), parse_constant=sys.exit)["traceEvents"]
	def find(phase, name):
	    return [e for e in events if e["ph"] == phase and e["name"].startswith(name)]
	print(len(find("X", "left")), len(find("e", "handover")), len(find("X", '=a,"b"\n\x1b')),
	      sum(bool(find(*x)) for x in (("i", "spin_slow"), ("i", "text"), ("C", "page-"))),
	      [e["args"]["value"] for e in find("C", "int")])
	EOF
	)"
	check_fails "It keeps a file that exists" 'force' \
		perf data convert -i "$data" --to-trace-event "$dir/json"

	ln -s json "$dir/link"
	: > "$dir/json"
	perf data convert -f -i "$data" --to-trace-event "$dir/link" 2> /dev/null
	check_match "It writes through a link" traceEvents "$(head -n 1 "$dir/json")"
	record --threads "${events[@]}" true
	check_fails "And not into its input" 'inside the input' \
		perf data convert -f -i "$data" --to-trace-event "$data/data"
}

require_recording "${events[@]}"
test_attribution
test_layouts
test_kinds
test_flaws
test_buffers
test_shell
test_trace
test_trace_event
exit $err
