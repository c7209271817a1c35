// SPDX-License-Identifier: GPL-2.0
#include "system/caches.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "base/message.h"
#include "system/setting.h"

#define SETTING "/proc/sys/vm/drop_caches"

/*
 * Each CPU holds its latest pages in a batch, which on older kernels keeps them
 * from being dropped.  munmap() empties the batch of the CPU that it runs on.
 */
static void empty_page_batches(void)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	/* Also those that we are pinned away from. */
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (!sched_setaffinity(0, sizeof(one), &one))
			munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

int caches_drop(const char *way_out)
{
	empty_page_batches();
	if (setting_write(SETTING, "3\n"))
		return fail("cannot drop the caches: %s: %s: %s", SETTING, strerror(errno), way_out);
	return 0;
}
