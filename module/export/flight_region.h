/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FLIGHT_REGION_H
#define TRAIL_FLIGHT_REGION_H

#include <linux/types.h>

struct trail_region {
	u8 *memory;		/* uncached, so not for atomics; NULL if there is none */
	phys_addr_t address;
	size_t size;
};

/* Having no region is no error.  It writes nothing there. */
int trail_region_claim(struct trail_region *region);
void trail_region_release(struct trail_region *region);

#endif
