// SPDX-License-Identifier: GPL-2.0
/* A radix tree of bitmaps.  A leaf covers 512 pages, and goes back to the pool once it is empty. */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/pageset.h"

#define WORD_PAGES	64U
#define LEAF_PAGES	(TRAIL_NODE_SIZE * BITS_PER_BYTE)
#define FANOUT_SHIFT	4
#define FANOUT		(1 << FANOUT_SHIFT)

static u32 *children_of(struct trail_nodes *nodes, u32 node)
{
	return trail_node(nodes, node);
}

static u32 *link_to(struct trail_nodes *nodes, u32 node, unsigned int level, pgoff_t leaf)
{
	return &children_of(nodes, node)[(leaf >> ((level - 1) * FANOUT_SHIFT)) % FANOUT];
}

/* These two recurse once for each four bits of a page's index. */
static void free_tree(struct trail_nodes *nodes, u32 root, unsigned int level)
{
	unsigned int i;

	if (!root)
		return;
	for (i = 0; level && i < FANOUT; i++)
		free_tree(nodes, children_of(nodes, root)[i], level - 1);
	trail_node_give(nodes, TRAIL_NODE_PAGES, root);
}

/* Gives back the empty nodes on the way to @leaf. */
static void prune(struct trail_nodes *nodes, u32 *link, unsigned int level, pgoff_t leaf)
{
	if (!*link)
		return;
	if (level)
		prune(nodes, link_to(nodes, *link, level, leaf), level - 1, leaf);
	if (memchr_inv(trail_node(nodes, *link), 0, TRAIL_NODE_SIZE))
		return;
	trail_node_give(nodes, TRAIL_NODE_PAGES, *link);
	*link = 0;
}

void trail_pageset_clear(struct trail_nodes *nodes, struct trail_pageset *set)
{
	free_tree(nodes, set->root, set->height);
	*set = (struct trail_pageset){};
}

static bool raise_root(struct trail_nodes *nodes, struct trail_pageset *set)
{
	if (set->root) {
		u32 root = trail_node_take(nodes, TRAIL_NODE_PAGES);

		if (!root)
			return false;
		children_of(nodes, root)[0] = set->root;
		set->root = root;
	}
	set->height++;
	return true;
}

static noinline u32 find_leaf(struct trail_nodes *nodes, struct trail_pageset *set, pgoff_t leaf,
			      bool create)
{
	u32 *link = &set->root;
	unsigned int level;

	while (leaf >> (set->height * FANOUT_SHIFT))
		if (!create || !raise_root(nodes, set))
			return 0;

	for (level = set->height; ; level--) {
		if (!*link && create)
			*link = trail_node_take(nodes, TRAIL_NODE_PAGES);
		if (!*link || !level)
			break;
		link = link_to(nodes, *link, level, leaf);
	}
	if (*link || !create)
		return *link;
	prune(nodes, &set->root, set->height, leaf);
	return 0;
}

/* Returns the word that has @index's bit, or NULL if there is none, or no room for it. */
static __always_inline u64 *word_of(struct trail_nodes *nodes, struct trail_pageset *set,
				    pgoff_t index, bool create)
{
	pgoff_t leaf = index / LEAF_PAGES;
	u32 node = set->latest_node;

	if (index < WORD_PAGES)
		return &set->first_word;
	if (!node || leaf != set->latest_leaf) {
		node = find_leaf(nodes, set, leaf, create);
		set->latest_leaf = leaf;
		set->latest_node = leaf == set->latest_leaf ? node : 0;
	}
	return node ? (u64 *)trail_node(nodes, node) + index % LEAF_PAGES / WORD_PAGES : NULL;
}

/* How many of the pages from @index up to @end lie in @index's word. */
static unsigned int in_word(pgoff_t index, pgoff_t end)
{
	return min_t(pgoff_t, end - index, WORD_PAGES - index % WORD_PAGES);
}

static u64 mask_of(pgoff_t index, unsigned int pages)
{
	return U64_MAX >> (WORD_PAGES - pages) << index % WORD_PAGES;
}

bool trail_pageset_has_all(struct trail_nodes *nodes, struct trail_pageset *set, pgoff_t index,
			   pgoff_t end)
{
	for (; index != end; index += in_word(index, end)) {
		u64 *word = word_of(nodes, set, index, false);

		if (!word || mask_of(index, in_word(index, end)) & ~*word)
			return false;
	}
	return true;
}

static __always_inline void add_to_word(struct trail_nodes *nodes, struct trail_pageset *set,
					pgoff_t index, unsigned int pages, struct trail_added *added)
{
	u64 *word = word_of(nodes, set, index, true), mask = mask_of(index, pages);

	if (unlikely(!word)) {
		added->missed += pages;
		return;
	}
	if (unlikely(*word & mask))
		added->present += hweight64(*word & mask);
	*word |= mask;
}

static noinline struct trail_added add_many(struct trail_nodes *nodes, struct trail_pageset *set,
					    pgoff_t index, pgoff_t end)
{
	struct trail_added added = {};

	for (; index != end; index += in_word(index, end))
		add_to_word(nodes, set, index, in_word(index, end), &added);
	return added;
}

struct trail_added trail_pageset_add(struct trail_nodes *nodes, struct trail_pageset *set,
				     pgoff_t index, pgoff_t end)
{
	struct trail_added added = {};

	if (end - index != 1)
		return add_many(nodes, set, index, end);
	add_to_word(nodes, set, index, 1, &added);
	return added;
}

/*
 * Removes the next run of pages from *@index up to @end, and moves *@index to its
 * start.  Returns its length, or 0 if there is none.
 */
unsigned int trail_pageset_take_run(struct trail_nodes *nodes, struct trail_pageset *set,
				    pgoff_t *index, pgoff_t end)
{
	for (; *index != end; *index += in_word(*index, end)) {
		u64 *word = word_of(nodes, set, *index, false);
		u64 found = word ? *word & mask_of(*index, in_word(*index, end)) : 0;
		unsigned int first, run = 0;

		if (!found)
			continue;
		first = __ffs64(found);
		for (found >>= first; found & 1; found >>= 1)
			run++;
		*index = round_down(*index, WORD_PAGES) + first;
		*word &= ~mask_of(*index, run);
		if (!*word && word != &set->first_word) {
			set->latest_node = 0;
			prune(nodes, &set->root, set->height, *index / LEAF_PAGES);
		}
		return run;
	}
	return 0;
}
