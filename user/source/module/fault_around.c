// SPDX-License-Identifier: GPL-2.0
#include "source/module/fault_around.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"

#define SETTING "/sys/kernel/debug/fault_around_bytes"

u32 fault_around_pages(u32 page_size)
{
	AUTO_FREE char *text = setting_read(SETTING);
	u64 pages = text ? strtoull(text, NULL, 10) / page_size : 0;

	return min(pages, PAGETRAIL_MAX_FAULT_AROUND);
}

int fault_around_disable(struct restorer *restorer, const struct pagetrail_info *info)
{
	AUTO_FREE char *one_page = xasprintf("%u\n", info->page_size);

	if (!(info->features & PAGETRAIL_FEATURE_PAGE_CACHE))
		return fail("--exact-use: this kernel has no tracepoints, so use is not measured: record without it");
	if (restorer_change(restorer, SETTING, one_page))
		return fail("--exact-use: cannot set %s: %s: mount debugfs there, or record without it",
			    SETTING, strerror(errno));
	notice("--exact-use: fault-around is off system-wide, for every process, until recording ends");
	return 0;
}
