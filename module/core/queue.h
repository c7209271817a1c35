/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's adds, deletes and faults, without stacks, for a reader in the kernel. */
#ifndef TRAIL_QUEUE_H
#define TRAIL_QUEUE_H

#include <linux/irq_work.h>

#include "uapi/pagetrail.h"

#define TRAIL_QUEUE_EVENTS 4096

/* Under the lock of the CPU's events.  The reader needs none for the events below the head. */
struct trail_queue {
	u32 head;
	u32 tail;
	bool reader_woken;		/* since the tail last moved */
	struct irq_work *wake_reader;
	struct pagetrail_event events[TRAIL_QUEUE_EVENTS] ____cacheline_aligned;
};

/* Returns false if it is full. */
static inline bool trail_queue_push(struct trail_queue *queue, const struct pagetrail_event *event)
{
	if (queue->head - queue->tail == TRAIL_QUEUE_EVENTS)
		return false;
	queue->events[queue->head++ % TRAIL_QUEUE_EVENTS] = *event;
	if (!queue->reader_woken && queue->head - queue->tail >= TRAIL_QUEUE_EVENTS / 4) {
		queue->reader_woken = true;
		irq_work_queue(queue->wake_reader);
	}
	return true;
}

#endif
