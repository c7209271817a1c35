# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# In the guest: makes $ROOT, a root filesystem on the slow disk.

ROOT=/mnt

# use_disk emmc|sd|memory
use_disk()
{
	case $1 in
	emmc)	set -- 200 150 ;;
	sd)	set -- 500 22 ;;
	memory)	set -- 0 0 ;;
	*)	echo "no disk is named '$1': there are emmc and sd" && exit 2 ;;
	esac
	echo "$1" >/sys/module/slow_disk/parameters/request_us
	echo "$2" >/sys/module/slow_disk/parameters/mb_per_s
}

make_board()
{
	local folder

	insmod "$PAGETRAIL_MODULE"
	insmod /opt/start/slow_disk.ko "bytes=$(blockdev --getsize64 /dev/disk-image)"
	# The MMC driver takes 64 requests from its scheduler, and so gets a queue of 128.
	echo mq-deadline >/sys/block/slow/queue/scheduler
	echo 128 >/sys/block/slow/queue/nr_requests
	dd if=/dev/disk-image of=/dev/slow bs=4M iflag=direct oflag=direct 2>/dev/null
	mount -t ext4 -o noatime,noinit_itable /dev/slow $ROOT
	cp -R "$PAGETRAIL_DEMO" $ROOT
	cp /usr/local/bin/pagetrail $ROOT/usr/local/bin
	for folder in dev proc sys; do
		mount -o rbind /$folder $ROOT/$folder
	done
	# A wait for one of QEMU's disks would let the clock run on by an amount that depends
	# on the host. And a recorder on the slow disk would keep the prefetcher cached.
	cp /usr/local/bin/pagetrail /opt/start/time-start /dev/shm
	sync
	sysctl -q -w kernel.task_delayacct=1 vm.dirty_writeback_centisecs=0
	echo 1000000000 >/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs
}
