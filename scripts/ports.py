# SPDX-License-Identifier: GPL-2.0
"""The hunks of a patch that differ on another base, such as 7.3.

They lie in patches/7.3, under the file name of the patch.  Such a port has any
remarks for the mail, a line "Omit: FIRST WORDS" for each paragraph of the
message that is not true on this base, a line "Replaces: FILE DIGEST" for each
hunk that this base does without, and the hunks that it takes instead.  The
patch's other hunks serve both bases.
"""

import difflib
import hashlib
import re
from dataclasses import dataclass

from common import Failure

OMIT = re.compile(r"^Omit: (.+)\n", re.M)


@dataclass(frozen=True)
class Hunk:
    path: str
    text: str

    @property
    def key(self) -> str:
        """Names the hunk, wherever in its file it may move."""
        body = self.text.partition("\n")[2].encode(errors="surrogateescape")
        return f"{self.path} {hashlib.sha1(body).hexdigest()[:12]}"


def parse(diff: str) -> list[Hunk]:
    parts = re.split(r"^--- a/([^\t\n]+).*\n\+\+\+ .*\n", diff, flags=re.M)
    return [Hunk(path, text) for path, hunks in zip(parts[1::2], parts[2::2])
            for text in re.split(r"^(?=@@ )", hunks, flags=re.M) if text]


def join(hunks: list[Hunk]) -> str:
    diff = previous = ""
    for hunk in hunks:
        if hunk.path != previous:
            diff += f"--- a/{hunk.path}\n+++ b/{hunk.path}\n"
        diff += hunk.text
        previous = hunk.path
    return diff


def remarks(port: str) -> str:
    text = re.split(r"^(?:Replaces: |--- a/)", port, flags=re.M)[0].strip()
    return text and text + "\n"


def message(shared: str, port: str) -> str:
    """For the mail.  git am leaves out the remarks, which follow "---"."""
    for words in OMIT.findall(port):
        shared, found = re.subn(rf"(?<=\n)\n{re.escape(words)}.*\n(.+\n)*",
                                "", shared)
        if not found:
            raise Failure(f"a port omits the paragraph '{words}...', which "
                          f"'{shared.splitlines()[0]}' does not have")
    rest = OMIT.sub("", remarks(port))
    return shared + (rest and f"---\n{rest}")


def replaced(port: str) -> set[str]:
    return set(re.findall(r"^Replaces: (\S+ \S+)", port, re.M))


def combine(shared: str, port: str) -> str:
    """Two diffs in a row, as each has the line numbers of its own base."""
    unwanted = replaced(port)
    return (join([hunk for hunk in parse(shared) if hunk.key not in unwanted]) +
            join(parse(port)))


def outdated(shared: str, port: str) -> list[str]:
    """The files in which a replaced hunk has changed since it was ported."""
    gone = replaced(port) - {hunk.key for hunk in parse(shared)}
    return sorted({key.split()[0] for key in gone})


def separate(shared: str, wanted: str, port: str) -> str:
    """A port that turns shared into wanted, with the remarks of the old one."""
    old, new = (sorted(parse(diff), key=lambda hunk: hunk.path)
                for diff in (shared, wanted))
    dropped, added = [], []
    # patch(1) takes the hunks of a file only in their order.
    matcher = difflib.SequenceMatcher(None, [hunk.key for hunk in old],
                                      [hunk.key for hunk in new], False)
    for change, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if change != "equal":
            dropped += old[old_from:old_to]
            added += new[new_from:new_to]
    lines = "".join(f"Replaces: {hunk.key}\n" for hunk in dropped)
    return "\n".join(filter(None, [remarks(port), lines, join(added)]))
