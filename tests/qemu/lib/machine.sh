# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The QEMU command line. The guest has no network device.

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
		require qemu-system-x86
		# The older PC's ACPI tables take minutes to interpret under KASAN.
		qemu=(qemu-system-x86_64 -machine 'q35,sata=off,smbus=off')
		bus=pci console=ttyS0 cpu=max,la57=off
		;;
	arm64)
		require qemu-system-arm
		qemu=(qemu-system-aarch64 -machine virt)
		# The architected algorithm signs the same bits and emulates far slower.
		cpu=max,pauth-impdef=on,sve=off
		;;
	arm)
		require qemu-system-arm
		qemu=(qemu-system-arm -machine 'virt,highmem=off')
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
