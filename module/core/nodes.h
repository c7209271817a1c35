/* SPDX-License-Identifier: GPL-2.0 */
/* A pool of small blocks of one size.  A node is known by its number; 0 is none. */
#ifndef TRAIL_NODES_H
#define TRAIL_NODES_H

#include "core/reserve.h"

#define TRAIL_NODE_SIZE		64
#define TRAIL_CHUNK_NODES	32

/* Each use has a limit of its own, so that neither takes all. */
enum trail_node_use {
	TRAIL_NODE_PAGES,
	TRAIL_NODE_PATH,
	TRAIL_NR_NODE_USES
};

struct trail_nodes {
	u8 (**chunks)[TRAIL_NODE_SIZE];	/* each is there before its first node is taken */
	struct trail_reserve *reserve;
	u32 size;
	u32 discarded;		/* a list of core/pageset.c's */

	raw_spinlock_t lock;	/* for changes to the rest; a leaf */
	u32 nr_touched;		/* those above have never been taken */
	u32 free;		/* a list of those that were given back */
	u32 used[TRAIL_NR_NODE_USES];
	u32 limits[TRAIL_NR_NODE_USES];
};

int trail_nodes_init(struct trail_nodes *nodes, u32 size, struct trail_reserve *reserve);
void trail_nodes_destroy(struct trail_nodes *nodes);

/* Returns a zeroed node, or 0.  Context: Any, for both. */
u32 trail_node_take(struct trail_nodes *nodes, enum trail_node_use use);
void trail_node_give(struct trail_nodes *nodes, enum trail_node_use use, u32 node);

static inline void *trail_node(const struct trail_nodes *nodes, u32 node)
{
	return nodes->chunks[node / TRAIL_CHUNK_NODES][node % TRAIL_CHUNK_NODES];
}

/* How many more that use can take.  Without the lock, it may be out of date. */
static inline u32 trail_nodes_left(const struct trail_nodes *nodes, enum trail_node_use use)
{
	u32 limit = READ_ONCE(nodes->limits[use]), used = READ_ONCE(nodes->used[use]);
	u32 all = used + READ_ONCE(nodes->used[!use]);

	return min(limit - min(limit, used), nodes->size - min(nodes->size, all));
}

#endif
