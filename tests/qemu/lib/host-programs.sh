# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Puts this machine's programs in the guest, at the paths that they have here.

# Stages a file or folder, and a link to it if PATH leads there through one.
stage_host_path()
{
	local path real

	path=$(realpath -ms "$1")
	real=$(realpath -m "$1")
	case $real in
	/ | /dev | /dev/* | /proc | /proc/* | /sys | /sys/*) return ;;
	esac
	stage "$real" "$real"
	if [[ ! $root$path -ef $root$real ]]; then
		mkdir -p "$(dirname "$root$path")"
		ln -sfnr "$root$real" "$root$path"
	fi
}

# Prints the installed package that owns FILE and all that it depends on.
owning_packages()
{
	local package

	package=$(dpkg-query -S "$1" "${1#/usr}" 2>/dev/null | sed -n '/^diversion/d; s/[:,].*//p; q') ||
		true
	[[ $package ]] || return 0
	apt-cache depends --recurse --installed --important "$package" | grep '^[a-z0-9]'
}

# A program needs more than its libraries: an interpreter has its standard
# library, a compiler its passes. Its package knows.
stage_owning_packages()
{
	local packages file

	packages=$(owning_packages "$1")
	[[ $packages ]] || return 0
	# shellcheck disable=SC2086 # one package a word
	{ dpkg-query -L $packages 2>/dev/null || true; } | grep '^/' |
		grep -vE '^/usr/share/(doc|info|locale|man)/' | while read -r file; do
		if [[ -f $file && -r $file ]]; then
			echo "${file#/}"
			# Python's bytecode is made on installation and belongs to no package.
			[[ $file != *.py ]] || compgen -G "${file%/*}/__pycache__" | cut -c 2- || true
		elif [[ -L $file && ! -e $root$file ]]; then
			echo "${file#/}"
		fi
	done | sort -u | tar -c -C / -T - | tar -x -C "$root" --keep-directory-symlink
}

# stage_host_program NAME_OR_PATH
stage_host_program()
{
	local program interpreter argument library

	[[ $arch == "$(host_arch)" ]] ||
		die "$1 is a program of this machine and lane $lane is $arch: use FILES= or PACKAGES="
	program=$(type -P "$1") || die "cannot put $1 in the guest: it is not a program on PATH"
	stage_owning_packages "$(realpath "$program")"
	stage_host_path "$program"
	[[ $1 == */* || $program == /usr/*bin/* ]] || ln -sfr "$root$program" "$root/usr/local/bin/$1"

	if [[ $(head -c 2 "$program" | tr -d '\0') == '#!' ]]; then
		read -r interpreter argument _ < <(head -n 1 "$program" | cut -c 3-)
		[[ $interpreter != */env ]] || interpreter=$argument
		stage_host_program "$interpreter"
	else
		for library in $(ldd "$program" 2>/dev/null | grep -oE '/[^ ]+'); do
			stage_host_path "$library"
		done
	fi
}
