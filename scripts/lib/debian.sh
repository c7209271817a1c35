# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Unpacks Debian packages of any suite and architecture into a folder. apt runs
# on a private state in the cache: it checks signatures as usual, needs no root
# and changes nothing on the machine.

# The suite of the guests' programs and of the cross builds' libraries.
BASE_SUITE=bookworm

# Where this machine's apt gets the archive "debian" or "debian-security" from.
debian_archive()
{
	local uris

	if [[ ${DEBIAN_MIRROR:-} ]]; then
		echo "$DEBIAN_MIRROR/$1"
		return
	fi
	# shellcheck disable=SC2016 # apt's own variable
	uris=$(apt-get indextargets --no-release-info --format '$(REPO_URI)')
	grep -E -m 1 "/$1(\.list)?/?$" <<<"$uris"
}

# debian_sources SUITE deb|deb-src
debian_sources()
{
	local release=${1%-backports} main security
	local entry="$2 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"

	main=$(debian_archive debian) || die "apt's sources have no Debian mirror: set DEBIAN_MIRROR"
	echo "$entry $main $release main"
	# Bullseye's long-term support no longer has every architecture.
	if [[ $release != bullseye ]] && security=$(debian_archive debian-security); then
		echo "$entry $security $release-security main"
	fi
	[[ $1 == "$release" ]] || echo "$entry $main $1 main"
}

# debian_select SUITE ARCH [src]: points the apt commands that follow at that index.
debian_select()
{
	local state=$CACHE/apt/$1-$2${3:+-$3} arch

	arch=$(debian_arch "$2")
	require debian-archive-keyring xz-utils
	mkdir -p "$state"/{lists/partial,archives/partial,empty}
	debian_sources "$1" "deb${3:+-$3}" | write_if_changed "$state/sources.list"
	APT_STATE=$state
	APT_OPTIONS=(
		-o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
		-o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3
		-o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/empty"
		-o "Dir::Etc::PreferencesParts=$state/empty" -o Dir::Etc::Preferences=/dev/null
		-o "Dir::State=$state" -o Dir::State::status=/dev/null
		-o "Dir::Cache=$state" -o Dir::Cache::pkgcache=pkgcache.bin
		-o Debug::NoLocking=true
	)
	[[ $1 != *-backports ]] || APT_OPTIONS+=(-t "$1")

	# Point releases take packages off the mirror, so an old index is of no use.
	if [[ ! $(find "$state" -maxdepth 1 -name updated -mmin -360) ]]; then
		debian_apt apt-get -qq update --error-on=any ||
			die "cannot read the index of Debian $1: check the network, or set DEBIAN_MIRROR"
		touch "$state/updated"
	fi
}

debian_apt()
{
	LC_ALL=C flock "$APT_STATE" "$1" "${APT_OPTIONS[@]}" "${@:2}"
}

# debian_depends PACKAGE PATTERN: its direct dependencies whose names match.
debian_depends()
{
	debian_apt apt-cache depends --important "$1" | awk '/Depends:/ { print $2 }' | grep -E "$2" ||
		die "Debian's $1 is gone or has no dependency like $2: the lane needs updating"
}

# debian_closure PACKAGE...: those packages and all that they depend on.
debian_closure()
{
	debian_apt apt-get -qq --simulate --no-install-recommends install "$@" |
		awk '$1 == "Inst" { print $2 }'
}

# register_package DATABASE DEB: lets a guest's dpkg see that it has the package.
register_package()
{
	mkdir -p "$1"/{info,updates}
	{
		dpkg-deb --field "$2" Package Version Architecture Maintainer Description Provides
		printf 'Status: install ok installed\n\n'
	} >>"$1/status"
	touch "$1/info/$(dpkg-deb --field "$2" Package).list"
}

# debian_unpack FOLDER PACKAGE...
debian_unpack()
{
	local folder=$1 downloads=$1/.downloads deb

	shift
	rm -rf "$downloads"
	mkdir -p "$downloads" "$folder"/usr/{bin,sbin,lib,lib64}
	# Suites differ in whether a package says /lib or /usr/lib.
	ln -sfn -t "$folder" usr/{bin,sbin,lib,lib64}
	(cd "$downloads" && debian_apt apt-get -qq download "$@") ||
		die "cannot download $*: check the network, or remove $APT_STATE"
	for deb in "$downloads"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$folder" --keep-directory-symlink --no-same-owner \
				--exclude=./usr/share/{doc,man,info,locale,lintian}
		register_package "$folder/var/lib/dpkg" "$deb"
	done
	rm -r "$downloads"
}

# debian_unpack_runnable FOLDER PACKAGE...
#
# Unpacks packages with all that they depend on, and points their programs at
# that loader and those libraries. They then run with no chroot, so without root.
debian_unpack_runnable()
{
	local folder=$1 libraries program loader

	require patchelf
	# shellcheck disable=SC2046 # one package a word
	debian_unpack "$folder" $(debian_closure "${@:2}")

	libraries=$folder/usr/lib/$(gnu_triplet "$(host_arch)")
	find "$folder/usr" -type f -executable ! -name '*.so*' | while read -r program; do
		loader=$(patchelf --print-interpreter "$program" 2>/dev/null) || continue
		patchelf --set-interpreter "$libraries/${loader##*/}" "$program"
		patchelf --force-rpath --set-rpath "$libraries" "$program"
	done
}

# debian_unpack_sources FOLDER SOURCE_PACKAGE...: each into a folder of its name, with Debian's patches.
debian_unpack_sources()
{
	local downloads=$1/.downloads package

	require dpkg-dev
	mkdir -p "$downloads"
	(cd "$downloads" && debian_apt apt-get -qq source --download-only --only-source "${@:2}") ||
		die "cannot download the sources of ${*:2}: check the network, or remove $APT_STATE"
	for package in "${@:2}"; do
		rm -rf "${1:?}/$package"
		# apt has checked them against the signed index.
		dpkg-source --no-check --no-copy -q -x "$downloads/$package"_*.dsc "$1/$package"
	done
	rm -r "$downloads"
}

# unpack_linux_source FOLDER VERSION [TAR ARGUMENT...]
unpack_linux_source()
{
	local package=linux-source-$2

	say "Fetching Debian's $package"
	debian_select "$BASE_SUITE" "$(host_arch)"
	debian_unpack "$1/.package" "$package"
	xz -dc -T0 "$1/.package/usr/src/$package.tar.xz" |
		tar -x -C "$1" --no-same-owner --strip-components=1 --wildcards "${@:3}"
	rm -r "$1/.package"
}
