# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Error handling, architecture names and the download cache, for all scripts.

set -euo pipefail
shopt -s inherit_errexit nullglob

TOP=$(realpath "${BASH_SOURCE[0]%/*}/../..")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/pagetrail
# Debian keeps mke2fs and depmod out of an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin
umask 022

# The variables of our own make command line mean something else to the kernel's.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES ARCH CFLAGS LDFLAGS

say()
{
	echo "$*" >&2
}

die()
{
	say "$*"
	exit 1
}

require()
{
	"$TOP/scripts/require-packages" "$@"
}

host_arch()
{
	uname -m | sed 's/aarch64/arm64/; s/armv.*/arm/'
}

debian_arch()
{
	case $1 in
	x86_64)	echo amd64 ;;
	arm64)	echo arm64 ;;
	arm)	echo armhf ;;
	*)	die "unknown architecture '$1': use x86_64, arm64 or arm" ;;
	esac
}

gnu_triplet()
{
	case $1 in
	x86_64)	echo x86_64-linux-gnu ;;
	arm64)	echo aarch64-linux-gnu ;;
	arm)	echo arm-linux-gnueabihf ;;
	esac
}

# require_compiler ARCH
require_compiler()
{
	if [[ $1 == "$(host_arch)" ]]; then
		require gcc libc6-dev
	else
		require "gcc-$(gnu_triplet "$1" | tr _ -)" "libc6-dev-$(debian_arch "$1")-cross"
	fi
}

# cached NAME INPUTS FUNCTION [ARGUMENT...]
#
# Prints the path of a cache folder, which "FUNCTION FOLDER ARGUMENT..." fills
# the first time. Other INPUTS give another folder, so checkouts of different
# versions can share the cache. After an interruption FUNCTION runs again on
# what it left behind.
cached()
{
	local folder

	folder=$CACHE/$1-$(sha256sum <<<"$2" | cut -c 1-8)
	if [[ ! -e $folder/.complete ]]; then
		mkdir -p "$folder"
		# shellcheck disable=SC2094 # the folder is opened only to lock it
		(
			if ! flock -n 9; then
				say "Waiting for another process to finish $folder"
				flock 9
			fi
			if [[ ! -e $folder/.complete ]]; then
				"$3" "$folder" "${@:4}" >&2
				touch "$folder/.complete"
			fi
		) 9<"$folder"
	fi
	echo "$folder"
}

# Keeps the file's time when its content stays the same, for make's sake.
write_if_changed()
{
	local content

	content=$(cat)
	mkdir -p "${1%/*}"
	[[ -e $1 && $(<"$1") == "$content" ]] || echo "$content" >"$1"
}
