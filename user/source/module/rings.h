/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the module's rings as one stream, in the order of time. */
#ifndef SOURCE_MODULE_RINGS_H
#define SOURCE_MODULE_RINGS_H

#include "source/module/device.h"

struct rings {
	struct ring *rings;
	u32 count;
	u32 size;
	u32 page_size;
};

int rings_map(struct rings *rings, const struct device *device);
void rings_unmap(struct rings *rings);

/* Hands over each record from before @complete_ns, until @take fails. */
int rings_drain(struct rings *rings, u64 complete_ns,
		int (*take)(void *context, u32 ring, const struct pagetrail_record *record),
		void *context);

#endif
