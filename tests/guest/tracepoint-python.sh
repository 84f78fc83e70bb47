#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Samples of Python's perf module have a tracepoint's text and its task state.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

text=$(PYTHONPATH=$REPO/build/obj/perf/python /usr/bin/python3 -S - 2>&1 <<'EOF'
import os, time, perf

cpus, threads = perf.cpu_map(), perf.thread_map(os.getpid())
evlist = perf.evlist(cpus, threads)
evlist.add(perf.evsel(type=perf.TYPE_TRACEPOINT, config=perf.tracepoint("sched", "sched_switch"),
                      freq=0, sample_period=1, sample_type=perf.SAMPLE_RAW | perf.SAMPLE_TID))
evlist.open()
evlist.mmap()
time.sleep(0.01)
for cpu in cpus:
    while event := evlist.read_on_cpu(cpu):
        if isinstance(event, perf.sample_event):
            print(event.tracepoint_text, event.task_state)
EOF
)
check_match 'text' '^prev_comm=python3 .* prev_state=S ==> next_comm=' "$text"
check_match 'state' "prev_state=S .*'text': 'S', 'runnable': False" "$text"
finish
