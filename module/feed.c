// SPDX-License-Identifier: GPL-2.0
/*
 * The target's adds, deletes and faults, without their stacks, for netlink and the
 * flight recorder.  Each CPU fills a ring of its own, and a worker merges the rings
 * by time.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/vmalloc.h>

#include "backlog.h"
#include "feed.h"
#include "flight.h"
#include "netlink.h"
#include "session.h"

#define RING_EVENTS	4096
#define TICK_MS		20

/* Far from overflowing the field, however long a drain is delayed. */
#define MAX_MERGED_PAGES (1U << 24)

struct feed_ring {
	raw_spinlock_t lock;	/* the worker takes it twice in a drain, and no other CPU ever */
	u32 head;
	u32 tail;
	bool rang;		/* for the worker, since the tail last moved */
	struct pagetrail_event open;	/* may yet grow, unless it has no pages */
	u64 open_stamp;
	struct trail_spill overflow;

	/* The worker's: what it reads in this drain, with no lock. */
	struct list_head unread ____cacheline_aligned;
	u32 next;
	u32 end;

	struct pagetrail_event events[RING_EVENTS] ____cacheline_aligned;
};

struct trail_feed {
	struct trail_session *session;
	struct irq_work bell ____cacheline_aligned;
	struct trail_backlog *backlog;	/* until the target is known */
	struct feed_ring rings[];
};

struct trail_feed __rcu *trail_feed __read_mostly;
DEFINE_MUTEX(trail_feed_mutex);

static struct trail_session *counting_session;
/* Of its own, so that neither a real-time target nor a thrashing system starves the worker. */
static struct workqueue_struct *workqueue;
static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(worker, tick);

static void close_open_event(const struct trail_feed *feed, struct feed_ring *ring)
{
	if (!ring->open.pages)
		return;
	if (ring->head - ring->tail < RING_EVENTS)
		ring->events[ring->head++ % RING_EVENTS] = ring->open;
	else
		trail_spill_count(&ring->overflow, &feed->session->arming, &ring->open);
	ring->open.pages = 0;
}

/*
 * Merging moves an event back in time.  That must not take it past its opposite in
 * the same file, or to the last holder of its candidate's number.
 */
static u64 stamp_of(const struct trail_feed *feed, const struct pagetrail_event *event)
{
	const struct trail_file *file = trail_files_row(&feed->session->files, event->file,
							event->header.flags >> PAGETRAIL_CANDIDATE_SHIFT);
	bool is_add = event->header.type == PAGETRAIL_RECORD_ADD;

	return (u64)file->ticket << 32 | (u32)(is_add ? file->evicted_pages : file->loaded_pages);
}

static bool continues(const struct pagetrail_event *open, const struct pagetrail_event *next)
{
	return open->pages && open->pages < MAX_MERGED_PAGES &&
	       next->index == open->index + open->pages && next->file == open->file &&
	       next->header.type == open->header.type && next->header.flags == open->header.flags &&
	       next->header.tid == open->header.tid && next->cause == open->cause;
}

static void put(struct trail_feed *feed, const struct pagetrail_event *event)
{
	struct feed_ring *ring = &feed->rings[smp_processor_id()];
	bool can_grow = event->header.type != PAGETRAIL_RECORD_FAULT;
	u64 stamp = can_grow ? stamp_of(feed, event) : 0;

	raw_spin_lock(&ring->lock);
	if (can_grow && ring->open_stamp == stamp && continues(&ring->open, event)) {
		ring->open.pages += event->pages;
	} else {
		close_open_event(feed, ring);
		ring->open = *event;
		ring->open.header.size = sizeof(*event);
		ring->open.header.time_ns = ktime_get_ns();
		ring->open_stamp = stamp;
	}
	if (!ring->rang && ring->head - ring->tail >= RING_EVENTS / 4) {
		ring->rang = true;
		irq_work_queue(&feed->bell);
	}
	raw_spin_unlock(&ring->lock);
}

void __trail_feed_put(const struct pagetrail_event *event)
{
	u16 type = event->header.type;
	struct trail_feed *feed;

	if (type != PAGETRAIL_RECORD_ADD && type != PAGETRAIL_RECORD_DELETE &&
	    type != PAGETRAIL_RECORD_FAULT)
		return;
	rcu_read_lock();
	feed = rcu_dereference(trail_feed);
	if (feed)
		put(feed, event);
	rcu_read_unlock();
}

static struct trail_feed *running_feed(void)
{
	return rcu_dereference_protected(trail_feed, lockdep_is_held(&trail_feed_mutex));
}

static const struct pagetrail_event *next_event(const struct feed_ring *ring)
{
	return &ring->events[ring->next % RING_EVENTS];
}

/* Times are taken under the lock, so the ring now has every event from before the call. */
static void begin_reading(const struct trail_feed *feed, struct feed_ring *ring,
			  struct pagetrail_tally *overflow)
{
	raw_spin_lock_irq(&ring->lock);
	close_open_event(feed, ring);
	ring->end = ring->head;
	if (!feed->backlog)
		trail_spill_collect(&ring->overflow, &feed->session->arming, overflow);
	raw_spin_unlock_irq(&ring->lock);
}

static void end_reading(struct feed_ring *ring)
{
	raw_spin_lock_irq(&ring->lock);
	ring->tail = ring->next;
	ring->rang = false;
	raw_spin_unlock_irq(&ring->lock);
}

static bool has_event(const struct feed_ring *ring, u64 horizon_ns)
{
	return ring->next != ring->end && next_event(ring)->header.time_ns <= horizon_ns;
}

static struct feed_ring *oldest_of(struct list_head *unread)
{
	struct feed_ring *ring, *oldest = NULL;

	list_for_each_entry(ring, unread, unread)
		if (!oldest || next_event(ring)->header.time_ns < next_event(oldest)->header.time_ns)
			oldest = ring;
	return oldest;
}

static void hand_over(struct trail_feed *feed, const struct pagetrail_event *event)
{
	struct trail_session *session = feed->session;

	if (trail_event_is_losers(&session->arming, event))
		return;
	if (feed->backlog) {
		trail_backlog_add(feed->backlog, &session->arming, event);
	} else {
		trail_flight_note(event);
		trail_netlink_put(&session->files, event);
	}
	cond_resched();
}

static void release_backlog(struct trail_feed *feed, struct pagetrail_tally *overflow)
{
	struct trail_backlog *backlog = feed->backlog;
	unsigned int i;

	feed->backlog = NULL;
	for (i = 0; i < backlog->count; i++)
		hand_over(feed, &backlog->events[i]);
	trail_spill_collect(&backlog->spill, &feed->session->arming, overflow);
	vfree(backlog);
}

static void drain(struct trail_feed *feed)
{
	struct trail_session *session = feed->session;
	struct pagetrail_tally overflow = {};
	u64 horizon_ns = ktime_get_ns();
	struct feed_ring *ring;
	LIST_HEAD(unread);

	if (trail_session_is_waiting(session)) {
		trail_backlog_sift(feed->backlog, &session->arming);
	} else {
		trail_netlink_begin(session->target_pid);
		if (feed->backlog)
			release_backlog(feed, &overflow);
	}

	for (ring = feed->rings; ring < feed->rings + nr_cpu_ids; ring++) {
		begin_reading(feed, ring, &overflow);
		if (has_event(ring, horizon_ns))
			list_add(&ring->unread, &unread);
	}
	while ((ring = oldest_of(&unread))) {
		hand_over(feed, next_event(ring));
		ring->next++;
		if (!has_event(ring, horizon_ns)) {
			list_del(&ring->unread);
			end_reading(ring);
		}
	}
	trail_netlink_flush(&overflow);
}

void trail_feed_drain(void)
{
	if (running_feed())
		drain(running_feed());
}

static bool is_wanted(void)
{
	return trail_netlink_wants_events() || trail_flight_wants_events();
}

static void wake_worker(struct irq_work *bell)
{
	mod_delayed_work(workqueue, &worker, 0);
}

int trail_feed_start(void)
{
	struct trail_feed *feed;
	unsigned int cpu;

	if (!counting_session || running_feed() || !is_wanted())
		return 0;
	if (!workqueue)
		workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI | WQ_MEM_RECLAIM, 1);
	if (!workqueue)
		return -ENOMEM;
	feed = vzalloc(sizeof(*feed) + nr_cpu_ids * sizeof(*feed->rings));
	if (!feed)
		return -ENOMEM;
	if (trail_session_is_waiting(counting_session)) {
		feed->backlog = vzalloc(sizeof(*feed->backlog));
		if (!feed->backlog) {
			vfree(feed);
			return -ENOMEM;
		}
	}

	feed->session = counting_session;
	init_irq_work(&feed->bell, wake_worker);
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		raw_spin_lock_init(&feed->rings[cpu].lock);
	rcu_assign_pointer(trail_feed, feed);
	mod_delayed_work(workqueue, &worker, 0);
	return 0;
}

static void stop(struct trail_feed *feed)
{
	RCU_INIT_POINTER(trail_feed, NULL);
	synchronize_rcu();
	irq_work_sync(&feed->bell);
	vfree(feed->backlog);
	vfree(feed);
}

static bool target_has_exited(const struct trail_session *session)
{
	return !trail_session_is_waiting(session) && !READ_ONCE(session->tasks.nr_alive);
}

static void serve(struct trail_feed *feed)
{
	/* First, so that the drain has the target's last events. */
	bool exited = target_has_exited(feed->session);

	drain(feed);
	if (exited)
		trail_netlink_end(PAGETRAIL_END_EXITED);
	if (is_wanted())
		queue_delayed_work(workqueue, &worker, msecs_to_jiffies(TICK_MS));
	else
		stop(feed);
}

static void tick(struct work_struct *work)
{
	mutex_lock(&trail_feed_mutex);
	if (running_feed())
		serve(running_feed());
	mutex_unlock(&trail_feed_mutex);
}

void trail_feed_begin(struct trail_session *session)
{
	mutex_lock(&trail_feed_mutex);
	counting_session = session;
	if (trail_feed_start()) {
		pr_warn("too little memory for live events: the session goes on without them\n");
		trail_netlink_end(PAGETRAIL_END_NO_MEMORY);
	}
	mutex_unlock(&trail_feed_mutex);
}

void trail_feed_finish(struct trail_session *session)
{
	mutex_lock(&trail_feed_mutex);
	trail_feed_drain();
	trail_netlink_end(target_has_exited(session) ? PAGETRAIL_END_EXITED : PAGETRAIL_END_STOPPED);
	if (running_feed())
		stop(running_feed());
	counting_session = NULL;
	mutex_unlock(&trail_feed_mutex);

	/* With no session, nothing can start the feed again. */
	cancel_delayed_work_sync(&worker);
	if (workqueue)
		destroy_workqueue(workqueue);
	workqueue = NULL;
}
