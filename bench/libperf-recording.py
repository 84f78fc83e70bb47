#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Write a large perf.data file, as from perf record -a -g with two events.

usage: libperf-recording.py FILE [MEGABYTES]

A guest would take many minutes to record as much.
"""

import random
import struct
import sys

ROUNDS = 200
CPUS = 4
SAMPLES_PER_RING = 5000
# IP, TID, TIME, CALLCHAIN, ID, CPU and PERIOD
SAMPLE_TYPE = 0x1e7
FORMAT_ID = 4
SAMPLE_ID_ALL = 1 << 18
CONFIGS = (0, 2)  # cpu-clock and page-faults
RECORD_SAMPLE = 9
FINISHED_ROUND = struct.pack("=IHH", 68, 0, 8)
HEADER_SIZE = 104
ATTR_SIZE = 128
TIME_OFFSET = 24


def sample(cpu: int) -> bytes:
    chain = [random.getrandbits(47) for _ in range(random.randint(1, 8))]
    pid = random.randint(100, 120)
    body = struct.pack(f"=QIIQQQQQ{len(chain)}Q", chain[0], pid, pid, 0,
                       random.randint(1, len(CONFIGS)), cpu, 250000,
                       len(chain), *chain)
    return struct.pack("=IHH", RECORD_SAMPLE, 2, 8 + len(body)) + body


def events() -> tuple[bytes, bytes]:
    """The ids, which follow the header, and the attrs that point to them."""
    ids = attrs = b""
    for number, config in enumerate(CONFIGS, 1):
        attrs += struct.pack("=IIQQQQQ", 1, ATTR_SIZE, config, 250000,
                             SAMPLE_TYPE, FORMAT_ID,
                             SAMPLE_ID_ALL).ljust(ATTR_SIZE, b"\0")
        attrs += struct.pack("=QQ", HEADER_SIZE + len(ids), 8)
        ids += struct.pack("=Q", number)
    return ids, attrs


def main() -> None:
    random.seed(1)
    block = bytearray()
    times = []
    for cpu in range(CPUS):
        for number in range(SAMPLES_PER_RING):
            times.append(((len(block) + TIME_OFFSET) // 8,
                          number * CPUS + cpu + 1))
            block += sample(cpu)
    block += FINISHED_ROUND
    words = memoryview(block).cast("Q")

    rounds = ROUNDS
    if len(sys.argv) > 2:
        rounds = round(int(sys.argv[2]) * 1e6 / len(block))

    ids, attrs = events()
    start = HEADER_SIZE + len(ids)
    header = struct.pack("=8s6Q", b"PERFILE2", HEADER_SIZE, ATTR_SIZE + 16,
                         start, len(attrs), start + len(attrs),
                         rounds * len(block))
    with open(sys.argv[1], "wb") as file:
        file.write(header.ljust(HEADER_SIZE, b"\0") + ids + attrs)
        for base in range(0, rounds * len(times), len(times)):
            for word, time in times:
                words[word] = base + time
            file.write(block)


main()
