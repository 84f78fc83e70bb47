# SPDX-License-Identifier: GPL-2.0
"""The skips and failures that are expected here.

tests/expected-skips describes the format of the lists.
"""

import os
import re
from pathlib import Path

import guest
from common import ARCH, BASE_NAME, BASE_NAMES, REPO, Failure


def guest_has_pmu() -> bool:
    """KVM passes on no PMU of a hybrid CPU, which has none called "cpu"."""
    switch = Path("/sys/module/kvm/parameters/enable_pmu")
    return (guest.has_kvm() and
            Path("/sys/bus/event_source/devices/cpu").exists() and
            not (switch.exists() and switch.read_text().startswith("N")))


def host_is_paranoid() -> bool:
    setting = Path("/proc/sys/kernel/perf_event_paranoid")
    return not setting.exists() or (os.geteuid() != 0 and
                                    int(setting.read_text()) > 2)


def conditions() -> dict[str, bool]:
    """None of them asks the programs or the kernel that are being tested."""
    kernel = os.environ.get("KERNEL")
    return {
        "always": True,
        "x86_64": ARCH == "x86_64",
        "arm64": ARCH == "arm64",
        **{name: name == BASE_NAME for name in BASE_NAMES},
        "debug": kernel == "debug",
        "7.3-debug": BASE_NAME == "7.3" and kernel == "debug",
        "rt": kernel == "rt",
        "no-series": kernel in ("stock", "debian"),
        "kvm": guest.has_kvm(),
        "no-pmu": not guest_has_pmu(),
        "one-cpu": "1" in (os.environ.get("CPUS"), os.environ.get("ICOUNT")),
        "guest-user": (os.environ.get("GUEST_USER") or "root") != "root",
        "host-user": os.geteuid() != 0,
        "host-paranoid": host_is_paranoid(),
        "no-data": not (REPO.parent / "shared/data").is_dir(),
    }


class Expectations:
    """The lines of a list whose conditions hold."""

    def __init__(self, path: Path) -> None:
        self.entries: list[tuple[re.Pattern[str], str]] = []
        holds = conditions()
        applies = False
        for line in path.read_text().splitlines():
            if section := re.fullmatch(r"\[(.*)\]", line):
                names = section[1].split(", ")
                if unknown := set(names) - holds.keys():
                    raise Failure(f"{path}: no such condition: {min(unknown)}")
                applies = any(holds[name] for name in names)
            elif applies and line and not line.startswith("#"):
                pattern, _, note = line.partition("\t")
                regex = ".*".join(map(re.escape, pattern.split("*")))
                self.entries.append((re.compile(regex), note.strip()))

    def find(self, text: str) -> str | None:
        """The note of the first line that matches, or None."""
        for regex, note in self.entries:
            if regex.fullmatch(text):
                return note
        return None
