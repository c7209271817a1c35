/* SPDX-License-Identifier: GPL-2.0 */
/* The executable memory of one process.  A zeroed one is empty. */
#ifndef SYMBOLIZE_UNWIND_SPACE_H
#define SYMBOLIZE_UNWIND_SPACE_H

#include "symbolize/unwind/object.h"

struct region {
	u64 start;
	u64 end;
	u64 offset;		/* in the mapped file */
	struct object *object;
	bool anonymous;
	bool shared;		/* anonymous, and from a memfd or the like */
	bool vdso;
};

struct space {
	VECTOR(struct region) regions;	/* sorted, and disjoint */
	struct java_process *java;	/* or NULL */
};

/* Replaces whatever @region overlaps. */
void space_map(struct space *space, const struct region *region);
const struct region *space_find(const struct space *space, u64 address);
bool space_overlaps(const struct space *space, u64 start, u64 end);
void space_clear(struct space *space);

#endif
