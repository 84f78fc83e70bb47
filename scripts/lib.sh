# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the shell scripts share: paths, messages and the way to call kbuild.

set -euo pipefail
# The guest's unprivileged user has to read what we produce.
umask 022

REPO=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
BUILD=$REPO/build
OUT=$BUILD/out
ARCH=x86_64
CONFIGS=("$REPO/configs/guest.config" "$REPO/configs/$ARCH.config")
JOBS=${JOBS:-$(nproc)}

step()
{
	printf '  %-8s%s\n' "$1" "$2" >&2
}

die()
{
	echo "error: $*" >&2
	exit 1
}

# Run a compiler or a makefile of the kernel tree.  The environment is our
# own, because those makefiles take settings from a great many variables.
# Paths are hashed relative to the checkout and the build stamp is fixed, so
# that all checkouts share ccache's results.
isolated()
{
	local name kept=()

	for name in HOME TMPDIR XDG_CACHE_HOME V "${!CCACHE_@}"; do
		[ -z "${!name:-}" ] || kept+=("$name=${!name}")
	done
	env -i "${kept[@]}" PATH="/usr/lib/ccache:/usr/bin:/bin:$PATH" LC_ALL=C \
		CCACHE_BASEDIR="$REPO" CCACHE_NOHASHDIR=1 \
		GIT_CEILING_DIRECTORIES="$REPO" PYTHONDONTWRITEBYTECODE=1 \
		KBUILD_BUILD_TIMESTAMP='Thu Jan  1 00:00:00 UTC 1970' \
		KBUILD_BUILD_USER=build KBUILD_BUILD_HOST=guest \
		KBUILD_BUILD_VERSION=1 "$@"
}

# usage: submake SOURCE OBJECTS ARG...
submake()
{
	mkdir -p "$2"
	isolated make -j"$JOBS" --no-print-directory -C "$1" O="$2" "${@:3}"
}

# usage: kbuild SOURCE OBJECTS ARG...
kbuild()
{
	submake "$1" "$2" ARCH=$ARCH CC="ccache gcc" HOSTCC="ccache gcc" "${@:3}" </dev/null
}

# usage: configure SOURCE OBJECTS
configure()
{
	local wanted=$2/wanted.config ignored

	mkdir -p "$2"
	cat "${CONFIGS[@]}" | cmp -s - "$wanted" && return
	rm -f "$wanted"
	kbuild "$1" "$2" -s tinyconfig
	cat "${CONFIGS[@]}" >>"$2/.config"
	# Kconfig warns of each tinyconfig choice that we override.
	kbuild "$1" "$2" -s olddefconfig 2>&1 |
		sed '/warning: override/d'
	# The last line about a symbol is the one that counts.
	ignored=$(awk -F '[ =]' 'NR == FNR { have[$0]; set[$1]; next }
		       /^CONFIG/ { ignored[$1] = $0 in have ? "" : $0 }
		       /^# CONFIG/ { ignored[$2] = $2 in set ? $0 : "" }
		       END { for (name in ignored) if (ignored[name]) print ignored[name] }' \
		  "$2/.config" "${CONFIGS[@]}")
	[ -z "$ignored" ] || { echo "error: Kconfig ignored: $ignored"; exit 1; }
	cat "${CONFIGS[@]}" >"$wanted"
}
