#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Run the test suites, each in a guest of its own or on the host.

What each suite printed is kept in build/tests.
"""

import argparse
import os
import re
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import guest
from common import (ARCH_BUILD, DIE_WITH_PARENT, OUT, REPO, SCRIPTS, Failure,
                    run_main)
from suites import Result, Suite, all_suites, slow_suites

KNOWN_FAILURES = REPO / "tests/known-failures"
LOG_LINES_SHOWN = 60
UNREMARKABLE = re.compile(r"^ok |^# +(RUN|OK) |\[Success\]$|: Ok$")
GUEST_ERRORS = {guest.TIMED_OUT: "timed out",
                guest.BROKEN: "kernel fault, or no exit status"}


def load_known_failures() -> dict[tuple[str, str], str]:
    rows = [re.split(r"\t+", line) for line in
            KNOWN_FAILURES.read_text().splitlines() if re.match(r"\w", line)]
    return {(suite, test): reason for suite, test, reason in rows}


def command_line(suite: Suite) -> list[str]:
    timeout = os.environ.get("TIMEOUT") or str(suite.timeout)
    if suite.guest is None:
        return ["timeout", timeout, "bash", "-c", suite.command]
    return [str(SCRIPTS / "guest.py"), "--timeout", timeout, *suite.guest,
            "--", suite.command]


def judge(suite: Suite, output: str, status: int) -> list[Result]:
    """No list of known failures excuses a suite that ends badly."""
    results = suite.parse(output)
    if status in GUEST_ERRORS:
        results.append(Result("", "fail", GUEST_ERRORS[status]))
    elif not results:
        results.append(Result("", "fail", "reported no result"))
    elif status and all(result.status == "pass" for result in results):
        results.append(Result("", "fail", f"exit status {status}"))

    known = load_known_failures()
    for result in results:
        if result.status == "fail" and (suite.name, result.name) in known:
            result.status = "skip"
            result.reason = ("fails without the series too: " +
                             known[suite.name, result.name])
    return results


class Runner:
    def __init__(self, logs: Path) -> None:
        self.logs = logs
        self.totals: Counter[str] = Counter()
        self.failed: list[str] = []
        self.lock = threading.Lock()

    def run(self, suite: Suite) -> None:
        log = self.logs / f"{suite.name}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        env = os.environ | {"REPO": str(REPO), "OUT": str(OUT)}
        start = time.monotonic()
        with open(log, "wb") as file:
            status = subprocess.call(
                DIE_WITH_PARENT + command_line(suite), env=env, stdout=file,
                stderr=subprocess.STDOUT, stdin=subprocess.DEVNULL)
        output = log.read_text(errors="replace")
        with self.lock:
            self.report(suite, judge(suite, output, status), output,
                        time.monotonic() - start)

    def report(self, suite: Suite, results: list[Result], output: str,
               seconds: float) -> None:
        counts = Counter[str](result.status for result in results)
        self.totals += counts
        lines = [f"{'FAIL' if counts['fail'] else 'ok':<6}{suite.name}: "
                 f"{summary(counts)} ({seconds:.0f} s)"]
        for result in results:
            text = ": ".join(filter(None, (result.name, result.reason)))
            if result.status != "pass":
                lines.append(f"        {result.status} {text}")
            if result.status == "fail":
                self.failed.append(f"{suite.name}: {text}")
        if counts["fail"]:
            lines += [f"        | {line}" for line in output.splitlines()
                      if not UNREMARKABLE.search(line)][-LOG_LINES_SHOWN:]
        print("\n".join(lines), flush=True)


def summary(counts: Counter[str]) -> str:
    return (f"{counts['pass']} passed, {counts['fail']} failed, "
            f"{counts['skip']} skipped")


def select(pattern: str) -> list[Suite]:
    choice = slow_suites() if pattern.startswith("full/") else all_suites()
    try:
        suites = [s for s in choice if re.search(pattern, s.name)]
    except re.error as error:
        raise Failure(f"TESTS: {error}") from error
    if not suites:
        raise Failure(f"no suite matches '{pattern}'; see make test LIST=1")
    return suites


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="name the suites")
    parser.add_argument("--command", help="run this in the guest, as a suite "
                        "that prints TAP, instead of the usual ones")
    parser.add_argument("pattern", nargs="?", default="")
    args = parser.parse_args()

    suites = ([Suite("command", args.command)] if args.command
              else select(args.pattern))
    if args.list:
        print("\n".join(suite.name for suite in suites))
        return 0

    runner = Runner(ARCH_BUILD / "tests")
    pool = ThreadPoolExecutor(int(os.environ.get("JOBS") or
                                  len(os.sched_getaffinity(0))))
    try:
        list(pool.map(runner.run, suites))
    except (KeyboardInterrupt, SystemExit):
        # Waiting for the threads would keep their guests alive.
        os._exit(130)
    for name in runner.failed:
        print(f"failed: {name}")
    print(summary(runner.totals))
    return 1 if runner.failed else 0


if __name__ == "__main__":
    run_main(main)
