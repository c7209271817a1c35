# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The guest's initramfs and disks. None of this needs root.

# Busybox is static, so no library is in the cache until a test runs a program.
USERLAND_PACKAGES=(busybox-static sqlite3 python3 binutils e2fsprogs dosfstools btrfs-progs
	xfsprogs erofs-utils f2fs-tools squashfs-tools)
# Newer mke2fs turns on features that old kernels refuse to mount.
EXT4_OPTIONS=(-q -F -t ext4 -b 4096 -O '^metadata_csum,^metadata_csum_seed,^orphan_file'
	-E 'root_owner=0:0,lazy_journal_init')

unpack_userland()
{
	local folder=$1

	shift
	find "$folder" -mindepth 1 -delete
	say "Fetching the guest's $arch programs from Debian $BASE_SUITE"
	debian_select "$BASE_SUITE" "$arch"
	# shellcheck disable=SC2046 # one package a word
	debian_unpack "$folder" $(debian_closure "$@")
	mkdir -p "$folder"/{dev,etc,mnt,opt/guest,out,proc,root,run,scratch,sys,tmp,var/tmp} \
		"$folder"/usr/local/{bin,sbin}
	printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh >"$folder/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$folder/etc/group"
}

# Starts $root as hard links to the cache. Replace its files; never edit them.
stage_userland()
{
	local packages userland

	read -ra packages <<<"${USERLAND_PACKAGES[*]} ${PACKAGES:-}"
	userland=$(cached "userland-$arch" "${packages[*]}" unpack_userland "${packages[@]}")
	cp -al "$userland" "$root"
	[[ -z $modules ]] || cp -a "$modules/lib/modules" "$root/usr/lib"
}

# stage SOURCE GUEST_PATH
stage()
{
	[[ -e $1 ]] || die "cannot put $1 in the guest: there is no such file"
	mkdir -p "$(dirname "$root$2")"
	cp -RHT --remove-destination --preserve=mode,timestamps "$1" "$root$2"
}

make_initramfs()
{
	local folder=$work/initramfs module

	mkdir -p "$folder"/{bin,dev,modules,proc,root,sys}
	cp "$root/bin/busybox" "$folder/bin"
	cp "$TOP/tests/qemu/guest/early-init" "$folder/init"
	touch "$folder/modules/order"
	if [[ ${early_module:-} ]]; then
		cp "${early_module%% *}" "$folder/modules/early.ko"
		echo "early.ko ${early_module#* }" >"$folder/modules/order"
	fi
	if [[ $modules ]]; then
		cat "$modules/boot-modules" >>"$folder/modules/order"
		while read -r module; do
			cp "$modules"/lib/modules/*/"$module" "$folder/modules"
		done <"$modules/boot-modules"
	fi
	(cd "$folder" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs.cpio"
}

# The images are sparse, so their sizes cost nothing.
make_disks()
{
	truncate -s "$(($(du -sm "$root" | cut -f 1) + 2048))M" "$work/root.img"
	truncate -s 4G "$work/scratch.img" "$work/result.img"
	truncate -s 512M "$work/swap.img"

	mke2fs "${EXT4_OPTIONS[@]}" -O ^has_journal -d "$root" "$work/root.img"
	case $scratch_type in
	ext4)	mke2fs "${EXT4_OPTIONS[@]}" "$work/scratch.img" ;;
	vfat)	require dosfstools && mkfs.vfat -F 32 "$work/scratch.img" >/dev/null ;;
	esac
}
