// SPDX-License-Identifier: GPL-2.0
#include "symbolize/host.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/utsname.h>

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
