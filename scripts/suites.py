# SPDX-License-Identifier: GPL-2.0
"""Find the test suites."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from common import ARCH, ARCH_BUILD, BUILD, KERNEL_OUT, REPO, TREE
from results import (SHELL_SKIPPED, Result, parse_libperf, parse_perf_test,
                     parse_shell, parse_tap, parse_upstream_shell)
from series import new_files

SELFTESTS = "tools/testing/selftests/perf_events"
PERF_SHELL_TESTS = "tools/perf/tests/shell/"
# Stock cases that take minutes when emulated, in tables and in objdump.
SLOW_PERF_TESTS = r"PMU JSON\|Object code reading"
ATTR_TEST = "Setup struct perf_event_attr"
# Upstream's shell tests that read samples, and take little time.
QUICK_UPSTREAM_TESTS = ("diff", "pipe_test", "record", "record_sideband",
                        "record+zstd_comp_decomp",
                        "test_perf_data_converter_json")
# These do not check what they need, and would fail or hang.
UNFIT_UPSTREAM_TESTS = {
    "daemon": "the guest has no CONFIG_INOTIFY_USER",
    "ftrace": "the guest has no CONFIG_FUNCTION_TRACER",
    "record_offcpu": "it counts the waits for a busy host's files against perf",
}
# The selftests that need the test PMU, with its parameters.
LOAD_TEST_PMU = {
    name: f'insmod "$PERF_TEST_MODULES/test_perf_pmu.ko" {parameters}; '
    for name, parameters in (("counter_read", "scoped=1"),
                             ("record_tag", "cores=1"))}


@dataclass
class Suite:
    name: str
    command: str
    parse: Callable[[str], list[Result]] = parse_tap
    # Options of guest.py, or None to run on the host.
    guest: Sequence[str] | None = ()
    timeout: int = 900
    # The exit status with which it skips all that is left of it.
    skip_status: int = 0


def skipped(name: str, reason: str) -> Suite:
    return Suite(name, shlex.join(["echo", f"1..0 # SKIP {reason}"]),
                 guest=None)


def sigtrap_suites(name: str, program: str) -> Iterator[Suite]:
    slow = "signal_stress_with_disable"
    if ARCH == "arm64":
        yield skipped(name, "arm64 cannot signal from a breakpoint; "
                      "see BP_SIGNAL_IS_SUPPORTED in perf")
    elif os.environ.get("KERNEL") == "debug":
        yield Suite(name, f"{program} -T {slow}")
        yield skipped(f"{name}.{slow}", "it takes over a minute on this "
                      "kernel, and its harness allows 30 s")
    else:
        yield Suite(name, program)


def selftests() -> Iterator[Suite]:
    for source in sorted((TREE / SELFTESTS).glob("*.c")):
        name = f"selftests/{source.stem}"
        program = shlex.quote(str(KERNEL_OUT / "selftests" / source.stem))
        if source.stem == "sigtrap_threads":
            yield from sigtrap_suites(name, program)
        elif "kselftest" in source.read_text() or source.is_symlink():
            # Races need CPUs that really run in parallel.
            yield Suite(name, LOAD_TEST_PMU.get(source.stem, "") + program,
                        guest=["--mttcg", "1"] * (source.stem == "stress"))


def shell_command(script: str) -> str:
    """perf test would hold back a script's output, and hide its status."""
    return ('cd /tmp; export PERF_EXEC_PATH="$(perf --exec-path)"; '
            f'"$PERF_EXEC_PATH"/tests/shell/{shlex.quote(script)} 2>&1')


def perf_tests() -> Iterator[Suite]:
    left_out = SLOW_PERF_TESTS
    if ARCH == "arm64":
        # It opens "instructions", which the PMU has only under icount.
        left_out += rf"\|{ATTR_TEST}"
        yield Suite("perf/attr", f"cd /tmp; perf test -v 2>&1 '{ATTR_TEST}'",
                    parse_perf_test, guest=["--icount", "1"])

    # Python is to import our module, and not Debian's.
    module = '"$OUT"/lib/python3*/*-packages/perf.so'
    # perf test selects by number or by a part of the description.
    yield Suite("perf/c", f"cd /tmp; ln -s {module}; "
                "perf test 2>&1 $("
                "perf test list 2>&1 | sed -n '/^ *[0-9]*: /p' | "
                "grep -vFf <(for script in "
                '$(find "$OUT/libexec/perf-core/tests/shell" -name "*.sh"); '
                "do sed -n '2,5{/SPDX/d;s/^# *\\(..*\\)/: \\1/p}' $script | "
                f"head -n 1; done) | grep -v '{left_out}' | "
                "cut -d: -f1)", parse_perf_test)
    for path in new_files():
        if path.startswith(PERF_SHELL_TESTS) and "/lib/" not in path:
            script = path.removeprefix(PERF_SHELL_TESTS)
            yield Suite(f"perf/{script.removesuffix('.sh')}",
                        shell_command(script), parse_shell,
                        skip_status=SHELL_SKIPPED)


def upstream_shell_tests(slow: bool) -> Iterator[Suite]:
    """PERF=stock runs them with the unpatched perf."""
    setup = ""
    if os.environ.get("PERF") == "stock":
        setup = f"PATH={shlex.quote(str(ARCH_BUILD / 'stock/bin'))}:$PATH; "
    folder = BUILD / "base" / PERF_SHELL_TESTS
    for path in sorted([*folder.glob("*.sh"), *folder.glob("coresight/*.sh")]):
        script = str(path.relative_to(folder))
        name = script.removesuffix(".sh")
        if (name in QUICK_UPSTREAM_TESTS) == slow:
            continue
        suite = "full/" * slow + f"upstream/{name}"
        if name in UNFIT_UPSTREAM_TESTS:
            yield skipped(suite, UNFIT_UPSTREAM_TESTS[name])
        else:
            yield Suite(suite, f"{setup}{shell_command(script)}; "
                        r"printf '\nstatus %d\n' $?",
                        parse_upstream_shell, timeout=3600 if slow else 900)


def scripts(folder: str, guest: list[str] | None,
            timeout: int = Suite.timeout) -> Iterator[Suite]:
    for script in sorted((REPO / "tests" / folder).glob("*.sh")):
        yield Suite(f"{folder}/{script.stem}", shlex.quote(str(script)),
                    guest=guest, timeout=timeout)


def host_suites() -> Iterator[Suite]:
    if ARCH == "x86_64":
        yield from scripts("no-series", ["--kernel", "debian"])
        yield from scripts("host", None)
    else:
        # The other host/ suites run the programs that were built, on the host.
        yield from (suite for suite in scripts("host", None)
                    if suite.name == "host/tracepoint-text")
        yield from scripts(ARCH, None)


def slow_suites() -> list[Suite]:
    """Those that run only when they are asked for."""
    return [*scripts("full", None, timeout=2 * 3600),
            *upstream_shell_tests(slow=True)]


def all_suites() -> list[Suite]:
    """The slow ones come first, so that the last to end ends early."""
    return [
        *perf_tests(),
        # The arm64 guest lacks the compiler and other tools that they use.
        *(upstream_shell_tests(slow=False) if ARCH == "x86_64" else ()),
        *scripts("guest", []),
        *host_suites(),
        *selftests(),
        Suite("libperf", '"$OUT/libexec/libperf-tests" 2>&1', parse_libperf),
        Suite("libperf-evsel", '"$OUT/libexec/libperf-evsel-test" 2>&1',
              parse_libperf),
    ]
