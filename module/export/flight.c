// SPDX-License-Identifier: GPL-2.0
/*
 * The flight recorder: when snapshots are written to reserved memory, and when
 * they are not.  A watchdog gives no warning, so the region is always up to date.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "export/feed.h"
#include "export/flight.h"
#include "export/flight_region.h"
#include "export/flight_snapshot.h"

/* If a reset tears one snapshot, the other is still well under a second old. */
#define PERIOD_MS 500

static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(ticker, tick);
static struct workqueue_struct *queue;
static struct trail_region region;

/* Nothing is allocated under it and no user memory touched, so it never waits for reclaim. */
static DEFINE_MUTEX(flight_mutex);
static struct trail_composer *composer;	/* set for as long as the feed can run */
static bool unread;
static u64 sequence;			/* of the newest whole snapshot */
static unsigned int next_slot;		/* the one that does not hold it */
static u64 generation;

static size_t slot_size(void)
{
	return region.size / PAGETRAIL_FLIGHT_SLOTS;
}

static void *slot_at(unsigned int slot)
{
	return region.memory + slot * slot_size();
}

static void slot_written(void)
{
	/* Drain the write buffers before the other slot is touched; the reader is the next boot. */
	wmb();
	next_slot = !next_slot;
	generation++;
}

static void write_snapshot(u32 flags)
{
	const struct pagetrail_snapshot *snapshot;

	lockdep_assert_held(&flight_mutex);
	snapshot = unread ? NULL : trail_compose(composer, sequence + 1, flags);
	if (!snapshot)
		return;
	memcpy(slot_at(next_slot), snapshot, snapshot->frame.size);
	sequence++;
	slot_written();
}

static void tick(struct work_struct *work)
{
	queue_delayed_work(queue, &ticker, msecs_to_jiffies(PERIOD_MS));
	mutex_lock(&flight_mutex);
	write_snapshot(0);
	mutex_unlock(&flight_mutex);
}

void trail_flight_pause(void)
{
	mutex_lock(&flight_mutex);
}

void trail_flight_resume(void)
{
	mutex_unlock(&flight_mutex);
}

void trail_flight_begin(struct trail_target *target)
{
	struct trail_composer *created;

	if (!region.memory)
		return;
	created = trail_composer_create(target, slot_size());
	if (!created) {
		pr_err("flight recorder: too little memory, so this session leaves no snapshots: use a smaller region\n");
		return;
	}
	mutex_lock(&flight_mutex);
	WRITE_ONCE(composer, created);
	if (unread)
		pr_warn("flight recorder: this session leaves no snapshots until 'pagetrail recover' has saved the unread ones\n");
	mutex_unlock(&flight_mutex);
	queue_delayed_work(queue, &ticker, 0);
}

void trail_flight_finish(bool has_reader)
{
	struct trail_composer *finished = composer;

	if (!finished)
		return;
	cancel_delayed_work_sync(&ticker);
	/* Only unloading ends a session that has no reader, and then nobody has its figures. */
	mutex_lock(&flight_mutex);
	write_snapshot(has_reader ? PAGETRAIL_SNAPSHOT_ENDED : PAGETRAIL_SNAPSHOT_UNLOADED);
	WRITE_ONCE(composer, NULL);
	mutex_unlock(&flight_mutex);
	trail_composer_destroy(finished);
}

/* Also while the region is unread, so that the first snapshot after its release has events. */
static bool wants_events(void)
{
	return READ_ONCE(composer);
}

static void put_event(struct trail_files *files, const struct pagetrail_event *event)
{
	if (composer)
		trail_composer_note(composer, event);
}

static struct trail_feed_reader feed_reader = { .wants_events = wants_events, .put = put_event };

static enum pagetrail_flight_state state(void)
{
	if (!region.memory)
		return PAGETRAIL_FLIGHT_NONE;
	if (unread)
		return PAGETRAIL_FLIGHT_UNREAD;
	return composer ? PAGETRAIL_FLIGHT_WRITING : PAGETRAIL_FLIGHT_READY;
}

const void *trail_flight_describe(struct pagetrail_flight *out)
{
	mutex_lock(&flight_mutex);
	out->size = region.size;
	out->state = state();
	out->generation = generation;
	mutex_unlock(&flight_mutex);
	return region.memory;
}

/* The older first: a reset in between must not leave it to pass for the newest. */
static void erase(void)
{
	unsigned int i;

	for (i = 0; i < PAGETRAIL_FLIGHT_SLOTS; i++) {
		memset(slot_at(next_slot), 0, slot_size());
		slot_written();
	}
	unread = false;
	if (composer)
		write_snapshot(0);
}

int trail_flight_release(u64 copied_generation)
{
	int error = 0;

	mutex_lock(&flight_mutex);
	if (state() == PAGETRAIL_FLIGHT_NONE)
		error = -ENODEV;
	else if (state() == PAGETRAIL_FLIGHT_WRITING)
		error = -EBUSY;
	else if (copied_generation != generation)
		error = -ESTALE;
	else
		erase();
	mutex_unlock(&flight_mutex);
	return error;
}

static void find_newest(void)
{
	unsigned int slot;

	for (slot = 0; slot < PAGETRAIL_FLIGHT_SLOTS; slot++) {
		const struct pagetrail_snapshot_frame *frame = slot_at(slot);

		if (!trail_snapshot_is_whole(frame, slot_size()) || frame->sequence <= sequence)
			continue;
		sequence = frame->sequence;
		next_slot = !slot;
		unread = !(frame->flags & PAGETRAIL_SNAPSHOT_ENDED);
	}
}

int trail_flight_init(void)
{
	int error = trail_region_claim(&region);

	if (error || !region.memory)
		return error;
	/* A board that thrashes cannot start a worker, so the queue needs its own rescuer. */
	queue = alloc_workqueue("pagetrail_flight", WQ_MEM_RECLAIM | WQ_HIGHPRI | WQ_UNBOUND, 1);
	if (!queue) {
		trail_region_release(&region);
		return -ENOMEM;
	}
	trail_feed_add_reader(&feed_reader);
	find_newest();
	if (unread)
		pr_notice("flight recorder: the region holds unread snapshots: save them with 'pagetrail recover'\n");
	else
		pr_info("flight recorder: %zu KiB are ready%s\n", region.size >> 10,
			sequence ? "" : ", and held no whole snapshot");
	return 0;
}

void trail_flight_exit(void)
{
	if (!region.memory)
		return;
	destroy_workqueue(queue);
	trail_region_release(&region);
}
