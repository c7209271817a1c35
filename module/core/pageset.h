/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_PAGESET_H
#define TRAIL_PAGESET_H

#include <linux/atomic.h>
#include <linux/types.h>

#define TRAIL_WORD_PAGES	64U
#define TRAIL_NODE_SIZE		64

struct trail_node_pool {
	union trail_node *nodes;
	unsigned int size;
	unsigned int limit;	/* how many may be taken for now */
	atomic_t used;
};

/* A bit for each page of a file.  A zeroed one is empty; the caller locks it. */
struct trail_pageset {
	u64 first_word;		/* most files need no more */
	u32 root;
	u32 height;
	u32 latest_leaf;	/* the one last looked up... */
	u32 latest_node;	/* ...and its node, or 0 */
};

int trail_node_pool_init(struct trail_node_pool *pool, unsigned int size);
void trail_node_pool_destroy(struct trail_node_pool *pool);

void trail_pageset_clear(struct trail_node_pool *pool, struct trail_pageset *set);
u64 *trail_pageset_word(struct trail_node_pool *pool, struct trail_pageset *set, pgoff_t index,
			bool create);

#endif
