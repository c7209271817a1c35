// SPDX-License-Identifier: GPL-2.0
/*
 * Puts records into one CPU's ring in the order of time, merges adjacent pages,
 * and counts what does not fit.  Everything here works in any context but NMI.
 */
#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "events.h"
#include "feed.h"

/* Far from overflowing the field, however long a flush is delayed. */
#define MAX_MERGED_PAGES (1U << 24)

int trail_events_init(struct trail_events *events, u32 ring_size, struct trail_bell *bell)
{
	raw_spin_lock_init(&events->lock);
	events->bell = bell;
	return trail_ring_init(&events->ring, ring_size);
}

void trail_events_destroy(struct trail_events *events)
{
	trail_ring_destroy(&events->ring);
}

/* Leaves out what an earlier, longer name left behind the NUL. */
void trail_copy_comm(char *to, const char *comm)
{
	size_t length = strnlen(comm, PAGETRAIL_COMM_SIZE - 1);

	memcpy(to, comm, length);
	memset(to + length, 0, PAGETRAIL_COMM_SIZE - length);
}

static __always_inline bool append(struct trail_events *events, const void *head, size_t head_size,
				   const struct trail_tail *tail)
{
	const struct pagetrail_record *record = head;
	u8 *room = trail_ring_reserve(&events->ring, record->size);
	struct trail_bell *bell = events->bell;

	if (!room)
		return false;
	memcpy(room, head, head_size);
	if (tail)
		tail->fill(room + head_size, tail->data);
	trail_ring_commit(&events->ring, record->size);

	if (READ_ONCE(bell->wanted) && trail_ring_needs_reader(&events->ring)) {
		WRITE_ONCE(bell->wanted, false);
		irq_work_queue(&bell->work);
	}
	return true;
}

static void count_lost(struct trail_events *events, const struct pagetrail_event *event)
{
	u64 *totals = events->totals[event->header.flags >> PAGETRAIL_CANDIDATE_SHIFT];

	if (!events->ring.size)
		return;
	totals[TRAIL_LOST_RECORDS]++;
	if (event->header.type == PAGETRAIL_RECORD_ADD)
		totals[TRAIL_LOST_ADDED_PAGES] += event->pages;
	else if (event->header.type == PAGETRAIL_RECORD_DELETE)
		totals[TRAIL_LOST_DELETED_PAGES] += event->pages;
	else if (event->header.type == PAGETRAIL_RECORD_FAULT)
		totals[TRAIL_LOST_FAULTS]++;
}

static void close_open_event(struct trail_events *events)
{
	if (!events->open.pages)
		return;
	if (!append(events, &events->open, sizeof(events->open), NULL))
		count_lost(events, &events->open);
	events->open.pages = 0;
}

static bool write_locked(struct trail_events *events, struct pagetrail_record *record,
			 const struct trail_tail *tail)
{
	close_open_event(events);
	record->time_ns = ktime_get_ns();
	return append(events, record, record->size - (tail ? tail->size : 0), tail);
}

/**
 * trail_events_write() - write a record that is no struct pagetrail_event
 * @events: this CPU's
 * @record: gets its size and time here
 * @size: of the structure that @record starts
 * @tail: what follows that, or NULL
 *
 * Return: false if the ring is full.
 */
bool trail_events_write(struct trail_events *events, struct pagetrail_record *record, size_t size,
			const struct trail_tail *tail)
{
	unsigned long flags;
	bool written;

	record->size = size + (tail ? tail->size : 0);
	raw_spin_lock_irqsave(&events->lock, flags);
	written = write_locked(events, record, tail);
	raw_spin_unlock_irqrestore(&events->lock, flags);
	return written;
}

static bool continues(const struct pagetrail_event *open, const struct pagetrail_event *next)
{
	return open->pages && open->pages < MAX_MERGED_PAGES &&
	       next->index == open->index + open->pages && next->file == open->file &&
	       next->header.type == open->header.type && next->header.flags == open->header.flags &&
	       next->header.tid == open->header.tid && next->cause == open->cause &&
	       next->kernel_stack == open->kernel_stack && next->order == open->order;
}

static bool can_grow(const struct pagetrail_event *event)
{
	u16 type = event->header.type;

	return type == PAGETRAIL_RECORD_ADD || type == PAGETRAIL_RECORD_DELETE ||
	       (type == PAGETRAIL_RECORD_ACCESS && !(u8)event->header.flags);
}

/**
 * trail_events_put() - record an event, or count it as lost
 * @events: this CPU's
 * @event: all but its size and time
 * @stamp: events merge only while this stays the same
 *
 * A new stack closes the open event, so events that merge share their stacks.
 */
void trail_events_put(struct trail_events *events, const struct pagetrail_event *event, u64 stamp)
{
	struct pagetrail_event *open = &events->open;
	unsigned long flags;

	raw_spin_lock_irqsave(&events->lock, flags);
	trail_feed_put(event);
	if (events->open_stamp == stamp && continues(open, event)) {
		open->pages += event->pages;
	} else {
		close_open_event(events);
		*open = *event;
		open->header.size = sizeof(*open);
		open->header.time_ns = ktime_get_ns();
		events->open_stamp = stamp;
		if (!can_grow(event))
			close_open_event(events);
	}
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

/* Names the current task, which can be anyone's, ahead of its deletes. */
void trail_events_put_evictor(struct trail_events *events, pid_t pid, pid_t tid)
{
	struct pagetrail_thread record = {
		.header = {
			.type = PAGETRAIL_RECORD_THREAD,
			.size = sizeof(record),
			.pid = pid,
			.tid = tid,
		},
	};
	unsigned long flags;
	bool told;

	trail_copy_comm(record.comm, current->comm);
	raw_spin_lock_irqsave(&events->lock, flags);
	told = tid == events->evictor.header.tid &&
	       !memcmp(record.comm, events->evictor.comm, sizeof(record.comm));
	if (!told && write_locked(events, &record.header, NULL))
		events->evictor = record;
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

void trail_events_lose(struct trail_events *events, const struct pagetrail_event *event)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&events->lock, flags);
	trail_feed_put(event);
	count_lost(events, event);
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

void trail_events_count(struct trail_events *events, u32 ticket, enum trail_total total, u64 amount)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&events->lock, flags);
	events->totals[trail_ticket_number(ticket)][total] += amount;
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

/*
 * Adds the CPU's totals to @totals.  Times are taken under the lock, so from here
 * on the ring has every record that is older than the call.
 */
void trail_events_flush(struct trail_events *events, u32 ticket, u64 *totals)
{
	unsigned long flags;
	unsigned int i;

	raw_spin_lock_irqsave(&events->lock, flags);
	close_open_event(events);
	for (i = 0; i < TRAIL_NR_TOTALS; i++)
		totals[i] += events->totals[trail_ticket_number(ticket)][i];
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

/* Ends the books of the number's last holder.  Context: Interrupts are off. */
void trail_events_reset(struct trail_events *events, unsigned int number)
{
	raw_spin_lock(&events->lock);
	close_open_event(events);
	memset(events->totals[number], 0, sizeof(events->totals[number]));
	raw_spin_unlock(&events->lock);
}

/* Empties a ring that has no reader.  Context: Interrupts are off. */
void trail_events_discard(struct trail_events *events)
{
	raw_spin_lock(&events->lock);
	close_open_event(events);
	trail_ring_discard(&events->ring);
	memset(&events->evictor, 0, sizeof(events->evictor));
	raw_spin_unlock(&events->lock);
}
