/* SPDX-License-Identifier: GPL-2.0 */
/* Whether loaded pages were needed, and which needed pages someone else had loaded. */
#ifndef MODEL_USE_H
#define MODEL_USE_H

#include "model/late_facts.h"
#include "model/pages.h"
#include "model/ranges.h"

/* A thread's latest read or write. */
struct access {
	struct record_event event;
	u64 time_ns;
	u64 number;		/* counts the ACCESS events from 1 */
	bool lacks_pages;	/* the target had not loaded them all when it began */
	bool running;		/* no end has been seen */
	bool unended;		/* and none will be */
};

struct use {
	struct tables *tables;
	struct late_facts *facts;
	struct page_map pages;
	struct ranges ranges;
	struct index tids;
	VECTOR(struct access) accesses;
	size_t accesses_limit;	/* at which those that have ended are forgotten */
	u64 nr_accesses;
	bool judged_mapped;	/* a verdict has hung on facts.touches_complete */
};

/* Events are translated, and false means that a limit was passed. */
bool use_access(struct use *use, const struct record *access);
void use_access_end(struct use *use, const struct record *end);
bool use_fault(struct use *use, const struct record *fault, u32 cell);
/* Gives @flag to those of these pages that may be mapped now, and so be used with no fault. */
bool use_reach(struct use *use, u32 file, u64 index, u64 end, u16 flag);
bool use_touched(struct use *use, const struct record_event *touched);
void use_before_add(struct use *use, const struct record *add);
/* Makes the page resident. */
void use_add(struct use *use, const struct record *add, u64 index, struct page *page, u32 cell);
/* Counts a resident page as used, maybe used or unused: at its eviction, or with NEVER at the end. */
void use_judge(struct use *use, u64 index, const struct page *page, u64 evict_ns);

/* After the last event: fills facts.unended. */
void use_find_unended(struct use *use);
void use_close_accesses(struct use *use);
void use_deinit(struct use *use);

#endif
