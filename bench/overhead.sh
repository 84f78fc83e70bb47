#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The instructions that the series adds where it is not used, and with tags.

# shellcheck source=bench/lib.sh
. "$REPO/bench/lib.sh"

make -s -C "$REPO" stock-kernel
compile overhead -static
# A random address space changes the cost of a fork by several percent.
run='setarch -R /tmp/overhead'
each="cp overhead /tmp; $run sample; $run switch; $run fork"
guest --icount 1 --kernel stock "$each" >before
guest --icount 1 "$each; $run tagged" >ours
mapfile -t stock <before
mapfile -t ours <ours

names=('a sampled system call' 'a context switch' 'a fork, exit and wait')
printf '%-26s %10s %10s\n' 'Instructions for' Stock Series
for i in 0 1 2; do
	printf '%-26s %10d %10d\n' "${names[i]}" "${stock[i]}" "${ours[i]}"
done
printf '%-26s %10s %10d\n\n' 'the first, with a tag' '' "${ours[3]}"

verdict 'Instructions added to an untagged record' $((ours[0] - stock[0])) '<=' 5
verdict 'Instructions added to a tagged record' $((ours[3] - stock[0])) '<=' 5
for i in 0 1 2; do
	verdict "Series / stock, ${names[i]}" "${ours[i]} / ${stock[i]}" '<=' 1.01
done
