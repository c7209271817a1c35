/* SPDX-License-Identifier: GPL-2.0 */
/* Which pages of an archive belong to which of its entries. */
#ifndef MODEL_ENTRIES_H
#define MODEL_ENTRIES_H

#include "model/model.h"

struct entry_pages {
	u64 index;
	u64 end;
	u32 entry;
};

struct entry_map {
	VECTOR(struct entry_pages) runs;	/* sorted, and disjoint */
};

struct entries {
	VECTOR(struct entry_map) maps;	/* by the model's file */
};

/* These take the model's ids.  False means that the record makes no sense. */
bool entries_put(struct entries *entries, struct model *model, u32 archive,
		 const struct record_entry *entry);
/* The entry that has that page, or 0.  @end, unless NULL, gets where that answer ends. */
u32 entries_find(const struct entries *entries, u32 file, u64 index, u64 *end);
/* Steps through the parts of an event that lie in one entry each.  Start with a zeroed @part. */
bool entries_next_part(const struct entries *entries, const struct record *whole, struct record *part);
/* Names the entries after their archives, whose paths can come late. */
void entries_complete(struct model *model);
void entries_deinit(struct entries *entries);

#endif
