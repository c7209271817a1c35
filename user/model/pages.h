/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of each page of each file, at the present point of a replay. */
#ifndef MODEL_PAGES_H
#define MODEL_PAGES_H

#include "base/index.h"

struct page {
	u32 cell : 26;		/* of its load if it is resident, or else of its @maybe_found */
	u32 resident : 1;	/* loaded by the target, and not evicted since */
	u32 was_evicted : 1;
	u32 used : 1;		/* since its load */
	u32 maybe_used : 1;
	u32 awaited : 1;	/* by a read or write that has begun */
	u32 ever_used : 1;
	u32 maybe_found : 1;	/* counted as maybe already cached */
	u32 order : 4;		/* of its folio */
	u32 doubts : 27;	/* use.doubts at its load */
};

#define PAGE_MAX_CELLS (1U << 26)

struct page_map {
	struct index blocks;
	VECTOR(struct page) pages;
	u64 latest_key[2];
	u32 latest_block;
};

/* Valid until the next call.  NULL: more distinct pages than any real recording has. */
struct page *page_map_get(struct page_map *map, u32 file, u64 index);
void page_map_free(struct page_map *map);

#endif
