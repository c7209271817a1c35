/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_PAGESET_H
#define TRAIL_PAGESET_H

#include "core/nodes.h"

#define TRAIL_WORD_PAGES 64U
#define TRAIL_LEAF_PAGES (TRAIL_NODE_SIZE * BITS_PER_BYTE)

/* A bit for each page of a file.  A zeroed one is empty; the caller locks it. */
struct trail_pageset {
	u64 first_word;		/* most files need no more */
	u32 root;
	u32 height;
	u32 latest_leaf;	/* the one last looked up... */
	u32 latest_node;	/* ...and its node, or 0 */
};

/* What became of the pages that were to be added. */
struct trail_added {
	u32 present;		/* were in the set already */
	u32 missed;		/* found no room in the pool */
};

static inline bool trail_pageset_is_empty(const struct trail_pageset *set)
{
	return !set->first_word && !set->root;
}

bool __trail_pageset_has_all(struct trail_nodes *nodes, struct trail_pageset *set, pgoff_t index,
			     pgoff_t end);
struct trail_added __trail_pageset_add(struct trail_nodes *nodes, struct trail_pageset *set,
				       pgoff_t index, pgoff_t end);
unsigned int trail_pageset_take_run(struct trail_nodes *nodes, struct trail_pageset *set,
				    pgoff_t *index, pgoff_t end);
void trail_pageset_clear(struct trail_nodes *nodes, struct trail_pageset *set);
void trail_pageset_free_discarded(struct trail_nodes *nodes);

/* The word that has the bit of a single page, if that needs no search.  Otherwise NULL. */
static __always_inline u64 *trail_pageset_near_word(struct trail_nodes *nodes, struct trail_pageset *set,
						    pgoff_t index, pgoff_t end)
{
	if (end - index != 1)
		return NULL;
	if (index < TRAIL_WORD_PAGES)
		return &set->first_word;
	if (!set->latest_node || index / TRAIL_LEAF_PAGES != set->latest_leaf)
		return NULL;
	return (u64 *)trail_node(nodes, set->latest_node) + index % TRAIL_LEAF_PAGES / TRAIL_WORD_PAGES;
}

static __always_inline bool trail_pageset_has_all(struct trail_nodes *nodes, struct trail_pageset *set,
						  pgoff_t index, pgoff_t end)
{
	const u64 *word = trail_pageset_near_word(nodes, set, index, end);

	return word ? *word >> index % TRAIL_WORD_PAGES & 1 : __trail_pageset_has_all(nodes, set, index, end);
}

static __always_inline struct trail_added trail_pageset_add(struct trail_nodes *nodes,
							    struct trail_pageset *set, pgoff_t index, pgoff_t end)
{
	u64 *word = trail_pageset_near_word(nodes, set, index, end);

	if (!word || *word >> index % TRAIL_WORD_PAGES & 1)
		return __trail_pageset_add(nodes, set, index, end);
	*word |= BIT_ULL(index % TRAIL_WORD_PAGES);
	return (struct trail_added){};
}

#endif
