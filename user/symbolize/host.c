// SPDX-License-Identifier: GPL-2.0
#include "symbolize/host.h"

#include <link.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/file.h"

bool host_describe_file(int fd, struct host_file *file)
{
	struct timespec now;
	struct stat status;
	long generation = 0;

	if (fstat(fd, &status))
		return false;
	ioctl(fd, FS_IOC_GETVERSION, &generation);
	clock_gettime(CLOCK_REALTIME, &now);
	*file = (struct host_file){
		.size = status.st_size,
		.mtime_ns = file_mtime_ns(&status),
		.ctime_ns = status.st_ctim.tv_sec * NSEC_PER_SEC + status.st_ctim.tv_nsec,
		.now_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec,
		.inode = status.st_ino,
		.generation = generation,
		.major = major(status.st_dev),
		.minor = minor(status.st_dev),
	};
	return true;
}

bool host_has_kernel_of(const struct record_info *info)
{
	struct utsname here;

	return !uname(&here) && !strcmp(info->machine, here.machine) &&
	       !strcmp(info->kernel, here.release);
}

/* The kernel maps the whole file, which ends with its section headers. */
struct bytes host_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return (struct bytes){};
	return (struct bytes){
		.data = (const u8 *)header,
		.size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize,
	};
}

void host_allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
