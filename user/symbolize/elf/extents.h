/* SPDX-License-Identifier: GPL-2.0 */
/* Where functions start and end, by symbols or, in a stripped binary, by .eh_frame. */
#ifndef SYMBOLIZE_ELF_EXTENTS_H
#define SYMBOLIZE_ELF_EXTENTS_H

#include "symbolize/elf/binary.h"

struct extent {
	u64 start;
	u64 end;
};

/* Zeroed but for @binary, which must have an image, it is ready. */
struct extents {
	struct binary *binary;
	bool read;
	VECTOR(struct extent) sorted;
};

/* Gives the function that has @address.  If none is known: the gap around it, and false. */
bool extents_find(struct extents *extents, u64 address, struct extent *extent);
void extents_deinit(struct extents *extents);

#endif
