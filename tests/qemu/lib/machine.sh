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

# Every guest has a MiB that its kernel leaves alone, which a test may give to the
# flight recorder. Sets spare_address, the kernel's spare_parameter, and qemu_memory.
plan_memory()
{
	local mib=$((1 << 20)) virt_ram=$((1 << 30)) size=${memory^^}

	if [[ $arch == x86_64 ]]; then
		# Below the kernel, wherever that is moved.
		spare_address=0xe00000
		spare_parameter="memmap=1M\$$spare_address" qemu_memory=$memory
		return
	fi
	[[ $size != *[0-9] ]] || size+=M
	size=$(numfmt --from=iec "$size") || die "MEMORY=$memory is not a size such as 512M"
	printf -v spare_address %#x $((virt_ram + size))
	spare_parameter=mem=$((size / mib))M qemu_memory=$((size / mib + 2))M
}

# As a bootloader would, to the tree that QEMU makes for the machine so far.
apply_overlays()
{
	[[ $arch != x86_64 ]] || die "the lane $lane has no device tree: choose an ARM lane"
	require device-tree-compiler
	"${qemu[@]}" -machine "dumpdtb=${work//,/,,}/board.dtb" &>"$work/dumpdtb.log" ||
		die "QEMU wrote no device tree: $(<"$work/dumpdtb.log")"
	fdtoverlay -i "$work/board.dtb" -o "$work/overlaid.dtb" "${overlays[@]}"
	qemu+=(-dtb "$work/overlaid.dtb")
}

attach_monitor()
{
	mkfifo "$work"/monitor.{in,out}
	qemu+=(-chardev "pipe,id=monitor,path=${work//,/,,}/monitor" -mon 'monitor,mode=control')
}

# Passes the guest's output on. Only this one reset reboots: a panic still ends QEMU.
reset_on_cue()
{
	local line

	while [[ $reset_cue ]] && IFS= read -r line; do
		printf '%s\n' "$line"
		[[ $line == "$reset_cue" ]] || continue
		# Opened for reading too, so that it cannot block if QEMU has gone.
		cat 1<>"$work/monitor.in" <<-'EOF'
			{"execute": "qmp_capabilities"}
			{"execute": "set-action", "arguments": {"reboot": "reset"}}
			{"execute": "system_reset"}
			{"execute": "set-action", "arguments": {"reboot": "shutdown"}}
		EOF
		break
	done
	cat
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
	qemu+=(-nodefaults -nic none -display none -no-reboot -smp "$cpus" -m "$qemu_memory" -kernel "$image")

	if kvm_works; then
		qemu+=(-accel kvm -cpu host)
	else
		qemu+=(-accel tcg -cpu "$cpu")
	fi
	((${#overlays[@]} == 0)) || apply_overlays
	[[ -z $reset_cue ]] || attach_monitor

	for disk in root scratch swap result; do
		qemu+=(-drive "file=${work//,/,,}/$disk.img,format=raw,if=none,id=$disk,cache=unsafe"
			-device "virtio-blk-$bus,drive=$disk,serial=$disk")
	done
	read -ra extra_flags <<<"${QEMU_FLAGS:-}"
	qemu+=(-initrd "$work/initramfs.cpio" -device "virtio-serial-$bus"
		-device 'virtconsole,chardev=output' "${extra_flags[@]}")
}
