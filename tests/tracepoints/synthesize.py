#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Write a recording, in pipe mode, as a kernel with these formats would have.

usage: synthesize.py ORDER LONG_SIZE RECORDS FORMAT_FILE... >perf.data

ORDER is "little" or "big". RECORDS is "random", or "FIELD=N,N,..." for a
record with each of these values and zeros elsewhere.
"""

import random
import re
import struct
import sys
from pathlib import Path
from typing import Iterator

SAMPLE, ATTR, TRACING_DATA = 9, 64, 66
TRACEPOINT = 2
# IP, TID, TIME, ID, CPU, PERIOD and RAW
SAMPLE_TYPE = 0x5c7
FIELD = rb"field:[^;]*?(\w+)(?:\[[^;]*\])?;\s*offset:(\d+);\s*size:(\d+);"
INTEGERS = {1: "B", 2: "H", 4: "I", 8: "Q"}


def pack(layout: str, *values: int) -> bytes:
    return struct.pack(("<" if sys.argv[1] == "little" else ">") + layout,
                       *values)


def record(kind: int, body: bytes) -> bytes:
    return pack("IHH", kind, 1, 8 + len(body)) + body


def sized(data: bytes) -> bytes:
    return pack("Q", len(data)) + data


def tracing_data(formats: list[tuple[str, bytes]]) -> bytes:
    long_size = int(sys.argv[2])
    page = (b"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            b"\tfield: local_t commit;\toffset:8;\tsize:%d;\tsigned:1;\n"
            b"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
            b"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n"
            % long_size)
    data = (b"\x17\x08Dtracing0.6\0" +
            pack("BBI", sys.argv[1] == "big", long_size, 4096) +
            b"header_page\0" + sized(page) + b"header_event\0" + sized(b"") +
            pack("II", 0, len(formats)) +
            b"".join(system.encode() + b"\0" + pack("I", 1) + sized(text)
                     for system, text in formats) +
            pack("IIQ", 0, 0, 0))
    data += bytes(-len(data) % 8)
    return record(TRACING_DATA, pack("II", len(data), 0)) + data


def payloads(text: bytes, records: str) -> Iterator[bytes]:
    fields = {name.decode(): (int(offset), int(size))
              for name, offset, size in re.findall(FIELD, text)}
    end = max(offset + size for offset, size in fields.values())
    if records == "random":
        yield from (bytes(end), b"\xff" * end, random.randbytes(end + 64),
                    random.randbytes(end // 2))
        return
    name, values = records.split("=")
    offset, size = fields[name]
    for value in values.split(","):
        yield (bytes(offset) + pack(INTEGERS[size], int(value, 0)) +
               bytes(end - offset - size))


def main() -> None:
    random.seed(1)
    formats = [(Path(name).parents[1].name,
                re.sub(rb"\nID: \d+", b"\nID: %d" % number,
                       Path(name).read_bytes()))
               for number, name in enumerate(sys.argv[4:], 1)]
    write = sys.stdout.buffer.write

    write(pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16))
    for number in range(1, len(formats) + 1):
        write(record(ATTR, pack("IIQQQ32xQ", TRACEPOINT, 64, number, 1,
                                SAMPLE_TYPE, number)))
    write(tracing_data(formats))
    for number, (_, text) in enumerate(formats, 1):
        for raw in payloads(text, sys.argv[3]):
            raw += bytes(-(len(raw) + 4) % 8)
            write(record(SAMPLE, pack("QIIQQIIQI", 0, 1, 1, number, number, 0,
                                      0, 1, len(raw)) + raw))


if __name__ == "__main__":
    main()
