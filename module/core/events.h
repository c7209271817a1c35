/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_EVENTS_H
#define TRAIL_EVENTS_H

#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "core/files.h"
#include "core/queue.h"
#include "core/ring.h"
#include "uapi/pagetrail_netlink.h"

/* Wakes the rings' reader from any context, once for each time that it asked. */
struct trail_wakeup {
	struct irq_work work;
	bool wanted;
	bool urgent;		/* it should read now, though no ring is filling */
};

static inline void trail_wake_reader_now(struct trail_wakeup *wakeup)
{
	WRITE_ONCE(wakeup->urgent, true);
	irq_work_queue(&wakeup->work);
}

/* What has no file to be counted in; struct pagetrail_status explains each. */
enum trail_total {
	TRAIL_OTHER_FAULTS,
	TRAIL_UNRESOLVED_FAULTS,
	TRAIL_UNTRACKED_PAGES,
	TRAIL_MISSED_ACCESSES,
	TRAIL_NR_TOTALS
};

/* Of one owner, on one CPU. */
struct trail_totals {
	u64 counts[TRAIL_NR_TOTALS];
	struct pagetrail_tally ring_lost;
	struct pagetrail_tally queue_lost;	/* since the queue's reader last took it */
};

/* One CPU's output.  Other CPUs take the lock only to flush it or to read its queue. */
struct trail_events {
	raw_spinlock_t lock;
	struct trail_ring ring;
	struct trail_queue *queue;	/* or NULL */
	struct trail_files *files;
	struct trail_wakeup *wakeup;

	/* The latest event, which the next may extend.  There is none if it has no size. */
	struct pagetrail_event open;
	u64 open_stamp;
	bool open_is_described;

	/* The latest that is in the ring. */
	pid_t evictor_tid;
	char evictor_comm[PAGETRAIL_COMM_SIZE] __aligned(8);
	struct trail_totals totals[TRAIL_NR_NUMBERS];
};

/* The part of a record that is too large to be built first and copied. */
struct trail_tail {
	size_t size;
	void (*fill)(void *out, const void *data);
	const void *data;
};

int trail_events_init(struct trail_events *events, u32 ring_size, struct trail_files *files,
		      struct trail_wakeup *wakeup);
void trail_events_destroy(struct trail_events *events);

bool trail_events_write(struct trail_events *events, struct pagetrail_record *record, size_t size,
			const struct trail_tail *tail);
void __trail_events_put(struct trail_events *events, struct pagetrail_event *event, u64 stamp,
			bool described);
void trail_events_put(struct trail_events *events, struct pagetrail_event *event, u32 owner,
		      u64 stamp, bool described);
void trail_events_put_evictor(struct trail_events *events, pid_t pid, pid_t tid);
void trail_events_count(struct trail_events *events, u32 owner, enum trail_total total, u64 amount);
void trail_events_flush(struct trail_events *events, u32 owner, struct pagetrail_status *status);
void trail_events_reset(struct trail_events *events, unsigned int number);
void trail_events_discard(struct trail_events *events);

/* For the queue's reader, in a task. */
void trail_events_set_queue(struct trail_events *events, struct trail_queue *queue);
u32 trail_events_begin_reading(struct trail_events *events, u32 owner, struct pagetrail_tally *lost);
void trail_events_end_reading(struct trail_events *events, u32 tail);
void trail_events_count_unread(struct trail_events *events, const struct pagetrail_event *event);

/* Far from overflowing the field, however long a flush is delayed. */
#define TRAIL_MAX_MERGED_PAGES (1U << 24)

static __always_inline bool trail_event_continues(const struct pagetrail_event *open,
						  const struct pagetrail_event *next)
{
	return open->header.size && next->index == open->index + open->pages &&
	       open->pages < TRAIL_MAX_MERGED_PAGES && next->file == open->file &&
	       next->header.type == open->header.type && next->header.flags == open->header.flags &&
	       next->header.tid == open->header.tid && next->kernel_stack == open->kernel_stack &&
	       next->cause == open->cause && next->order == open->order;
}

/**
 * trail_events_put_irqs_off() - record an event, or count it as lost
 * @events: this CPU's
 * @event: gets its size, its time and its owner's number here
 * @owner: nothing is recorded if that has been dropped
 * @stamp: events merge only while this stays the same
 * @described: false if the ring had no room for the records that it refers to
 *
 * A new stack closes the open event, so events that merge share their stacks.
 * trail_events_put() is the same for a caller that may have interrupts on.
 */
static __always_inline void trail_events_put_irqs_off(struct trail_events *events,
						      struct pagetrail_event *event, u32 owner, u64 stamp,
						      bool described)
{
	raw_spin_lock(&events->lock);
	if (unlikely(owner)) {
		/* Under the lock, so that the event is older than the next owner of that number. */
		if (!trail_owners_have(events->files->owners, owner))
			goto unlock;
		event->header.flags |= trail_owner_flags(owner);
	}
	if (trail_event_continues(&events->open, event) && events->open_stamp == stamp &&
	    events->open_is_described == described)
		events->open.pages += event->pages;
	else
		__trail_events_put(events, event, stamp, described);
unlock:
	raw_spin_unlock(&events->lock);
}

void trail_copy_comm(char *to, const char *comm);

static inline void trail_read_comm(char *to, const struct task_struct *task)
{
	/* All its bytes.  Another thread may be renaming it, so they can be a mix of two names. */
	data_race(memcpy(to, task->comm, PAGETRAIL_COMM_SIZE));
}

struct trail_comm {
	u64 words[PAGETRAIL_COMM_SIZE / sizeof(u64)];
} __packed;

/* All their bytes.  memcmp() would be a call, at every event. */
static inline bool trail_comms_equal(const char *first, const char *second)
{
	const struct trail_comm *a = (const void *)first, *b = (const void *)second;

	/* Another thread may be renaming the task, which the next event notices. */
	return data_race(a->words[0] == b->words[0] && a->words[1] == b->words[1]);
}

#endif
