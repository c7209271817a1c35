/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_EVENTS_H
#define TRAIL_EVENTS_H

#include <linux/irq_work.h>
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

	struct pagetrail_thread evictor; /* the latest that is in the ring */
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

void trail_copy_comm(char *to, const char *comm);

struct trail_comm {
	u64 words[PAGETRAIL_COMM_SIZE / sizeof(u64)];
} __packed;

/* All their bytes.  memcmp() would be a call, at every event. */
static inline bool trail_comms_equal(const char *first, const char *second)
{
	const struct trail_comm *a = (const void *)first, *b = (const void *)second;

	return a->words[0] == b->words[0] && a->words[1] == b->words[1];
}

#endif
