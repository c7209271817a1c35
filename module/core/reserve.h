/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory for the tables that grow with the target.  Probes cannot allocate, so they take
 * it from a reserve, which a task refills.  Nothing is given back before the session ends.
 */
#ifndef TRAIL_RESERVE_H
#define TRAIL_RESERVE_H

#include <linux/irq_work.h>
#include <linux/list.h>
#include <linux/spinlock.h>

struct trail_reserve {
	struct irq_work *call_worker;	/* who calls trail_reserve_refill() */
	unsigned int nr_wanted;

	raw_spinlock_t lock;	/* for changes to the rest; a leaf */
	struct list_head spare;
	struct list_head used;	/* the first is being handed out... */
	size_t left;		/* ...and has this many bytes left */
	unsigned int nr_spare;
};

/* @reserve is zeroed.  It starts with @first_size bytes, and keeps @size.  Destroy it also after a failure. */
int trail_reserve_init(struct trail_reserve *reserve, u64 size, u64 first_size,
		       struct irq_work *call_worker);
void trail_reserve_destroy(struct trail_reserve *reserve);

/*
 * Returns up to a few KiB of zeros, or NULL.  The last block is for naming code, which is
 * tried only once.  Context: Any but NMI.
 */
void *trail_reserve_take(struct trail_reserve *reserve, size_t size, bool may_take_last);
/* Context: May sleep. */
int trail_reserve_refill(struct trail_reserve *reserve);

static inline bool trail_reserve_is_low(const struct trail_reserve *reserve)
{
	return READ_ONCE(reserve->nr_spare) < reserve->nr_wanted;
}

#endif
