#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Fetch Debian's own 6.12 kernel, which lacks the series, into build/debian."""

import fcntl
import lzma
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BUILD, Failure, run_main, step

ROOT = BUILD / "debian"
BOOT_MODULES = ["virtio_pci", "9pnet_virtio", "9p"]


def newest_package() -> str:
    pattern = r"^linux-image-6\.12\.([0-9]+)\+[a-z0-9+]+-amd64"
    listing = subprocess.check_output(
        ["apt-cache", "search", "--names-only", pattern + "$"], text=True)
    found = list(re.finditer(pattern, listing, re.M))
    if not found:
        raise Failure("apt knows no linux-image-6.12 package; "
                      "run apt-get update")
    return max(found, key=lambda match: int(match[1]))[0]


def download() -> None:
    if not shutil.which("apt-get"):
        raise Failure("KERNEL=debian needs apt-get")
    package = newest_package()
    step("FETCH", package)
    with tempfile.TemporaryDirectory(prefix="debian-", dir=BUILD) as name:
        work = Path(name)
        subprocess.run(["apt-get", "-q", "download", package], cwd=work,
                       check=True, stdout=sys.stderr)
        subprocess.run(["dpkg-deb", "-x", next(work.glob("*.deb")),
                        work / "root"], check=True)
        (work / "root").rename(ROOT)


def load_order(names: list[str]) -> list[bytes]:
    """These modules and those they need, unless built in, the needed first."""
    files = {path.name.partition(".")[0].replace("-", "_"): path
             for path in ROOT.rglob("*.ko*")}
    modules: dict[str, bytes] = {}

    def add(name: str) -> None:
        if name in modules or name not in files:
            return
        data = files[name].read_bytes()
        if files[name].suffix == ".xz":
            data = lzma.decompress(data)
        for needed in re.findall(rb"\0depends=([^\0]*)", data):
            for other in needed.decode().replace("-", "_").split(","):
                add(other)
        modules[name] = data

    for name in names:
        add(name)
    return list(modules.values())


def fetch() -> tuple[Path, list[bytes]]:
    BUILD.mkdir(exist_ok=True)
    with open(BUILD / "debian.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ROOT.exists():
            download()
    return next(ROOT.glob("boot/vmlinuz-*")), load_order(BOOT_MODULES)


def main() -> int:
    fetch()
    return 0


if __name__ == "__main__":
    run_main(main)
