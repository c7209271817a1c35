/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_EVENTS_H
#define TRAIL_EVENTS_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>

#include "ring.h"
#include "ticket.h"

/* Wakes the reader from any context, once for each time that it asked. */
struct trail_bell {
	struct irq_work work;
	bool wanted;
};

/* What has no file to be counted in; struct pagetrail_status explains each. */
enum trail_total {
	TRAIL_OTHER_FAULTS,
	TRAIL_UNRESOLVED_FAULTS,
	TRAIL_LOST_RECORDS,
	TRAIL_LOST_ADDED_PAGES,
	TRAIL_LOST_DELETED_PAGES,
	TRAIL_LOST_FAULTS,
	TRAIL_UNTRACKED_PAGES,
	TRAIL_NR_TOTALS
};

/* One CPU's output.  Other CPUs take the lock only to flush it. */
struct trail_events {
	raw_spinlock_t lock;
	struct trail_ring ring;
	struct trail_bell *bell;
	struct pagetrail_event open;	/* may yet grow, unless it has no pages */
	u64 open_stamp;
	struct pagetrail_thread evictor; /* the latest that the ring was told of */
	u64 totals[TRAIL_NR_NUMBERS][TRAIL_NR_TOTALS];
};

/* The part of a record that is too large to be built first and copied. */
struct trail_tail {
	size_t size;
	void (*fill)(void *out, const void *data);
	const void *data;
};

int trail_events_init(struct trail_events *events, u32 ring_size, struct trail_bell *bell);
void trail_events_destroy(struct trail_events *events);

bool trail_events_write(struct trail_events *events, struct pagetrail_record *record, size_t size,
			const struct trail_tail *tail);
void trail_events_put(struct trail_events *events, const struct pagetrail_event *event, u64 stamp);
void trail_events_put_evictor(struct trail_events *events, pid_t pid, pid_t tid);
void trail_events_lose(struct trail_events *events, const struct pagetrail_event *event);
void trail_events_count(struct trail_events *events, u32 ticket, enum trail_total total, u64 amount);
void trail_events_flush(struct trail_events *events, u32 ticket, u64 *totals);
void trail_events_reset(struct trail_events *events, unsigned int number);
void trail_events_discard(struct trail_events *events);

/* The flags that tell whose an event is. */
static inline u16 trail_ticket_flags(u32 ticket)
{
	return trail_ticket_number(ticket) << PAGETRAIL_CANDIDATE_SHIFT;
}

void trail_copy_comm(char *to, const char *comm);

#endif
