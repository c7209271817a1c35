// SPDX-License-Identifier: GPL-2.0
/*
 * Puts one CPU's records into its ring in the order of time, merges adjacent pages,
 * and counts what does not fit.  Unless noted, all this works in any context but NMI.
 */
#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "core/events.h"
#include "core/tally.h"

int trail_events_init(struct trail_events *events, u32 ring_size, struct trail_files *files,
		      struct trail_wakeup *wakeup)
{
	raw_spin_lock_init(&events->lock);
	events->files = files;
	events->wakeup = wakeup;
	return trail_ring_init(&events->ring, ring_size);
}

void trail_events_destroy(struct trail_events *events)
{
	trail_ring_destroy(&events->ring);
}

/* Leaves out what an earlier, longer name left behind the NUL. */
void trail_copy_comm(char *to, const char *comm)
{
	size_t length;

	/* Another thread may be renaming the task. */
	data_race(memcpy(to, comm, PAGETRAIL_COMM_SIZE));
	length = strnlen(to, PAGETRAIL_COMM_SIZE - 1);
	memset(to + length, 0, PAGETRAIL_COMM_SIZE - length);
}

static __always_inline bool append(struct trail_events *events, const void *head, size_t head_size,
				   const struct trail_tail *tail)
{
	const struct pagetrail_record *record = head;
	u8 *room = trail_ring_reserve(&events->ring, record->size);
	struct trail_wakeup *wakeup = events->wakeup;

	if (!room)
		return false;
	memcpy(room, head, head_size);
	if (tail)
		tail->fill(room + head_size, tail->data);
	trail_ring_commit(&events->ring, record->size);

	if (READ_ONCE(wakeup->wanted) && trail_ring_needs_reader(&events->ring)) {
		WRITE_ONCE(wakeup->wanted, false);
		irq_work_queue(&wakeup->work);
	}
	return true;
}

static noinline void count_lost(struct trail_events *events, const struct pagetrail_event *event)
{
	unsigned int number = trail_event_number(event);
	u16 type = event->header.type;

	if (!events->ring.size)
		return;
	trail_tally_count(&events->totals[number].ring_lost, event);
	if (type == PAGETRAIL_RECORD_FAULT || type == PAGETRAIL_RECORD_ACCESS ||
	    type == PAGETRAIL_RECORD_POPULATE || type == PAGETRAIL_RECORD_TOUCHED)
		trail_file_lose_use(trail_files_row(events->files, event->file, number),
				    event->index - event->around_before,
				    event->index + event->pages + event->around_after);
	else if (type == PAGETRAIL_RECORD_UNRESOLVED)
		events->totals[number].counts[TRAIL_MISSED_ACCESSES]++;
}

static noinline void enqueue(struct trail_events *events, const struct pagetrail_event *event)
{
	u16 type = event->header.type;

	if (type != PAGETRAIL_RECORD_ADD && type != PAGETRAIL_RECORD_DELETE &&
	    type != PAGETRAIL_RECORD_FAULT)
		return;
	if (!trail_queue_push(events->queue, event))
		trail_tally_count(&events->totals[trail_event_number(event)].queue_lost, event);
}

static __always_inline void emit(struct trail_events *events, const struct pagetrail_event *event,
				 bool described)
{
	if (!described || !append(events, event, sizeof(*event), NULL))
		count_lost(events, event);
	if (unlikely(events->queue))
		enqueue(events, event);
}

static __always_inline void close_open_event(struct trail_events *events)
{
	if (events->open.header.size)
		emit(events, &events->open, events->open_is_described);
	events->open.header.size = 0;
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

static bool can_grow(const struct pagetrail_event *event)
{
	u16 type = event->header.type;

	return type == PAGETRAIL_RECORD_ADD || type == PAGETRAIL_RECORD_DELETE ||
	       type == PAGETRAIL_RECORD_POPULATE || type == PAGETRAIL_RECORD_INITIAL_DELETE ||
	       (type == PAGETRAIL_RECORD_ACCESS && !(u8)event->header.flags);
}

/* For an event that does not extend the open one.  Context: Under the lock. */
void __trail_events_put(struct trail_events *events, struct pagetrail_event *event, u64 stamp,
			bool described)
{
	close_open_event(events);
	event->header.size = sizeof(*event);
	event->header.time_ns = ktime_get_ns();
	if (!can_grow(event)) {
		emit(events, event, described);
		return;
	}
	events->open = *event;
	events->open_stamp = stamp;
	events->open_is_described = described;
}

void trail_events_put(struct trail_events *events, struct pagetrail_event *event, u32 owner,
		      u64 stamp, bool described)
{
	unsigned long flags;

	local_irq_save(flags);
	trail_events_put_irqs_off(events, event, owner, stamp, described);
	local_irq_restore(flags);
}

static noinline void name_evictor(struct trail_events *events, pid_t pid, pid_t tid)
{
	struct pagetrail_thread record = {
		.header = {
			.type = PAGETRAIL_RECORD_THREAD,
			.size = sizeof(record),
			.pid = pid,
			.tid = tid,
		},
	};
	char comm[PAGETRAIL_COMM_SIZE];

	if (trail_ring_is_full(&events->ring))
		return;
	trail_read_comm(comm, current);
	trail_copy_comm(record.comm, comm);
	if (!write_locked(events, &record.header, NULL))
		return;
	events->evictor_tid = tid;
	memcpy(events->evictor_comm, comm, sizeof(comm));
}

/* Names the current task, which can be anyone's, ahead of its deletes. */
void trail_events_put_evictor(struct trail_events *events, pid_t pid, pid_t tid)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&events->lock, flags);
	if (tid != events->evictor_tid || !trail_comms_equal(events->evictor_comm, current->comm))
		name_evictor(events, pid, tid);
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

void trail_events_count(struct trail_events *events, u32 owner, enum trail_total total, u64 amount)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&events->lock, flags);
	events->totals[trail_owner_number(owner)].counts[total] += amount;
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

/*
 * Adds the CPU's totals to @status.  Times are taken under the lock, so from here
 * on the ring has every record that is older than the call.
 */
void trail_events_flush(struct trail_events *events, u32 owner, struct pagetrail_status *status)
{
	const struct trail_totals *totals = &events->totals[trail_owner_number(owner)];
	unsigned long flags;

	raw_spin_lock_irqsave(&events->lock, flags);
	close_open_event(events);
	status->other_faults += totals->counts[TRAIL_OTHER_FAULTS];
	status->unresolved_faults += totals->counts[TRAIL_UNRESOLVED_FAULTS];
	status->untracked_pages += totals->counts[TRAIL_UNTRACKED_PAGES];
	status->missed_accesses += totals->counts[TRAIL_MISSED_ACCESSES];
	status->lost_records += totals->ring_lost.events;
	status->lost_added_pages += totals->ring_lost.added_bytes >> PAGE_SHIFT;
	status->lost_deleted_pages += totals->ring_lost.deleted_bytes >> PAGE_SHIFT;
	status->lost_faults += totals->ring_lost.faulted_bytes >> PAGE_SHIFT;
	raw_spin_unlock_irqrestore(&events->lock, flags);
}

/* Resets the totals of a number before it is reused.  Context: Interrupts are off. */
void trail_events_reset(struct trail_events *events, unsigned int number)
{
	raw_spin_lock(&events->lock);
	close_open_event(events);
	events->totals[number] = (struct trail_totals){};
	raw_spin_unlock(&events->lock);
}

/* Empties a ring that has no reader.  Context: Interrupts are off. */
void trail_events_discard(struct trail_events *events)
{
	raw_spin_lock(&events->lock);
	close_open_event(events);
	trail_ring_discard(&events->ring);
	memset(events->evictor_comm, 0, sizeof(events->evictor_comm));
	raw_spin_unlock(&events->lock);
}

/* @queue gets the events from now on.  The one before is no longer touched. */
void trail_events_set_queue(struct trail_events *events, struct trail_queue *queue)
{
	unsigned int number;

	raw_spin_lock_irq(&events->lock);
	close_open_event(events);
	events->queue = queue;
	for (number = 0; number < TRAIL_NR_NUMBERS; number++)
		events->totals[number].queue_lost = (struct pagetrail_tally){};
	raw_spin_unlock_irq(&events->lock);
}

/*
 * Returns the queue's head, below which is every event that is older than the call.
 * Moves what @owner has lost, if there is one, to @lost.
 */
u32 trail_events_begin_reading(struct trail_events *events, u32 owner, struct pagetrail_tally *lost)
{
	struct pagetrail_tally *owners_loss = &events->totals[trail_owner_number(owner)].queue_lost;
	u32 head;

	raw_spin_lock_irq(&events->lock);
	close_open_event(events);
	head = events->queue->head;
	if (owner != TRAIL_NO_OWNER) {
		trail_tally_add(lost, owners_loss);
		*owners_loss = (struct pagetrail_tally){};
	}
	raw_spin_unlock_irq(&events->lock);
	return head;
}

void trail_events_end_reading(struct trail_events *events, u32 tail)
{
	raw_spin_lock_irq(&events->lock);
	events->queue->tail = tail;
	events->queue->reader_woken = false;
	raw_spin_unlock_irq(&events->lock);
}

/* For an event that the queue's reader has no room for. */
void trail_events_count_unread(struct trail_events *events, const struct pagetrail_event *event)
{
	raw_spin_lock_irq(&events->lock);
	if (!trail_owners_dropped(events->files->owners, event))
		trail_tally_count(&events->totals[trail_event_number(event)].queue_lost, event);
	raw_spin_unlock_irq(&events->lock);
}
