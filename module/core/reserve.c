// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "core/reserve.h"

#define BLOCK_SHIFT 16

struct block {
	struct list_head link;
	u8 bytes[] __aligned(64);
};

#define BLOCK_BYTES (BIT(BLOCK_SHIFT) - sizeof(struct block))

/* Callers do not wait for each other, as one may be real-time.  Each can add a block too many. */
int trail_reserve_refill(struct trail_reserve *reserve)
{
	while (trail_reserve_is_low(reserve)) {
		struct block *block = vzalloc(BIT(BLOCK_SHIFT));

		if (!block)
			return -ENOMEM;
		raw_spin_lock_irq(&reserve->lock);
		list_add(&block->link, &reserve->spare);
		WRITE_ONCE(reserve->nr_spare, reserve->nr_spare + 1);
		raw_spin_unlock_irq(&reserve->lock);
		cond_resched();
	}
	return 0;
}

int trail_reserve_init(struct trail_reserve *reserve, u64 size, u64 first_size,
		       struct irq_work *call_worker)
{
	int error;

	raw_spin_lock_init(&reserve->lock);
	INIT_LIST_HEAD(&reserve->spare);
	INIT_LIST_HEAD(&reserve->used);
	reserve->call_worker = call_worker;
	/* One more for the block that is handed out, and @first_size must not need the last. */
	reserve->nr_wanted = (max(size, first_size + BIT(BLOCK_SHIFT)) >> BLOCK_SHIFT) + 1;
	error = trail_reserve_refill(reserve);
	reserve->nr_wanted = size >> BLOCK_SHIFT;
	return error;
}

void trail_reserve_destroy(struct trail_reserve *reserve)
{
	struct block *block, *next;

	if (!reserve->call_worker)
		return;
	list_splice(&reserve->spare, &reserve->used);
	list_for_each_entry_safe(block, next, &reserve->used, link)
		vfree(block);
}

void *trail_reserve_take(struct trail_reserve *reserve, size_t size, bool may_take_last)
{
	unsigned long flags;
	void *memory = NULL;

	size = ALIGN(size, 64);
	raw_spin_lock_irqsave(&reserve->lock, flags);
	if (reserve->left < size && reserve->nr_spare > !may_take_last) {
		list_move(reserve->spare.next, &reserve->used);
		reserve->left = BLOCK_BYTES;
		WRITE_ONCE(reserve->nr_spare, reserve->nr_spare - 1);
		if (trail_reserve_is_low(reserve))
			irq_work_queue(reserve->call_worker);
	}
	if (reserve->left >= size && (reserve->nr_spare || may_take_last)) {
		reserve->left -= size;
		memory = list_first_entry(&reserve->used, struct block, link)->bytes + reserve->left;
	}
	raw_spin_unlock_irqrestore(&reserve->lock, flags);
	return memory;
}
