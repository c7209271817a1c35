/* SPDX-License-Identifier: GPL-2.0 */
/* The sizes of one process's mappings, summed by name. */
#ifndef SYSTEM_REGIONS_H
#define SYSTEM_REGIONS_H

#include "base/index.h"
#include "recording/record.h"

struct region_size {
	u64 size;
	u64 rss;
};

/* What the recording has.  A zeroed one is empty. */
struct regions {
	struct index names;
	VECTOR(struct region_size) sizes;
};

/* Records those that have changed. */
int regions_look(struct regions *regions, u32 pid, struct record_sink *sink, u64 time_ns);
void regions_deinit(struct regions *regions);

#endif
