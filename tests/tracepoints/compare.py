#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Compare perf's text with the kernel's, for events that both recorded.

usage: compare.py TRACE PERF PERF_DATA

Prints a line for each event type: "same", "except" and why, "differs" and an
example, or "unseen" if perf did not record it.
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterator, NamedTuple

KERNEL_HEAD = r"^.{16}-\d+ +\[(\d+)\] \S+ +([\d.]+): (\w+): ?"
PERF_HEAD = r"^\[(\d+)\] +([\d.]+): +[\w-]+:(\w+): "

# Events, the part of their text that is left out, and why it has to be.
EXCEPTIONS = [
    (r"writeback_(single_inode.*|sb_inodes_requeue)", r"(?<= age=)\S+",
     "the kernel computes the age when the trace is read"),
    (r"writeback_queue_io", r"(?<= age=)\S+",
     "each tracer reads jiffies for itself"),
    (r"fib_table_lookup", r"(?<= gw )\S+",
     "the gateway is left uninitialised if there is none"),
    (r"neigh_create", r"(?<= primary_key6 )\S+",
     "the IPv6 key of an IPv4 neighbour is left uninitialised"),
    (r"timer_expire_entry", r"(?<= now=)\d+",
     "each tracer reads jiffies for itself"),
    (r"timer_start", r"(?<=\[timeout=)-?\d+",
     "each tracer reads jiffies for itself"),
    (r"hrtimer_rearm", r"(?<=next_event=)\d+(?=000000 )",
     "each tracer drops some ticks, and a late one is close to the next"),
    (r"btrfs_tree_(read_)?lock", r"end_ns=\d+ diff_ns=\d+",
     "each tracer reads the clock for itself"),
    (r"x86_fpu_.*", r"xfeatures: .*",
     "the feature masks are left uninitialised on a CPU without XSAVE"),
    (r"foo_rel_loc", r"(?<=, )\S+$",
     "Linux 7.3 prints all masks of an event into one buffer"),
]
# Seconds. Less than a tick, or two ticks that one tracer each has dropped
# would be taken for one event.
SAME_MOMENT = 0.002


class Record(NamedTuple):
    cpu: int
    time: float
    text: str


def parse(head: str, output: bytes) -> dict[str, list[Record]]:
    """By event. A record's text may have several lines."""
    parts = re.split(head, output.decode("latin-1"), flags=re.M)
    records = defaultdict(list)
    for i in range(1, len(parts), 4):
        cpu, time, event, text = parts[i:i + 4]
        records[event].append(Record(int(cpu), float(time), text))
    return records


def unmatched(records: list[Record], others: list[Record],
              ignored: str) -> Iterator[Record]:
    def key(record: Record) -> tuple[int, str]:
        return record.cpu, re.sub(ignored, "", record.text)

    stock = Counter(map(key, others))
    for record in records:
        stock[key(record)] -= 1
        if stock[key(record)] < 0:
            yield record


def difference(kernel: list[Record], perf: list[Record],
               ignored: str = "^") -> str:
    """An example of one, if there is any.

    perf runs for longer, and each tracer drops events that occur inside
    itself. So a record of the kernel's without a match counts if perf has one
    without a match at that moment, or if that is the rule.
    """
    lonely = list(unmatched(kernel, perf, ignored))
    texts = {record.text for record in kernel}
    strange = [record for record in unmatched(perf, kernel, ignored)
               if record.text not in texts]
    for ours in lonely:
        for theirs in strange:
            if (ours.cpu == theirs.cpu and
                    abs(ours.time - theirs.time) < SAME_MOMENT):
                return f"kernel {ours.text!r}, perf {theirs.text!r}"
    if len(lonely) == len(kernel):
        return f"kernel {lonely[0].text!r}, and nothing like it from perf"
    return ""


def verdict(event: str, kernel: list[Record], perf: list[Record]) -> str:
    if not perf:
        return f"unseen {event}"
    example = difference(kernel, perf)
    if not example:
        return f"same {event}"
    for events, ignored, reason in EXCEPTIONS:
        if re.fullmatch(events, event):
            example = difference(kernel, perf, ignored)
            if not example:
                return f"except {event}: {reason}"
    return f"differs {event}: {example}"


def main() -> None:
    trace, program, data = sys.argv[1:]
    kernel = parse(KERNEL_HEAD, Path(trace).read_bytes())
    perf = parse(PERF_HEAD, subprocess.check_output(
        [program, "script", "-f", "-i", data, "-F",
         "trace:cpu,time,event,trace"]))
    for event in sorted(kernel):
        print(verdict(event, kernel[event], perf[event]))


if __name__ == "__main__":
    main()
