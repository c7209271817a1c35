// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/loop.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/process.h"
#include "lib/system.h"

static bool has_filesystem(const char *type)
{
	return strstr(read_text("/proc/filesystems"), text("\t%s\n", type));
}

bool has_tracepoints(void)
{
	return has_filesystem("tracefs");
}

bool has_kallsyms(void)
{
	return exists("/proc/kallsyms");
}

bool scratch_is_fat(void)
{
	struct statfs status;

	must(!statfs(".", &status));
	return status.f_type == MSDOS_SUPER_MAGIC;
}

bool is_stress_run(void)
{
	return getenv("PAGETRAIL_STRESS");
}

long sized(long quick, long full)
{
	return is_stress_run() ? full : quick;
}

bool kernel_is_at_least(int major, int minor)
{
	struct utsname name;
	long own_major;
	char *dot;

	must(!uname(&name));
	own_major = strtol(name.release, &dot, 10);
	return own_major == major ? strtol(dot + 1, NULL, 10) >= minor : own_major > major;
}

void need_tracepoints(void)
{
	if (!has_tracepoints())
		skip("this kernel has no tracepoints");
}

void need_fadvise(void)
{
	/* ARM's stub gives EINVAL, and the others ENOSYS. */
	if (posix_fadvise(-1, 0, 0, POSIX_FADV_NORMAL) != EBADF)
		skip("this kernel has no fadvise");
}

bool sees_faults_begin(void)
{
#ifdef __x86_64__
	return true;
#else
	return kernel_is_at_least(5, 9);
#endif
}

bool perf_gives_kernel_stacks(void)
{
	return try("grep -qw unwind_backtrace /proc/kallsyms")->status;
}

bool has_open_tree(void)
{
	return syscall(SYS_open_tree, -1, "", 0) >= 0 || errno != ENOSYS;
}

void need_open_tree(void)
{
	if (!has_open_tree())
		skip("this kernel has no open_tree()");
}

void need_memory(long long bytes)
{
	const char *line = strstr(read_text("/proc/meminfo"), "MemAvailable:");

	must(line);
	if (KiB(strtoll(line + strlen("MemAvailable:"), NULL, 10)) < bytes)
		skip("needs %lld MiB of free memory", bytes >> 20);
}

void need_filesystem(const char *type)
{
	if (!has_filesystem(type))
		try("modprobe %s", type);
	if (!has_filesystem(type))
		skip("this kernel has no %s", type);
}

const char *need_program(const char *name)
{
	const char *path = find_program(name);

	if (!path)
		skip("%s is not installed", name);
	return path;
}

const char *need_workload(const char *name)
{
	const char *path = find_program(name);

	if (!path)
		skip("%s is not built for this architecture", name);
	if (try("%s", name)->status)
		skip("this system cannot run %s", name);
	return path;
}

const char *attach_loop(const char *image)
{
	struct loop_info64 info = { .lo_flags = LO_FLAGS_AUTOCLEAR };
	int control = open("/dev/loop-control", O_RDWR | O_CLOEXEC);
	const char *device;
	int loop, backing;

	if (control < 0)
		skip("this kernel has no loop devices");
	device = text("/dev/loop%d", ioctl(control, LOOP_CTL_GET_FREE));
	close(control);
	await(exists(device));

	/* The device goes once this process has ended and its mounts are gone. */
	loop = open(device, O_RDWR | O_CLOEXEC);
	backing = open(image, O_RDWR | O_CLOEXEC);
	must(loop >= 0 && backing >= 0);
	must(!ioctl(loop, LOOP_SET_FD, backing) && !ioctl(loop, LOOP_SET_STATUS64, &info));
	close(backing);

	/* Some kernels refuse to mount a device that is open for writing. */
	must(open(device, O_RDONLY | O_CLOEXEC) >= 0);
	close(loop);
	return device;
}

void mount_image(const char *type, const char *image, const char *folder)
{
	unsigned long flags = strcmp(type, "erofs") ? MS_NOATIME : MS_RDONLY;

	must(!mkdir(folder, 0755));
	must(!mount(attach_loop(image), folder, type, flags, NULL));
}

static const char *mkfs_options(const char *type)
{
	/* Old kernels refuse the newer checksums. */
	if (!strcmp(type, "ext4"))
		return "-q -F -m 0 -b 4096 -O ^has_journal,^metadata_csum,^metadata_csum_seed";
	if (!strcmp(type, "f2fs") && pages(1) != KiB(4))
		return text("-b %lld", pages(1));
	return "";
}

void mount_new(const char *type, long long size, const char *folder)
{
	const char *image = text("%s.img", folder);
	struct process *mkfs;

	need_program(text("mkfs.%s", type));
	need_filesystem(type);
	create_sparse_file(image, size);
	mkfs = try("mkfs.%s %s %s", type, mkfs_options(type), image);
	if (mkfs->status && strstr(mkfs->errors, "invalid option"))
		skip("mkfs.%s is too old for pages of %lld bytes", type, pages(1));
	succeed(mkfs);
	mount_image(type, image, folder);
}

const char *readahead_setting(void)
{
	struct stat status;
	const char *path;

	must(!stat(".", &status));
	path = text("/sys/dev/block/%u:%u/queue/read_ahead_kb", major(status.st_dev),
		    minor(status.st_dev));
	return exists(path) ? path : NULL;
}
