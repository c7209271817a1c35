// SPDX-License-Identifier: GPL-2.0
/*
 * The target's adds, deletes and faults, without their stacks, for netlink and the
 * flight recorder.  Each CPU fills a queue of its own, and a worker merges the queues
 * by time.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "export/feed.h"

#define TICK_MS		20
#define BACKLOG_EVENTS	8192

struct cpu_feed {
	struct trail_queue queue;
	/* The worker's: what it reads in this batch, with no lock. */
	struct list_head unread;
	u32 next;
	u32 end;
};

struct feed {
	struct irq_work wake_worker;
	/* Until the target is known, the events of all who may be it wait here, oldest first. */
	struct pagetrail_event *backlog;
	unsigned int nr_waiting;
	struct cpu_feed cpus[];
};

DEFINE_MUTEX(trail_feed_mutex);
static LIST_HEAD(readers);
static struct trail_target *target;	/* NULL with no session */
static struct feed *feed;		/* NULL unless a reader wants events, too */

/* Of its own, so that neither a real-time target nor a thrashing system starves the worker. */
static struct workqueue_struct *workqueue;
static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(worker, tick);

void trail_feed_add_reader(struct trail_feed_reader *reader)
{
	mutex_lock(&trail_feed_mutex);
	list_add_tail(&reader->link, &readers);
	mutex_unlock(&trail_feed_mutex);
}

static bool is_wanted(void)
{
	struct trail_feed_reader *reader;

	list_for_each_entry(reader, &readers, link)
		if (reader->wants_events())
			return true;
	return false;
}

static void end_readers(enum pagetrail_end_reason reason)
{
	struct trail_feed_reader *reader;

	list_for_each_entry(reader, &readers, link)
		if (reader->end)
			reader->end(reason);
}

static struct trail_events *events_of(unsigned int cpu)
{
	return &target->store->cpus[cpu].events;
}

static void hand_over(const struct pagetrail_event *event)
{
	struct trail_feed_reader *reader;

	if (trail_owners_dropped(&target->store->owners, event))
		return;
	if (!feed->backlog)
		list_for_each_entry(reader, &readers, link)
			reader->put(&target->store->files, event);
	else if (feed->nr_waiting < BACKLOG_EVENTS)
		feed->backlog[feed->nr_waiting++] = *event;
	else
		trail_events_count_unread(events_of(0), event);
	cond_resched();
}

static void prune_backlog(void)
{
	unsigned int kept = 0, i;

	for (i = 0; i < feed->nr_waiting; i++)
		if (!trail_owners_dropped(&target->store->owners, &feed->backlog[i]))
			feed->backlog[kept++] = feed->backlog[i];
	feed->nr_waiting = kept;
}

static noinline_for_stack void begin_batch(void)
{
	struct pagetrail_event *backlog = feed->backlog;
	struct trail_feed_reader *reader;
	struct pagetrail_info info = {};
	unsigned int i;

	trail_target_describe(target, &info);
	list_for_each_entry(reader, &readers, link)
		if (reader->begin_batch)
			reader->begin_batch(info.target_pid);
	feed->backlog = NULL;
	for (i = 0; backlog && i < feed->nr_waiting; i++)
		hand_over(&backlog[i]);
	vfree(backlog);
}

static const struct pagetrail_event *next_event(const struct cpu_feed *cpu)
{
	return &cpu->queue.events[cpu->next % TRAIL_QUEUE_EVENTS];
}

static bool has_event(const struct cpu_feed *cpu, u64 until_ns)
{
	return cpu->next != cpu->end && next_event(cpu)->header.time_ns <= until_ns;
}

static struct cpu_feed *oldest_of(struct list_head *unread)
{
	struct cpu_feed *cpu, *oldest = NULL;

	list_for_each_entry(cpu, unread, unread)
		if (!oldest || next_event(cpu)->header.time_ns < next_event(oldest)->header.time_ns)
			oldest = cpu;
	return oldest;
}

void trail_feed_drain(void)
{
	u64 until_ns = ktime_get_ns();
	struct trail_feed_reader *reader;
	struct pagetrail_tally lost = {};
	struct cpu_feed *cpu;
	LIST_HEAD(unread);
	u32 owner;

	lockdep_assert_held(&trail_feed_mutex);
	if (!feed)
		return;
	owner = trail_owners_chosen(&target->store->owners);
	if (owner == TRAIL_NO_OWNER)
		prune_backlog();
	else
		begin_batch();

	for (cpu = feed->cpus; cpu < feed->cpus + nr_cpu_ids; cpu++) {
		cpu->end = trail_events_begin_reading(events_of(cpu - feed->cpus), owner, &lost);
		if (has_event(cpu, until_ns))
			list_add(&cpu->unread, &unread);
	}
	while ((cpu = oldest_of(&unread))) {
		hand_over(next_event(cpu));
		cpu->next++;
		if (!has_event(cpu, until_ns)) {
			list_del(&cpu->unread);
			trail_events_end_reading(events_of(cpu - feed->cpus), cpu->next);
		}
	}
	list_for_each_entry(reader, &readers, link)
		if (reader->end_batch)
			reader->end_batch(&lost);
}

static void wake_worker(struct irq_work *work)
{
	mod_delayed_work(workqueue, &worker, 0);
}

int trail_feed_start(void)
{
	unsigned int cpu;

	lockdep_assert_held(&trail_feed_mutex);
	if (!target || feed || !is_wanted())
		return 0;
	if (!workqueue)
		workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI | WQ_MEM_RECLAIM, 1);
	if (!workqueue)
		return -ENOMEM;
	feed = vzalloc(sizeof(*feed) + nr_cpu_ids * sizeof(*feed->cpus));
	if (!feed)
		return -ENOMEM;
	if (!trail_target_is_known(target)) {
		feed->backlog = vmalloc(BACKLOG_EVENTS * sizeof(*feed->backlog));
		if (!feed->backlog) {
			vfree(feed);
			feed = NULL;
			return -ENOMEM;
		}
	}

	init_irq_work(&feed->wake_worker, wake_worker);
	for (cpu = 0; cpu < nr_cpu_ids; cpu++) {
		feed->cpus[cpu].queue.wake_reader = &feed->wake_worker;
		trail_events_set_queue(events_of(cpu), &feed->cpus[cpu].queue);
	}
	mod_delayed_work(workqueue, &worker, 0);
	return 0;
}

static void stop(void)
{
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		trail_events_set_queue(events_of(cpu), NULL);
	irq_work_sync(&feed->wake_worker);
	vfree(feed->backlog);
	vfree(feed);
	feed = NULL;
}

static void serve(void)
{
	/* First, so that the batch has the target's last events. */
	bool exited = trail_target_has_exited(target);

	trail_feed_drain();
	if (exited)
		end_readers(PAGETRAIL_END_EXITED);
	if (is_wanted())
		queue_delayed_work(workqueue, &worker, msecs_to_jiffies(TICK_MS));
	else
		stop();
}

static void tick(struct work_struct *work)
{
	mutex_lock(&trail_feed_mutex);
	if (feed)
		serve();
	mutex_unlock(&trail_feed_mutex);
}

void trail_feed_begin(struct trail_target *new_target)
{
	mutex_lock(&trail_feed_mutex);
	target = new_target;
	if (trail_feed_start()) {
		pr_warn("too little memory for live events: the session goes on without them\n");
		end_readers(PAGETRAIL_END_NO_MEMORY);
	}
	mutex_unlock(&trail_feed_mutex);
}

void trail_feed_finish(void)
{
	mutex_lock(&trail_feed_mutex);
	trail_feed_drain();
	end_readers(trail_target_has_exited(target) ? PAGETRAIL_END_EXITED : PAGETRAIL_END_STOPPED);
	if (feed)
		stop();
	target = NULL;
	mutex_unlock(&trail_feed_mutex);

	/* With no session, nothing can start the feed again. */
	cancel_delayed_work_sync(&worker);
	if (workqueue)
		destroy_workqueue(workqueue);
	workqueue = NULL;
}
