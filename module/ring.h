/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_RING_H
#define TRAIL_RING_H

#include <linux/mm_types.h>

#include "uapi/pagetrail.h"

/*
 * One writer, whom the caller serialises, and a reader in user space.  Only the
 * tail is ever read from the shared memory, and no value of it can do harm.
 */
struct trail_ring {
	struct pagetrail_ring *shared;
	u32 size;
	u32 head;
	bool jammed;		/* a record did not fit... */
	u32 jammed_tail;	/* ...when the reader stood here */
};

int trail_ring_init(struct trail_ring *ring, u32 size);
void trail_ring_destroy(struct trail_ring *ring);
int trail_ring_mmap(struct trail_ring *ring, struct vm_area_struct *vma);

/* Returns room that the caller must fill completely and commit, or NULL. */
void *trail_ring_reserve(struct trail_ring *ring, u32 size);
void trail_ring_commit(struct trail_ring *ring, u32 size);

/* These two need no lock. */
bool trail_ring_is_jammed(const struct trail_ring *ring);
bool trail_ring_needs_reader(const struct trail_ring *ring);

#endif
