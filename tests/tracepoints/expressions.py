#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Write random C expressions twice: as print formats and as a program.

usage: expressions.py LONG_SIZE FOLDER >program.c

The fields overlap, so that the value of "q" sets them all. The program prints
each format's text for each such value among its arguments.
"""

import random
import sys
from pathlib import Path

EVENTS = 200
EXPRESSIONS_PER_EVENT = 10
DEPTH = 4
TYPES = ["char", "signed char", "unsigned char", "short", "unsigned short",
         "int", "unsigned int", "long", "unsigned long", "long long",
         "unsigned long long", "_Bool"]
NUMBERS = ["0", "1", "7", "255", "017", "2147483647", "2147483648",
           "0x80000000", "0xffffffff", "0x100000000", "0x7fffffffffffffff"]
SUFFIXES = ["", "", "", "u", "l", "UL", "LL", "ull"]
OPERATORS = "+ - * & | ^ < > <= >= == != && ||".split()


def fields(long_size: int) -> list[tuple[str, str, int]]:
    return [("signed char", "c", 1), ("unsigned char", "b", 1),
            ("short", "s", 2), ("unsigned short", "h", 2), ("int", "i", 4),
            ("unsigned int", "u", 4), ("long", "l", long_size),
            ("unsigned long long", "q", 8)]


def operand(depth: int) -> str:
    """Nothing in it is undefined, given -fwrapv.

    A divisor is at least 2, because gcc may negate it and trap on -1.
    """
    if not depth:
        if random.random() < 0.7:
            return "REC->" + random.choice("cbshiulq")
        return random.choice(NUMBERS) + random.choice(SUFFIXES)
    a, b, c = (chain(random.randrange(depth)) for _ in range(3))
    return random.choice([
        f"({a})", f"- ({a})", f"~({a})", f"!({a})", f"sizeof({a})",
        f"({random.choice(TYPES)})({a})", f"({a} ? {b} : {c})",
        f"(({a}) ?: {b})", f"({a} {random.choice('/%')} ((({b}) & 63) + 2))",
        f"({a} {random.choice(['<<', '>>'])} (({b}) & 15))",
        f"({{ typeof({a}) x = {a}; x {random.choice('+*|')}= {b}; x; }})"])


def chain(depth: int) -> str:
    """Without parentheses, so that precedence decides."""
    text = operand(depth)
    for _ in range(random.choice([0, 0, 1, 2])):
        text += f" {random.choice(OPERATORS)} {operand(depth)}"
    return text


def print_format() -> str:
    texts: list[str] = []
    while len(texts) < EXPRESSIONS_PER_EVENT:
        text = chain(random.randrange(DEPTH))
        if len(text) < 300:
            texts.append(f"(long long)({text})")
    return f'"{" ".join(["%llx"] * len(texts))}", {", ".join(texts)}'


def main() -> None:
    random.seed(1)
    members = fields(int(sys.argv[1]))
    declarations = "".join(
        f"\tfield:{kind} {name};\toffset:8;\tsize:{size};"
        f"\tsigned:{int('unsigned' not in kind)};\n"
        for kind, name, size in members)

    print("#include <stdio.h>\n#include <stdlib.h>\nunion {",
          *(f"{kind} {name};" for kind, name, _ in members),
          "} REC[1];\nint main(int argc, char **argv) {")
    for number in range(EVENTS):
        text = print_format()
        folder = Path(sys.argv[2], f"event{number:03}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "format").write_text(
            f"name: {folder.name}\nID: 1\nformat:\n"
            "\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\n"
            f"{declarations}\nprint fmt: {text}\n")
        print("for (int i = 1; i < argc; i++) {",
              "REC->q = strtoull(argv[i], NULL, 0);",
              f'printf({text}); puts(""); }}')
    print("}")


if __name__ == "__main__":
    main()
