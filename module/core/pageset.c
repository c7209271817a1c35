// SPDX-License-Identifier: GPL-2.0
/*
 * A radix tree of bitmaps, whose nodes come from a fixed pool because probes
 * cannot allocate.  Nodes are never returned: a region that was loaded once is
 * likely to be loaded again, and one node covers 512 pages.
 */
#include <linux/errno.h>
#include <linux/vmalloc.h>

#include "core/pageset.h"

#define LEAF_WORDS	(TRAIL_NODE_SIZE / sizeof(u64))
#define LEAF_PAGES	(LEAF_WORDS * TRAIL_WORD_PAGES)
#define FANOUT_SHIFT	4
#define FANOUT		(1 << FANOUT_SHIFT)

/* Nodes are known by their number, and 0 is none. */
union trail_node {
	u32 children[FANOUT];
	u64 words[LEAF_WORDS];
};

int trail_node_pool_init(struct trail_node_pool *pool, unsigned int size)
{
	pool->nodes = vzalloc((size + 1) * sizeof(*pool->nodes));
	pool->size = size;
	pool->limit = size;
	return pool->nodes ? 0 : -ENOMEM;
}

void trail_node_pool_destroy(struct trail_node_pool *pool)
{
	vfree(pool->nodes);
}

static u32 take_node(struct trail_node_pool *pool)
{
	unsigned int node;

	/* Looking first keeps the count from ever wrapping. */
	if (atomic_read(&pool->used) >= READ_ONCE(pool->limit))
		return 0;
	node = atomic_inc_return(&pool->used);
	return node <= pool->size ? node : 0;
}

static bool raise_root(struct trail_node_pool *pool, struct trail_pageset *set)
{
	if (set->root) {
		u32 root = take_node(pool);

		if (!root)
			return false;
		pool->nodes[root].children[0] = set->root;
		set->root = root;
	}
	set->height++;
	return true;
}

/* It recurses once for each four bits of a page's index. */
static void clear_tree(struct trail_node_pool *pool, u32 root, unsigned int level)
{
	unsigned int i;

	if (!root)
		return;
	if (!level)
		memset(&pool->nodes[root], 0, sizeof(pool->nodes[root]));
	for (i = 0; level && i < FANOUT; i++)
		clear_tree(pool, pool->nodes[root].children[i], level - 1);
}

/* The set keeps its nodes. */
void trail_pageset_clear(struct trail_node_pool *pool, struct trail_pageset *set)
{
	set->first_word = 0;
	clear_tree(pool, set->root, set->height);
}

static u32 find_leaf(struct trail_node_pool *pool, struct trail_pageset *set, pgoff_t leaf,
		     bool create)
{
	u32 *link = &set->root;
	unsigned int level;

	while (leaf >> (set->height * FANOUT_SHIFT))
		if (!create || !raise_root(pool, set))
			return 0;

	for (level = set->height; ; level--) {
		if (!*link && create)
			*link = take_node(pool);
		if (!*link || !level)
			return *link;
		link = &pool->nodes[*link].children[(leaf >> ((level - 1) * FANOUT_SHIFT)) % FANOUT];
	}
}

/* Returns the word that has @index's bit, or NULL if there is none, or no room for it. */
u64 *trail_pageset_word(struct trail_node_pool *pool, struct trail_pageset *set, pgoff_t index,
			bool create)
{
	pgoff_t leaf = index / LEAF_PAGES;
	u32 node = set->latest_node;

	if (index < TRAIL_WORD_PAGES)
		return &set->first_word;
	if (!node || leaf != set->latest_leaf) {
		node = find_leaf(pool, set, leaf, create);
		set->latest_leaf = leaf;
		set->latest_node = leaf == set->latest_leaf ? node : 0;
	}
	return node ? &pool->nodes[node].words[index % LEAF_PAGES / TRAIL_WORD_PAGES] : NULL;
}
