/* SPDX-License-Identifier: GPL-2.0 */
/* What is mapped where in one process, data as well as code.  A zeroed one is empty. */
#ifndef SOURCE_PERF_AREAS_H
#define SOURCE_PERF_AREAS_H

#include "base/vector.h"

/* In the place of a file's id. */
#define AREA_ANONYMOUS	NO_ID
#define AREA_UNKNOWN	(NO_ID - 1)

struct area {
	u64 start;
	u64 end;
	u64 offset;
	u32 file;
};

struct areas {
	VECTOR(struct area) sorted;
	size_t latest;		/* the place of the one that was last found */
};

/* It replaces what it overlaps. */
void areas_map(struct areas *areas, struct area area);
/* Returns what is at @address, with the offset of that very byte. */
struct area areas_find(struct areas *areas, u64 address);
void areas_copy(struct areas *copy, const struct areas *areas);
void areas_free(struct areas *areas);

#endif
