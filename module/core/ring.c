// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "core/ring.h"

/* A ring of no size is always full. */
int trail_ring_init(struct trail_ring *ring, u32 size)
{
	ring->shared = vmalloc_user(PAGE_SIZE + size);
	ring->size = size;
	ring->full = !size;
	return ring->shared ? 0 : -ENOMEM;
}

/* Pages that are still mapped live on until they are unmapped. */
void trail_ring_destroy(struct trail_ring *ring)
{
	vfree(ring->shared);
}

int trail_ring_mmap(struct trail_ring *ring, struct vm_area_struct *vma)
{
	if (!ring->size || vma->vm_end - vma->vm_start != PAGE_SIZE + ring->size ||
	    !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	return remap_vmalloc_range(vma, ring->shared, 0);
}

void trail_ring_discard(struct trail_ring *ring)
{
	WRITE_ONCE(ring->shared->tail, ring->head);
}

void *__trail_ring_reserve(struct trail_ring *ring, u32 size)
{
	/* Pairs with the reader's release: it has finished with what lies before. */
	u32 tail = smp_load_acquire(&ring->shared->tail);
	u32 to_end = ring->size - (ring->head & (ring->size - 1));
	u32 padding = size > to_end ? to_end : 0;
	u32 used = ring->head - tail;

	ring->room = 0;
	ring->room_at = tail;
	if (ring->full && ring->full_at == tail)
		return NULL;
	if (used > ring->size || padding + size > ring->size - used) {
		WRITE_ONCE(ring->full_at, tail);
		WRITE_ONCE(ring->full, true);
		return NULL;
	}
	WRITE_ONCE(ring->full, false);

	if (padding) {
		struct pagetrail_record *record = trail_ring_head(ring);

		record->type = PAGETRAIL_RECORD_PADDING;
		record->flags = 0;
		record->size = padding;
		trail_ring_commit(ring, padding);
	}
	ring->room = min(ring->size - used - padding, padding ? ring->size : to_end);
	return trail_ring_head(ring);
}
