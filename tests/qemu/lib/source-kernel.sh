# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Small kernels, built from Debian's source and the fragments in config/.

source_kernel_config()
{
	local name

	for name in "${configs[@]}"; do
		grep '^CONFIG_' "$TOP/tests/qemu/config/$name.config"
	done
}

build_source_kernel()
{
	local folder=$1 source dropped make

	require bc bison flex libelf-dev lz4 perl
	source=$(cached "linux-source-$source_version" 1 unpack_linux_source "$source_version" \
		--exclude='*/drivers/gpu/drm/amd/include')
	make=(make -s -C "$source" "O=$folder" "${kernel_flags[@]}" "${kernel_only_flags[@]}")

	source_kernel_config >"$folder/wanted.config"
	"${make[@]}" "KCONFIG_ALLCONFIG=$folder/wanted.config" allnoconfig
	# Kconfig silently drops an option whose dependencies are not met.
	if dropped=$(grep -vxFf "$folder/.config" "$folder/wanted.config"); then
		die "lane $lane: the kernel's configuration refused ${dropped//$'\n'/ }"
	fi

	say "Building the $lane kernel, once: this takes several minutes"
	nice -n 19 "${make[@]}" "-j$(nproc)" "${boot_image##*/}" modules
}

# Sets kdir and image.
prepare_source_kernel()
{
	local boot_image

	case $arch in
	x86_64)	boot_image=arch/x86/boot/bzImage ;;
	arm64)	boot_image=arch/arm64/boot/Image ;;
	arm)	boot_image=arch/arm/boot/zImage ;;
	esac
	kdir=$(cached "kernel-$lane" "$source_version $(source_kernel_config)" build_source_kernel)
	image=$kdir/$boot_image
}
