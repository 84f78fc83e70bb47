#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf evaluates a print format's C as the compiler does.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

tests=$REPO/tests/tracepoints
values=0,1,0x80,0xffff,0x80000000,0x8000000000000000,0xffffffffffffffff,0x9e3779b97f4a7c15

for bits in 64 32; do
	if ! gcc -m$bits -xc -o program - <<<'int main() {}' 2>/dev/null || ! ./program; then
		skip "$bits bits" "this machine does not build and run $bits-bit programs"
		continue
	fi
	"$tests/expressions.py" $((bits / 8)) test >program.c
	gcc -m$bits -w -fwrapv -funsigned-char -o program program.c
	# shellcheck disable=SC2086
	check "$bits bits" "$(./program ${values//,/ } || echo 'no program')" \
		"$("$tests/synthesize.py" little $((bits / 8)) q=$values test/*/format |
		   "$OUT/bin/perf" script -i - -F trace:trace)"
done
finish
