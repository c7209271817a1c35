/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a list that ART keeps for debuggers, __jit_debug_descriptor or
 * __dex_debug_descriptor, while ART changes it.  Nothing in it is trusted.
 */
#ifndef SYMBOLIZE_LIVE_ART_LIST_H
#define SYMBOLIZE_LIVE_ART_LIST_H

#include "base/index.h"
#include "symbolize/live/memory.h"

struct art_entry {
	u64 address;
	u64 since_ns;		/* unique in its list */
	u64 contents;		/* an ELF file or a dex file; or 0 */
	u64 size;
	u64 seqlock;
};

struct art_entries {
	VECTOR(struct art_entry) list;
	bool is_whole;		/* else it is damaged after these */
};

struct art_list {
	u64 descriptor;
	u8 word_size;
	u8 alignment;		/* of 64-bit numbers */
};

struct art_lists {
	struct art_list items[2];
	size_t count;
};

/* Adds the descriptors in @range that are in memory.  One that ART has written to always is. */
void art_lists_find(struct art_lists *lists, struct process_memory *memory, struct memory_range range);

/* It changes with the list.  Returns false if it cannot be read. */
bool art_list_seqlock(const struct art_list *list, struct process_memory *memory, u32 *seqlock);
/* Returns false if the list did not keep @seqlock meanwhile. */
bool art_list_read(const struct art_list *list, struct process_memory *memory, u32 seqlock,
		   struct art_entries *entries);
/* Whether all that was read of the entry's contents so far is still valid. */
bool art_entry_is_valid(const struct art_list *list, struct process_memory *memory,
			const struct art_entry *entry);

#endif
