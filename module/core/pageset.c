// SPDX-License-Identifier: GPL-2.0
/* A radix tree of bitmaps.  A leaf covers 512 pages, and goes back to the pool once it is empty. */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "core/pageset.h"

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

/* A node in the list of trees that are too large for a probe to free. */
struct discarded {
	u32 next;
	u32 root;
	u32 height;
};

void trail_pageset_clear(struct trail_nodes *nodes, struct trail_pageset *set)
{
	/* From the share for paths, as a large set may have used up its own. */
	u32 node = set->root && set->height > 1 ? trail_node_take(nodes, TRAIL_NODE_PATH) : 0;

	if (node) {
		struct discarded *tree = trail_node(nodes, node);
		u32 next;

		tree->root = set->root;
		tree->height = set->height;
		/* Pairs with trail_pageset_free_discarded(). */
		do {
			next = READ_ONCE(nodes->discarded);
			tree->next = next;
		} while (cmpxchg(&nodes->discarded, next, node) != next);
		irq_work_queue(nodes->reserve->call_worker);
	} else {
		free_tree(nodes, set->root, set->height);
	}
	*set = (struct trail_pageset){};
}

/* Context: May sleep. */
void trail_pageset_free_discarded(struct trail_nodes *nodes)
{
	/* Pairs with trail_pageset_clear(). */
	u32 node = xchg(&nodes->discarded, 0);

	while (node) {
		struct discarded tree = *(struct discarded *)trail_node(nodes, node);

		trail_node_give(nodes, TRAIL_NODE_PATH, node);
		free_tree(nodes, tree.root, tree.height);
		node = tree.next;
		cond_resched();
	}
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

static __always_inline u32 find_leaf(struct trail_nodes *nodes, const struct trail_pageset *set, pgoff_t leaf)
{
	u32 node = leaf >> (set->height * FANOUT_SHIFT) ? 0 : set->root;
	unsigned int level;

	for (level = set->height; node && level; level--)
		node = *link_to(nodes, node, level, leaf);
	return node;
}

static noinline u32 create_leaf(struct trail_nodes *nodes, struct trail_pageset *set, pgoff_t leaf)
{
	u32 *link = &set->root;
	unsigned int level;

	while (leaf >> (set->height * FANOUT_SHIFT))
		if (!raise_root(nodes, set))
			return 0;

	for (level = set->height; ; level--) {
		if (!*link)
			*link = trail_node_take(nodes, TRAIL_NODE_PAGES);
		if (!*link || !level)
			break;
		link = link_to(nodes, *link, level, leaf);
	}
	if (*link)
		return *link;
	prune(nodes, &set->root, set->height, leaf);
	return 0;
}

/* Returns the word that has @index's bit, or NULL if there is none, or no room for it. */
static __always_inline u64 *word_of(struct trail_nodes *nodes, struct trail_pageset *set,
				    pgoff_t index, bool create)
{
	pgoff_t leaf = index / TRAIL_LEAF_PAGES;
	u32 node = set->latest_node;

	if (index < TRAIL_WORD_PAGES)
		return &set->first_word;
	if (!node || leaf != set->latest_leaf) {
		node = find_leaf(nodes, set, leaf);
		if (unlikely(!node) && create)
			node = create_leaf(nodes, set, leaf);
		set->latest_leaf = leaf;
		set->latest_node = leaf == set->latest_leaf ? node : 0;
	}
	return node ? (u64 *)trail_node(nodes, node) + index % TRAIL_LEAF_PAGES / TRAIL_WORD_PAGES : NULL;
}

/* How many of the pages from @index up to @end lie in @index's word. */
static unsigned int in_word(pgoff_t index, pgoff_t end)
{
	return min_t(pgoff_t, end - index, TRAIL_WORD_PAGES - index % TRAIL_WORD_PAGES);
}

static u64 mask_of(pgoff_t index, unsigned int pages)
{
	return U64_MAX >> (TRAIL_WORD_PAGES - pages) << index % TRAIL_WORD_PAGES;
}

bool __trail_pageset_has_all(struct trail_nodes *nodes, struct trail_pageset *set, pgoff_t index,
			     pgoff_t end)
{
	for (; index != end; index += in_word(index, end)) {
		u64 *word = word_of(nodes, set, index, false);

		if (!word || mask_of(index, in_word(index, end)) & ~*word)
			return false;
	}
	return true;
}

struct trail_added __trail_pageset_add(struct trail_nodes *nodes, struct trail_pageset *set,
				       pgoff_t index, pgoff_t end)
{
	struct trail_added added = {};

	while (index != end) {
		unsigned int pages = in_word(index, end);
		u64 *word = word_of(nodes, set, index, true), mask = mask_of(index, pages);

		index += pages;
		if (unlikely(!word)) {
			added.missed += pages;
			continue;
		}
		if (unlikely(*word & mask))
			added.present += hweight64(*word & mask);
		*word |= mask;
	}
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
		*index = round_down(*index, TRAIL_WORD_PAGES) + first;
		*word &= ~mask_of(*index, run);
		if (!*word && word != &set->first_word) {
			set->latest_node = 0;
			prune(nodes, &set->root, set->height, *index / TRAIL_LEAF_PAGES);
		}
		return run;
	}
	return 0;
}
