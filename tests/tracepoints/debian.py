#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Take things out of Debian's kernel package.

usage: debian.py modules FOLDER NAME...   these and what they need, numbered
       debian.py btf FOLDER               like /sys/kernel/btf, for the kernel
                                          and every module with tracepoints
"""

import lzma
import struct
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
import debian_kernel  # noqa: E402
from common import BUILD  # noqa: E402


def btf_section(elf: bytes) -> bytes:
    """Of a little-endian 64-bit file; empty if it has none."""
    table, = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<HHH", elf, 0x3a)
    sections = [struct.unpack_from("<I20xQQ", elf, table + i * size)
                for i in range(count)]
    for name, offset, length in sections:
        if elf.startswith(b".BTF\0", sections[names][1] + name):
            return elf[offset:offset + length]
    return b""


def extract_btf(image: Path, folder: Path) -> None:
    for path in debian_kernel.ROOT.rglob("*.ko*"):
        data = path.read_bytes()
        btf = btf_section(lzma.decompress(data) if path.suffix == ".xz"
                          else data)
        if b"\0btf_trace_" in btf:
            (folder / path.name.partition(".")[0]).write_bytes(btf)

    vmlinux = subprocess.check_output(
        ["sh", BUILD / "linux/scripts/extract-vmlinux", image])
    (folder / "vmlinux").write_bytes(btf_section(vmlinux))


def main() -> None:
    what, folder = sys.argv[1], Path(sys.argv[2])
    image, loaded = debian_kernel.fetch()
    folder.mkdir(parents=True, exist_ok=True)
    if what == "btf":
        extract_btf(image, folder)
        return
    for order, module in enumerate(debian_kernel.load_order(sys.argv[3:])):
        if module not in loaded:
            (folder / f"{order:02}.ko").write_bytes(module)


if __name__ == "__main__":
    main()
