# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The QEMU command line. The guest has no network device.

QEMU_SUITE=trixie

unpack_qemu()
{
	say "Fetching $2 from Debian $QEMU_SUITE"
	find "$1" -mindepth 1 -delete
	debian_select "$QEMU_SUITE" "$(host_arch)"
	debian_unpack_runnable "$@"
}

# find_qemu PACKAGE PROGRAM: starts the qemu array.
#
# Bookworm's QEMU 7.2 can keep a stale translation of code that another CPU is
# patching, as attaching to a tracepoint does, and the guest then dies of a
# stray int3. Running the CPUs in turn would avoid that, but would hide races.
find_qemu()
{
	local major folder

	major=$("$2" --version 2>/dev/null | sed -nE 's/^QEMU emulator version ([0-9]+).*/\1/p') || true
	if ((${major:-0} >= 9)); then
		qemu=("$2")
	else
		folder=$(cached "$1" "$QEMU_SUITE" unpack_qemu "$1")
		qemu=("$folder/usr/bin/$2" -L "$folder/usr/share/qemu" -L "$folder/usr/share/seabios")
	fi
}

# Nested virtualization can offer a /dev/kvm that opens and then runs nothing,
# so the probe boots a kernel as far as its panic for want of a root disk.
probe_kvm()
{
	timeout -k 1 10 "${qemu[@]}" -accel kvm -cpu host -serial "file:$1/console.log" \
		-append "console=$console panic=-1" </dev/null &>"$1/qemu.log" || true
}

kvm_works()
{
	local probe

	[[ ${KVM:-yes} != no && $arch == "$(host_arch)" && -r /dev/kvm && -w /dev/kvm ]] || return 1
	probe=$(cached kvm-probe "$(</proc/sys/kernel/random/boot_id)" probe_kvm)
	grep -qs 'Unable to mount root' "$probe/console.log"
}

# Sets the qemu array, and console to the kernel's name for the serial port.
configure_machine()
{
	local bus=device cpu disk extra_flags

	console=ttyAMA0
	case $arch in
	x86_64)
		find_qemu qemu-system-x86 qemu-system-x86_64
		# The older PC's ACPI tables take minutes to interpret under KASAN.
		qemu+=(-machine 'q35,sata=off,smbus=off')
		bus=pci console=ttyS0 cpu=max,la57=off
		;;
	arm64)
		find_qemu qemu-system-arm qemu-system-aarch64
		qemu+=(-machine virt)
		# The architected algorithm signs the same bits and emulates far slower.
		cpu=max,pauth-impdef=on,sve=off
		;;
	arm)
		find_qemu qemu-system-arm qemu-system-arm
		qemu+=(-machine 'virt,highmem=off')
		cpu=cortex-a15
		;;
	esac
	qemu+=(-nodefaults -nic none -display none -no-reboot -smp "$cpus" -m "$memory" -kernel "$image")

	if kvm_works; then
		qemu+=(-accel kvm -cpu host)
	else
		qemu+=(-accel tcg -cpu "$cpu")
	fi

	for disk in root scratch swap result; do
		qemu+=(-drive "file=${work//,/,,}/$disk.img,format=raw,if=none,id=$disk,cache=unsafe"
			-device "virtio-blk-$bus,drive=$disk,serial=$disk")
	done
	read -ra extra_flags <<<"${QEMU_FLAGS:-}"
	qemu+=(-initrd "$work/initramfs.cpio" -device "virtio-serial-$bus"
		-device 'virtconsole,chardev=output' "${extra_flags[@]}")
}
