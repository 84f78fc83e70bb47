#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The example daemon over 10 million records and 10,000 cycles of opening and
# closing its events, under LeakSanitizer.  RECORDS and CYCLES change the size.

set -euo pipefail
# shellcheck source=tests/libperf/build.sh
. "$REPO/tests/libperf/build.sh"

records=${RECORDS:-10000000} cycles=${CYCLES:-10000}
build follow tools/lib/perf/Documentation/examples/follow.c -fsanitize=leak
build soak tests/libperf/soak.c

"$REPO/scripts/guest.py" "cd ${programs@Q}; ./soak ./follow $records $cycles" |
awk -v cycles="$cycles" '
	function row(name, key) {
		printf "%-22s %6d -> %-6d (target: flat)\n", name, v["before_" key], v["after_" key]
	}
	{ v[$1] = $2 }
	END {
		if (!("status" in v))
			exit 1
		printf "%d records, %d cycles\n", v["records"], cycles
		row("private memory, KiB", "kib")
		row("descriptors", "fds")
		row("mapped rings", "rings")
		printf "%-22s %-16s (target: clean)\n", "LeakSanitizer", v["status"] ? "FAILED" : "clean"
	}'
