# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Building programs against the installed libperf, the way its users do.

# Not in /tmp, which a guest cannot see.
mkdir -p "$REPO/build/obj"
programs=$(mktemp -d "$REPO/build/obj/libperf-programs.XXXXXX")
# This replaces the trap of tap.sh, if that is in use.
: "${scratch:=$programs}"
trap 'rm -rf "$programs" "$scratch"' EXIT

# usage: build NAME SOURCE [FLAG...]; SOURCE is relative to the checkout
build()
{
	local flags

	read -ra flags < <(PKG_CONFIG_PATH=$OUT/lib/pkgconfig pkg-config --cflags --libs libperf)
	gcc -O2 -g -Wall -Werror "${@:3}" -o "$programs/$1" "$REPO/$2" "${flags[@]}" \
		-Wl,-rpath,"$OUT/lib"
}
