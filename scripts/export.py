#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Join each patch with its new files into a mail for "git am", by topic."""

import argparse
import re
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path

import base
import growth
import ports
import stack
from common import (BASE, BASE_NAME, KERNEL_OUT, PORTED, REPO, Failure,
                    run_main, step)
from series import (Patch, encode, files_in, is_tool, load_series,
                    read_text, unlisted_files)
from topics import MAX_ADDED_LINES, Topic, load_topics

# A patch for a stable kernel names it, and one for mainline does not.
PREFIX = "PATCH" if PORTED else f"PATCH {BASE_NAME}.y"


def git(work: Path, *args: str | Path, text: str = "") -> str:
    return subprocess.run(["git", "-C", work, *args], input=encode(text),
                          stdout=subprocess.PIPE, check=True).stdout.decode()


def configured_author() -> tuple[str, str]:
    name, email = (subprocess.run(
        ["git", "-C", REPO, "config", f"user.{key}"], text=True,
        stdout=subprocess.PIPE).stdout.strip() for key in ("name", "email"))
    if not name or not email:
        raise Failure("the mails need an author: set user.name and "
                      "user.email with git config")
    return name, email


def commit(work: Path, message: str) -> None:
    git(work, "add", "-Af")
    git(work, "commit", "-q", "--no-verify", "--no-gpg-sign",
        "--cleanup=whitespace", "-F", "-", text=message)


def commit_patch(work: Path, patch: Patch, series: list[Patch]) -> None:
    if not stack.apply(patch.hunks, work, "-F0"):
        raise Failure(f"patches/{patch.name} does not apply to "
                      f"Linux {base.version()}")
    place = series.index(patch)
    for path in growth.changed_files(patch, series[:place]):
        (work / path).parent.mkdir(parents=True, exist_ok=True)
        (work / path).write_bytes(
            encode(growth.text_before(path, series[place + 1:])))
        shutil.copymode(REPO / path, work / path)
    commit(work, ports.message(patch.message, patch.port))

    added = sum(int(line.split()[0]) for line in git(
        work, "show", "--format=", "--numstat").splitlines())
    if added > MAX_ADDED_LINES:
        raise Failure(f"patches/{patch.name} adds {added} lines, and a patch "
                      f"may add {MAX_ADDED_LINES}")


def checkpatch_notes(paths: list[str], mails: str) -> str:
    """Why we do not follow checkpatch in these files, where we do not."""
    text = (REPO / "configs/checkpatch.ignore").read_text()
    rows = [line.split("\t") for line in text.splitlines() if "\t" in line]
    notes = [textwrap.fill(f"{kind}: {reason}.", 72, initial_indent=" - ",
                           subsequent_indent="   ")
             for kind, files, reason, *signs in rows
             if any(re.search(files, path) for path in paths) and
             all(re.search(sign, mails, re.M) for sign in signs)]
    if not notes:
        return ""
    return "\n".join(["checkpatch --strict may report:\n", *notes])


def mailing_lists(paths: list[str]) -> str:
    # It is slow for each file, and the tools are maintained by the folder.
    distinct = {Path(path).parts[:3] if is_tool(path) else path: path
                for path in paths}
    lists = subprocess.run(
        ["scripts/get_maintainer.pl", "--no-m", "--no-r", "--no-git",
         "--no-git-fallback", "--no-fixes", "--no-rolestats"],
        input="".join(f"+++ b/{path}\n" for path in distinct.values()),
        cwd=BASE, text=True, stdout=subprocess.PIPE, check=True).stdout.split()
    return "\n  ".join(["get_maintainer.pl names these lists for the files:\n",
                        *lists])


def write_topic(work: Path, topic: Topic, into: Path) -> None:
    """Its patches are the last commits."""
    count = len(topic.patches)
    git(work, "format-patch", "-q", "--cover-letter", "--no-signature",
        "--no-signoff", "--no-base", "--zero-commit", "--no-renames",
        f"--subject-prefix={PREFIX}", "-o", into, f"-{count}")
    cover = into / "0000-cover-letter.patch"
    paths = git(work, "diff", "--name-only", f"HEAD~{count}").split()
    mails = "".join(map(read_text, into.iterdir()))
    body = filter(None, [topic.blurb, topic.prerequisites,
                         f"Its base is Linux {base.version()}.",
                         checkpatch_notes(paths, mails), mailing_lists(paths)])
    cover.write_text(
        cover.read_text().replace("*** SUBJECT HERE ***", topic.subject)
        .replace("*** BLURB HERE ***", "\n\n".join(body)))


def export(into: Path, author: tuple[str, str]) -> list[Topic]:
    series = [patch for patch in load_series() if not patch.skipped]
    if orphans := unlisted_files():
        raise Failure(f"no patch has a New-file line for {', '.join(orphans)}")
    for patch in series:
        if fault := patch.port_fault():
            raise Failure(fault)
    topics = load_topics(series)
    base.remove(into)

    # A repository of just the files that we touch gives the same mails.
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        git(work, "init", "-q", "-b", "series")
        git(work, "config", "user.name", author[0])
        git(work, "config", "user.email", author[1])
        stack.copy_from_base({path for patch in series
                              for path in files_in(patch.hunks)}, work)
        commit(work, f"Linux {base.version()}")
        for topic in topics:
            for patch in topic.patches:
                commit_patch(work, patch, series)
            write_topic(work, topic, into / topic.name)
    return topics


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", type=Path, metavar="FOLDER", help="write "
                        "mails that are only to be checked, with no author")
    args = parser.parse_args()
    if args.check:
        export(args.check.resolve(), ("Unsent", "unsent@example.invalid"))
    else:
        topics = export(KERNEL_OUT / "series", configured_author())
        count = sum(len(topic.patches) for topic in topics)
        step("SERIES", f"{count} patches in {len(topics)} series in "
             f"{(KERNEL_OUT / 'series').relative_to(REPO)}")
    return 0


if __name__ == "__main__":
    run_main(main)
