#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The time that closing every tracepoint takes, beside the stock kernel.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

make -s -C "$REPO" stock-kernel
compile tracepoint-close -static
# shellcheck disable=SC2016
command='ulimit -n 8192; ./tracepoint-close $(cat /sys/kernel/tracing/events/*/*/id)'
guest --kernel stock "$command" >stock
guest "$command" >ours
read -r stock_count stock <stock
read -r count ours <ours

echo "stock: $stock_count tracepoints in $stock s; series: $count in $ours s"
verdict 'Speed-up' "$stock / $ours" '>=' 10
