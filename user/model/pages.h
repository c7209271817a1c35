/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of each page of each file, at the present point of a replay.
 * Recently used blocks of pages are plain arrays.  The others are packed, and take
 * a few bytes for each run of equal pages.
 */
#ifndef MODEL_PAGES_H
#define MODEL_PAGES_H

#include "base/index.h"

/* The most common come first, so that they pack into one byte. */
#define PAGE_RESIDENT		(1U << 0)	/* loaded by the target, and not evicted since */
#define PAGE_USED		(1U << 1)	/* since its load */
#define PAGE_MAYBE_USED		(1U << 2)
#define PAGE_EVER_USED		(1U << 3)
#define PAGE_WAS_EVICTED	(1U << 4)
#define PAGE_MAYBE_FOUND	(1U << 5)	/* counted as maybe already cached */
#define PAGE_AWAITED		(1U << 6)	/* by a read or write that has begun... */
#define PAGE_AWAITED_UNENDED	(1U << 7)	/* ...or by one that will never end */
#define PAGE_PASSED		(1U << 8)	/* a read ended, and did not have to load it */
#define PAGE_UNRESOLVED		(1U << 9)	/* resident during a fault on an unknown mapping */
#define PAGE_MAPPED		(1U << 10)	/* perhaps, along with the page of a fault */

struct page {
	u32 cell;		/* of its load if it is resident, or else of PAGE_MAYBE_FOUND */
	u16 flags;
	u16 order;		/* of its folio */
};

struct page_block {
	u64 index;		/* of its first page */
	u32 file;
	u32 nr_unresolved : 31;	/* page_map.nr_unresolved when its pages were last looked at */
	u32 is_large : 1;
	union {			/* packed; zeros while it is in the cache */
		u8 small[8];
		u8 *large;
	};
};

struct page_map {
	struct lookup lookup;
	VECTOR(struct page_block) blocks;
	struct cached_block *cache;
	struct cached_block *latest;
	u32 nr_unresolved;
};

/* Valid until the next call.  NULL: more distinct pages than any real recording has. */
struct page *page_map_get(struct page_map *map, u32 file, u64 index);
/* Gives PAGE_UNRESOLVED to every resident page. */
void page_map_mark_unresolved(struct page_map *map);
/* Visits every page that has a flag.  @visit must not call page_map_get(). */
void page_map_visit(struct page_map *map,
		    void (*visit)(void *context, u32 file, u64 index, const struct page *page),
		    void *context);
void page_map_free(struct page_map *map);

#endif
