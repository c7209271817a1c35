/* SPDX-License-Identifier: GPL-2.0 */
/* Fills model.ranges.  When they are too many, the files with the most get coarser ones. */
#ifndef MODEL_RANGES_H
#define MODEL_RANGES_H

#include "model/tables.h"

struct ranges {
	struct tables *tables;
	struct index keys;
	VECTOR(u32) places;	/* by key: its latest range */
	VECTOR(u8) shifts;	/* by file or entry: a range has up to 1 << shift pages */
	size_t limit;		/* above max_ranges, where the files alone are more */
};

/* What happens to one page.  They do nothing unless ranges were asked for. */
void ranges_load(struct ranges *ranges, u32 cell, u64 index, u64 time_ns);
void ranges_use(struct ranges *ranges, u32 cell, u64 index, u64 time_ns);
/* @verdict is one of USE_FIELDS, or FIELD_LOADED for none; @evict_ns may be NEVER. */
void ranges_count(struct ranges *ranges, u32 cell, u64 index, enum field verdict, u64 evict_ns);

void ranges_complete(struct ranges *ranges);
void ranges_deinit(struct ranges *ranges);

#endif
