# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A lane is a kernel and the machine that it boots on. $LANE names a file in
# lanes/, or is "custom" for the kernel in $KDIR and $KERNEL.

# shellcheck source=scripts/lib/common.sh
source "${BASH_SOURCE[0]%/*}/../../../scripts/lib/common.sh"
source "$TOP/scripts/lib/debian.sh"
source "$TOP/tests/qemu/lib/debian-kernel.sh"
source "$TOP/tests/qemu/lib/source-kernel.sh"

# What the guest needs to reach its root disk, and what tests may ask for.
BOOT_MODULES=(virtio_pci virtio_mmio virtio_blk virtio_console crc32c_generic ext4)
GUEST_MODULES=(loop overlay btrfs xfs erofs f2fs fuse vfat nls_cp437 nls_ascii nls_utf8
	crc32_generic squashfs ecryptfs ecb)

# collect_modules /lib/modules/RELEASE FOLDER
#
# Copies the modules above and their dependencies to FOLDER/lib/modules, and
# lists those for booting, in order, in FOLDER/boot-modules.
collect_modules()
{
	local release=${1##*/} folder=$2 base=$2/.base target file

	require kmod zstd
	target=$folder/lib/modules/$release
	rm -rf "$base" "$target"
	mkdir -p "$base/lib/modules/$release" "$target"
	# depmod writes beside the modules, and those may not be ours.
	cp -as "$(realpath "$1")"/{kernel,modules.builtin*,modules.order} "$base/lib/modules/$release"
	depmod -b "$base" "$release"

	module_files "$base" "$release" "${BOOT_MODULES[@]}" "${GUEST_MODULES[@]}" | while read -r file; do
		case $file in
		*.ko)	cp "$file" "$target" ;;
		*)	zstd -dcq <"$file" >"$target/$(basename "${file%.*}")" ;;
		esac
	done
	module_files "$base" "$release" "${BOOT_MODULES[@]}" |
		sed -E 's|.*/||; s/\.ko\..*/.ko/' >"$folder/boot-modules"
	cp "$1"/modules.{builtin*,order} "$target"
	depmod -b "$folder" "$release"
	rm -r "$base"
}

# module_files BASE RELEASE NAME...: a kernel that lacks a name is no error.
module_files()
{
	{ modprobe -q -C /dev/null -d "$1" -S "$2" --show-depends -a "${@:3}" || true; } |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
}

custom_kernel_arch()
{
	[[ -r $KDIR/.config ]] ||
		die "$KDIR has no .config: install the kernel's headers, or name a built tree with KDIR="
	sed -nE 's/^CONFIG_(X86_64|ARM64|ARM)=y/\L\1/p' "$KDIR/.config" | grep . ||
		die "KDIR=$KDIR is not configured for x86_64, arm64 or arm"
}

# Sets the lane's variables, without fetching anything.
# shellcheck disable=SC2034 # no script uses them all
read_lane()
{
	local lanes=$TOP/tests/qemu/lanes

	lane=${LANE:-x86_64}
	cpus=2 memory=1G scratch_type=ext4 time_limit=1800
	suite='' package='' own_toolchain=''
	source_version='' configs=() clang='' kernel_only_flags=() module_flags=() symbol_list=''

	if [[ $lane == custom && ${KDIR:-} ]]; then
		arch=$(custom_kernel_arch)
	elif [[ -f $lanes/$lane.lane ]]; then
		# shellcheck source=/dev/null
		source "$lanes/$lane.lane"
	else
		die "no lane is named '$lane'; there are: $(basename -s .lane "$lanes"/*.lane | xargs)"
	fi
	cpus=${CPUS:-$cpus}
	memory=${MEMORY:-$memory}
	time_limit=${TIMEOUT:-$time_limit}
}

# shellcheck disable=SC2034 # only booting needs the image
prepare_custom_kernel()
{
	local extra_flags

	kdir=$(realpath "$KDIR")
	image=${KERNEL:-}
	kernel_flags=("ARCH=$arch" "CROSS_COMPILE=${CROSS_COMPILE-$cross_compile}")
	if grep -qx CONFIG_CC_IS_CLANG=y "$kdir/.config"; then
		kernel_flags+=("LLVM=${LLVM:-1}")
	fi
	read -ra extra_flags <<<"${KFLAGS:-}"
	kernel_flags+=("${extra_flags[@]}")

	if [[ ${MODULES:-} ]]; then
		[[ -d $MODULES/kernel ]] || die "MODULES=$MODULES is not a lib/modules/RELEASE folder"
		modules=$TOP/build/lanes/custom/modules
		rm -rf "$modules"
		collect_modules "$(realpath "$MODULES")" "$modules"
	fi
}

# Fetches or builds the lane's kernel unless it is cached. Sets kdir, image,
# modules (empty when all is built in) and kernel_flags, for the kernel's make.
prepare_lane()
{
	read_lane
	modules=''
	cross_compile=$(gnu_triplet "$arch")-
	# Only Debian gives the native compiler a prefix too.
	[[ $lane != custom || $arch != "$(host_arch)" ]] || cross_compile=''
	kernel_flags=("ARCH=$arch" "CROSS_COMPILE=$cross_compile")
	[[ ${CROSS_COMPILE:-} && $lane == custom ]] || require_compiler "$arch"
	if [[ $clang ]]; then
		require "clang-$clang" "lld-$clang" "llvm-$clang"
		kernel_flags+=("LLVM=-$clang")
	fi

	if [[ $suite ]]; then
		prepare_debian_kernel
	elif [[ $source_version ]]; then
		prepare_source_kernel
	else
		prepare_custom_kernel
	fi
}
