#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The marker selftest, with its prctl and ioctl, as a 32-bit program.
set -eu

share=$(mktemp -d "$REPO/build/share/compat.XXXXXX")
trap 'rm -rf "$share"' EXIT
chmod 755 "$share"

gcc -m32 -O2 -pthread -D_FILE_OFFSET_BITS=64 -isystem "$OUT/include" -o "$share/marker" \
	"$REPO/build/linux/tools/testing/selftests/perf_events/marker.c"
"$REPO/scripts/guest.py" "$share/marker"
