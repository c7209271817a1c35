// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "core/nodes.h"

int trail_nodes_init(struct trail_nodes *nodes, u32 size, struct trail_reserve *reserve)
{
	raw_spin_lock_init(&nodes->lock);
	nodes->chunks = vzalloc((size / TRAIL_CHUNK_NODES + 1) * sizeof(*nodes->chunks));
	nodes->reserve = reserve;
	nodes->size = size;
	return nodes->chunks ? 0 : -ENOMEM;
}

void trail_nodes_destroy(struct trail_nodes *nodes)
{
	vfree(nodes->chunks);
}

static bool has_memory(struct trail_nodes *nodes, enum trail_node_use use)
{
	u32 chunk = (nodes->nr_touched + 1) / TRAIL_CHUNK_NODES;

	if (nodes->free || nodes->chunks[chunk])
		return true;
	nodes->chunks[chunk] = trail_reserve_take(nodes->reserve, TRAIL_CHUNK_NODES * TRAIL_NODE_SIZE,
						  use == TRAIL_NODE_PATH);
	return nodes->chunks[chunk];
}

u32 trail_node_take(struct trail_nodes *nodes, enum trail_node_use use)
{
	unsigned long flags;
	u32 node = 0;

	/* So that the CPUs do not meet at the lock of a pool that is used up. */
	if (!trail_nodes_left(nodes, use))
		return 0;
	raw_spin_lock_irqsave(&nodes->lock, flags);
	if (trail_nodes_left(nodes, use) && has_memory(nodes, use)) {
		u32 *link;

		node = nodes->free ?: ++nodes->nr_touched;
		link = trail_node(nodes, node);
		nodes->free = *link;
		*link = 0;
		WRITE_ONCE(nodes->used[use], nodes->used[use] + 1);
	}
	raw_spin_unlock_irqrestore(&nodes->lock, flags);
	return node;
}

void trail_node_give(struct trail_nodes *nodes, enum trail_node_use use, u32 node)
{
	u32 *link = memset(trail_node(nodes, node), 0, TRAIL_NODE_SIZE);
	unsigned long flags;

	raw_spin_lock_irqsave(&nodes->lock, flags);
	*link = nodes->free;
	nodes->free = node;
	WRITE_ONCE(nodes->used[use], nodes->used[use] - 1);
	raw_spin_unlock_irqrestore(&nodes->lock, flags);
}
