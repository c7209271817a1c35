# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's own kernels, unpacked and never installed.

# Debian's build files name /usr/src, /usr/lib and the compiler of their suite.
relocate_headers()
{
	local folder=$1 link

	sed -i -E "s#([ =])/usr/(src|lib)/#\1$folder/usr/\2/#g" "$folder"/usr/src/linux-headers-*/Makefile
	find "$folder/usr/src" "$folder/usr/lib" -type l -lname '/*' | while read -r link; do
		ln -sfn "$folder$(readlink "$link")" "$link"
	done
}

# The newest kernel wants a newer compiler and C library than the machine's.
unpack_toolchain()
{
	local folder=$1 headers=$2 kbuild=$3 compiler

	compiler=$(debian_depends "$headers" '^gcc-[0-9]+' | grep -oE '^gcc-[0-9]+')
	debian_unpack_runnable "$folder" "$compiler" "$kbuild"
	ln -sfn "$compiler" "$folder/usr/bin/gcc"
}

unpack_debian_kernel()
{
	local folder=$1 image release headers kbuild packages

	say "Fetching the $lane kernel from Debian $suite"
	find "$folder" -mindepth 1 -delete
	debian_select "$suite" "$arch"
	image=$(debian_depends "$package" '^linux-image-[0-9]')
	release=${image#linux-image-}
	headers=linux-headers-$release
	kbuild=$(debian_depends "$headers" '^linux-kbuild-')
	packages="$image $headers $(debian_depends "$headers" '^linux-headers-')"
	# In the newest suites the image's package only depends on its parts.
	packages+=" $(debian_depends "$image" "^linux-(base|binary|modules)-[0-9]" 2>/dev/null)" || true
	# shellcheck disable=SC2086 # one package a word
	debian_unpack "$folder" $packages

	debian_select "$suite" "$(host_arch)"
	if [[ $own_toolchain ]]; then
		unpack_toolchain "$folder" "$headers" "$kbuild"
	else
		debian_unpack "$folder" "$kbuild"
	fi
	relocate_headers "$folder"

	collect_modules "$folder/usr/lib/modules/$release" "$folder/guest"
	cp "$(find "$folder" -mindepth 2 -name 'vmlinuz*' -type f -print -quit)" "$folder/vmlinuz"
	rm -rf "${folder:?}"/{boot,usr/lib/modules,usr/lib/linux-image-*}
	ln -s "usr/src/$headers" "$folder/build"
}

# Sets kdir, image and modules.
prepare_debian_kernel()
{
	local folder

	require libelf-dev
	folder=$(cached "kernel-$lane" "$suite $package ${GUEST_MODULES[*]} ${BOOT_MODULES[*]}" \
		unpack_debian_kernel)
	kdir=$folder/build
	image=$folder/vmlinuz
	modules=$folder/guest

	[[ -z $own_toolchain ]] || cross_compile=$folder/usr/bin/
	# BTF for a module takes a matching pahole, and nothing here reads it.
	kernel_flags=("ARCH=$arch" "CROSS_COMPILE=$cross_compile" "CC=${cross_compile}gcc"
		CONFIG_DEBUG_INFO_BTF_MODULES=)
}
