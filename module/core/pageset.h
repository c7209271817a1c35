/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_PAGESET_H
#define TRAIL_PAGESET_H

#include "core/nodes.h"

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

bool trail_pageset_has_all(struct trail_nodes *nodes, struct trail_pageset *set, pgoff_t index,
			   pgoff_t end);
struct trail_added trail_pageset_add(struct trail_nodes *nodes, struct trail_pageset *set,
				     pgoff_t index, pgoff_t end);
unsigned int trail_pageset_take_run(struct trail_nodes *nodes, struct trail_pageset *set,
				    pgoff_t *index, pgoff_t end);
void trail_pageset_clear(struct trail_nodes *nodes, struct trail_pageset *set);

#endif
