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
	u32 room;		/* what was free in one piece, from the head on... */
	u32 room_at;		/* ...when the tail was here */
	bool full;		/* a record did not fit... */
	u32 full_at;		/* ...when the tail was here */
};

int trail_ring_init(struct trail_ring *ring, u32 size);
void trail_ring_destroy(struct trail_ring *ring);
int trail_ring_mmap(struct trail_ring *ring, struct vm_area_struct *vma);
void trail_ring_discard(struct trail_ring *ring);

void *__trail_ring_reserve(struct trail_ring *ring, u32 size);

static inline void *trail_ring_head(const struct trail_ring *ring)
{
	return (u8 *)ring->shared + PAGE_SIZE + (ring->head & (ring->size - 1));
}

/* Returns room that the caller must fill completely and commit, or NULL. */
static inline void *trail_ring_reserve(struct trail_ring *ring, u32 size)
{
	if (likely(size <= ring->room && READ_ONCE(ring->shared->tail) == ring->room_at))
		return trail_ring_head(ring);
	return __trail_ring_reserve(ring, size);
}

static inline void trail_ring_commit(struct trail_ring *ring, u32 size)
{
	ring->room -= size;
	WRITE_ONCE(ring->head, ring->head + size);
	/* Pairs with the reader's acquire: the record is whole before it shows. */
	smp_store_release(&ring->shared->head, ring->head);
}

/* These two need no lock. */

/*
 * After one drop everything is dropped until the reader moves.  That spares the
 * target from copying stacks that will not fit.
 */
static inline bool trail_ring_is_full(const struct trail_ring *ring)
{
	return READ_ONCE(ring->full) && READ_ONCE(ring->full_at) == READ_ONCE(ring->shared->tail);
}

static inline bool trail_ring_needs_reader(const struct trail_ring *ring)
{
	return READ_ONCE(ring->head) - READ_ONCE(ring->shared->tail) > ring->size / 4;
}

#endif
