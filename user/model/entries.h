/* SPDX-License-Identifier: GPL-2.0 */
/* Which pages of an archive belong to which of its entries. */
#ifndef MODEL_ENTRIES_H
#define MODEL_ENTRIES_H

#include "base/vector.h"
#include "recording/record.h"

struct builder;

struct entry_pages {
	u64 index;
	u64 end;
	u32 entry;
};

struct entry_map {
	VECTOR(struct entry_pages) runs;	/* sorted, and disjoint */
};

/* These take the model's ids.  False means that the record is senseless. */
bool entries_put(struct builder *builder, u32 archive, const struct record_entry *entry);
/* The entry that has that page, or 0.  @end, unless NULL, gets where that answer ends. */
u32 entries_find(const struct builder *builder, u32 file, u64 index, u64 *end);
/* Names the entries after their archives, whose paths can come late. */
void entries_complete(struct builder *builder);
void entries_deinit(struct builder *builder);

#endif
