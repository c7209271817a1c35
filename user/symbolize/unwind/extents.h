/* SPDX-License-Identifier: GPL-2.0 */
/* Where functions start and end, which .eh_frame tells even of a stripped binary. */
#ifndef SYMBOLIZE_UNWIND_EXTENTS_H
#define SYMBOLIZE_UNWIND_EXTENTS_H

#include "symbolize/symbols/image.h"

struct extent {
	u64 start;
	u64 end;
};

struct extents {
	VECTOR(struct extent) sorted;
};

void extents_init(struct extents *extents, struct image *image);
void extents_deinit(struct extents *extents);

/* If @address is in a function, gives that; else gives the gap, and returns false. */
bool extents_find(const struct extents *extents, u64 address, struct extent *extent);

#endif
