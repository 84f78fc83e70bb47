#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Porting a patch to another base, with a made-up series and source.

# shellcheck source=tests/tap.sh
. "$REPO/tests/tap.sh"

export BASE=7.3 DEPS=0 XDG_CACHE_HOME=$scratch/cache
unset LINUX_SRC
mkdir -p checkout/patches source/{kernel,tools}
cp -r "$REPO"/{Makefile,scripts} checkout
printf '%s\n' 'VERSION = 7' 'PATCHLEVEL = 3' 'SUBLEVEL = 1' >source/Makefile
seq 30 >old
sed 's/^21$/changed/' old | tee source/kernel/file >source/tools/file

# usage: write_patch FOLDER SED_SCRIPT
write_patch()
{
	printf 'Change %s\n---\n\n' "$1"
	sed "$2" old | diff -u -L "a/$1/file" -L "b/$1/file" old -
} >"checkout/patches/$1.patch"

write_patch kernel 's/^5$/five/; s/^20$/twenty/'
write_patch tools 's/^5$/five/'
printf '%s\n' kernel.patch tools.patch >checkout/patches/series
cd checkout || exit
tree=build/7.3/linux port=patches/7.3/kernel.patch

# usage: words FILE; its lines that are no numbers
words()
{
	grep '[a-z]' "$tree/$1" | xargs
}

echo 'Dir::Etc::SourceList "/dev/null"; Dir::Etc::SourceParts "-";' >../apt.conf
check_fails 'without a source, the message says what to pass' \
	'cannot fetch Linux 7.3: .*; pass LINUX_SRC=path' \
	env APT_CONFIG="$scratch/apt.conf" make tree
check_fails 'an unknown base' "BASE is '7.2', and has to be 6.12 or 7.3" make tree BASE=7.2
check_fails 'the source of another base' 'is Linux 7.3.1, but BASE=6.12 needs 6.12.y' \
	make tree BASE=6.12 LINUX_SRC="$scratch/source"
check_fails 'a patch that needs a port' \
	'kernel.patch does not apply to kernel/file of Linux 7.3.1' \
	make tree LINUX_SRC="$scratch/source"

shared=$(cat patches/kernel.patch)
scripts/quilt push -f >/dev/null
sed -i 's/^20$/twenty/' $tree/kernel/file
scripts/quilt refresh >/dev/null
check 'the port has only the hunk that differs' '1 +twenty' \
	"$(grep -c '^Replaces: kernel/file ' $port) $(grep '^+[a-z]' $port)"
check 'and the patch stays as it was' "$shared" "$(cat patches/kernel.patch)"

rm -r $tree
make tree >log 2>&1
check 'a new tree gets both hunks' 'five twenty changed' "$(words kernel/file)"
check 'but no patch to the tools' 'changed' "$(words tools/file)"
echo 'A remark.' >patches/7.3/tools.patch
make tree >log 2>&1
check 'unless that has a port' 'five changed' "$(words tools/file)"

sed -i 's/^30$/thirty/' $tree/tools/file
scripts/amend tools 2>log
check 'amend adds to the port, below its remarks' 'A remark. +thirty' \
	"$(grep '^A\|^+[a-z]' patches/7.3/tools.patch | xargs)"

sed -i 's/^+five/+fifth/' patches/kernel.patch
make tree >log 2>&1
check 'a change to a shared hunk arrives' 'fifth twenty changed' "$(words kernel/file)"

(cd .. && write_patch kernel 's/^5$/fifth/')
stale='7.3/kernel.patch replaces a hunk for kernel/file that patches/kernel.patch no longer has'
check_fails 'one to a replaced hunk stops the build' "$stale" make tree
check_fails 'and the export' "$stale" scripts/export.py --check ../mails
scripts/quilt push -f >/dev/null
sed -i 's/^twenty$/20/' $tree/kernel/file
scripts/quilt refresh >/dev/null
scripts/quilt push -a >/dev/null
make tree >log 2>&1
check 'until the port is refreshed' '0 fifth changed' "$? $(words kernel/file)"
check 'which leaves none here' tools.patch "$(ls patches/7.3)"

check_fails 'messages are shared' 'leave out BASE=7.3' scripts/quilt header -r

# usage: message PORT
message()
{
	PYTHONPATH=scripts python3 -Bc 'import sys, ports; print(ports.message(*sys.argv[1:]))' \
		$'Subject\n\nOld\nfault.\n\nNew fault.\n' "$1"
}
check 'but for a paragraph that a port omits' $'Subject\n\nNew fault.\n---\nA remark.' \
	"$(message $'Omit: Old\nA remark.\n')"
check_fails 'which has to be there' "paragraph 'Gone...'" message $'Omit: Gone\n'

touch patches/7.3/renamed.patch
check_fails 'a port that has lost its patch' 'renamed.patch is the port of no patch' make tree
finish
