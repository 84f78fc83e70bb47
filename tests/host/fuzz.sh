#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short, seeded run of each fuzzer.  make fuzz runs them for longer.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

runs=10000
for fuzzer in "$REPO"/tests/fuzz/*.c; do
	name=$(basename "$fuzzer" .c)
	text=$(FUZZ=$name FUZZ_RUNS=$runs "$REPO/scripts/fuzz" 2>&1)
	check_match "$name survives $runs inputs" "^Done $runs runs" "$text"
done
finish
