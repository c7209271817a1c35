// SPDX-License-Identifier: GPL-2.0
/* The one session: its memory, its hooks and who holds it. */
#include <linux/log2.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "export/feed.h"
#include "export/flight.h"
#include "probes/fault_counters.h"
#include "probes/initial.h"
#include "probes/kprobes.h"
#include "probes/touches.h"
#include "probes/tracepoints.h"
#include "session.h"
#include "target/listings.h"
#include "target/memory.h"

#define DEFAULT_RING_SIZE	SZ_512K
#define DEFAULT_STACK_SIZE	SZ_128K
#define DEFAULT_MAX_FILES	16384
/* A wide session has this many rows, and one more for each so much RAM. */
#define WIDE_MIN_FILES		4096
#define WIDE_BYTES_PER_FILE	SZ_64K
/* Its rings take one part in this many of the RAM, within limits. */
#define WIDE_RINGS_SHARE	128
#define WIDE_MAX_RING_SIZE	SZ_8M
/* They are this much larger if no tool drains them, as at boot. */
#define UNDRAINED_FACTOR	4
/* For new rows and threads, until the worker gets to run: this much, and as much for each CPU. */
#define RESERVE_SIZE		SZ_512K
#define DEFAULT_FAULT_AROUND	(SZ_64K / PAGE_SIZE)
#define START_FLAGS		(PAGETRAIL_START_NO_CHILDREN | PAGETRAIL_START_ON_EXEC | \
				 PAGETRAIL_START_NOT_RUNNING | PAGETRAIL_START_NO_STACKS | \
				 PAGETRAIL_START_NEW_CHILDREN | PAGETRAIL_START_ALL)

/* Short enough to close a merged event within 50 ms, also at HZ=100. */
#define TICK_MS			30
/* Memory is sampled at gaps of the session's age over 2^this, so a day takes a few thousand. */
#define MEMORY_SPACING_SHIFT	9

DECLARE_WAIT_QUEUE_HEAD(trail_readers);

/*
 * The mutex serialises changes of state.  mmap() must not take it, because perf
 * nests the mmap lock inside locks that are taken under it.  So the pointer and
 * the reader change under the spinlock as well, and either is enough for reading.
 */
static DEFINE_MUTEX(control_mutex);
static DEFINE_SPINLOCK(session_lock);
static struct trail_session *the_session;

static void destroy(struct kref *references)
{
	struct trail_session *session = container_of(references, struct trail_session, references);

	irq_work_sync(&session->store.call_worker);
	cancel_work_sync(&session->worker);
	trail_target_destroy(&session->target);
	trail_stacks_destroy(&session->stacks);
	trail_store_destroy(&session->store);
	vfree(session);
}

struct trail_session *trail_session_get(void)
{
	struct trail_session *session;

	spin_lock(&session_lock);
	session = the_session;
	if (session)
		kref_get(&session->references);
	spin_unlock(&session_lock);
	return session;
}

void trail_session_put(struct trail_session *session)
{
	if (session)
		kref_put(&session->references, destroy);
}

/* Those that need no kprobe, which only a session can try. */
static u32 basic_features(void)
{
	u32 features = PAGETRAIL_FEATURE_FAULTS | PAGETRAIL_FEATURE_WIDE;

	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		features |= PAGETRAIL_FEATURE_PAGE_CACHE | PAGETRAIL_FEATURE_SIGNALS |
			    PAGETRAIL_FEATURE_ENDS;
	if (TRAIL_HAS_INITIAL)
		features |= PAGETRAIL_FEATURE_INITIAL;
	if (TRAIL_FAULTS_REPORTED_FIRST)
		features |= PAGETRAIL_FEATURE_FAULT_WAIT;
	if (IS_ENABLED(CONFIG_STACKTRACE))
		features |= PAGETRAIL_FEATURE_KERNEL_STACKS;
	if (IS_ENABLED(CONFIG_KALLSYMS))
		features |= PAGETRAIL_FEATURE_KERNEL_NAMES;
	return features;
}

void trail_session_describe(struct trail_session *session, struct pagetrail_info *info)
{
	info->version = PAGETRAIL_INTERFACE_VERSION;
	info->features = basic_features();
	if (TRAIL_HAS_KPROBES)
		info->features |= PAGETRAIL_FEATURE_ACCESSES | PAGETRAIL_FEATURE_READ_WAIT;
	info->page_size = PAGE_SIZE;
	info->nr_rings = nr_cpu_ids;
	info->anchor = (unsigned long)function_nocfi(find_get_pid);
	if (!session)
		return;

	trail_target_describe(&session->target, info);
	if (READ_ONCE(session->stopped))
		info->state = PAGETRAIL_STATE_STOPPED;
	info->features = session->store.features;
	info->ring_size = session->store.ring_size;
	info->stack_size = session->stacks.size;
	info->from_parameters = session->from_parameters;
	info->pointer_auth_mask = trail_pointer_auth_mask();
	info->fault_around_pages = session->probes.fault_around_pages;
	info->anon_interval = session->probes.anon_interval;
	info->initial_noted = READ_ONCE(session->store.initial_noted);
	info->initial_missed = READ_ONCE(session->store.nr_initial_missed);
	info->touches_complete = READ_ONCE(session->probes.touches_complete);
	/* Pairs with trail_reuse_release(). */
	info->nr_releases = smp_load_acquire(&session->reuse.nr_releases);
	info->nr_retired = READ_ONCE(session->reuse.nr_retired);

	spin_lock(&session_lock);
	if (session->reader) {
		info->reader_pid = session->reader_pid;
		memcpy(info->reader_comm, session->reader_comm, sizeof(info->reader_comm));
	}
	spin_unlock(&session_lock);
}

/* Brings the rings up to date. */
static void flush(struct trail_session *session, struct pagetrail_status *status)
{
	trail_accesses_poll(&session->probes);
	trail_target_flush(&session->target, status);
}

/* What probes leave to a task, and must not wait for a tick or for the upkeep. */
static void help_probes(struct trail_session *session)
{
	trail_reserve_refill(&session->store.reserve);
	if (READ_ONCE(session->probes.counting))
		trail_listings_finish(&session->target, &session->stacks.code);
	trail_pageset_free_discarded(&session->store.files.nodes);
}

void trail_session_status(struct trail_session *session, struct pagetrail_status *status)
{
	/* With no tracepoint, only the tick notices an exit: bring it forward. */
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		flush_delayed_work(&session->tick);
	trail_fault_counters_renew();
	/* A real-time reader gets to run when the worker does not. */
	help_probes(session);
	WRITE_ONCE(session->store.wakeup.urgent, false);
	flush(session, status);
}

static noinline_for_stack void sample_memory(struct trail_session *session)
{
	struct pagetrail_info info = {};
	u64 now = ktime_get_ns();

	/* A sum over whichever processes have had an event would mean nothing. */
	if (session->target.wide || !trail_target_is_known(&session->target) ||
	    now < session->next_memory_ns)
		return;
	trail_target_describe(&session->target, &info);
	session->next_memory_ns = now + ((now - min(now, info.start_ns)) >> MEMORY_SPACING_SHIFT);
	trail_memory_record_all(&session->target.tasks,
				&session->store.cpus[raw_smp_processor_id()].events);
}

/* Context: Under the reuse mutex. */
static void release_rows(struct trail_session *session)
{
	/* The events that are queued for listeners have those rows' ids. */
	mutex_lock(&trail_feed_mutex);
	trail_feed_drain();
	mutex_unlock(&trail_feed_mutex);
	trail_flight_pause();
	trail_reuse_release(&session->reuse, &session->store.files);
	trail_flight_resume();
}

static bool reader_releases(const struct trail_session *session)
{
	return session->store.ring_size && READ_ONCE(session->reader);
}

static bool reuse_is_due(const struct trail_session *session)
{
	if (READ_ONCE(session->reuse.nr_retired))
		return !reader_releases(session);
	return session->target.wide && trail_reuse_is_due(&session->reuse, &session->store.files);
}

static void upkeep(struct work_struct *work)
{
	struct trail_session *session = container_of(work, struct trail_session, upkeep);

	trail_kprobes_detach_unused(&session->probes);
	mutex_lock(&session->reuse_mutex);
	if (reuse_is_due(session) && !session->reuse.nr_retired)
		trail_reuse_retire(&session->reuse, &session->store.files);
	if (session->reuse.nr_retired && reader_releases(session))
		trail_wake_reader_now(&session->store.wakeup);
	else if (session->reuse.nr_retired)
		release_rows(session);
	mutex_unlock(&session->reuse_mutex);
}

static void work_for_probes(struct work_struct *work)
{
	help_probes(container_of(work, struct trail_session, worker));
}

/* On the probe's own CPU, the worker runs before a target of ordinary priority goes on. */
static void call_worker(struct irq_work *work)
{
	queue_work(trail_workqueue, &container_of(work, struct trail_session, store.call_worker)->worker);
}

static void tick(struct work_struct *work)
{
	struct trail_session *session = container_of(work, struct trail_session, tick.work);
	struct pagetrail_status unused = {};

	flush(session, &unused);
	sample_memory(session);

	/* Until a tool comes, the records of other processes would crowd out the target's. */
	spin_lock(&session_lock);
	if (the_session == session && !session->reader)
		trail_target_discard_records(&session->target);
	spin_unlock(&session_lock);

	if (trail_target_reap(&session->target))
		wake_up_interruptible(&trail_readers);
	if (READ_ONCE(session->stacks.code.has_unlisted) || trail_reserve_is_low(&session->store.reserve))
		queue_work(trail_workqueue, &session->worker);
	if (reuse_is_due(session) || trail_kprobes_have_unused(&session->probes))
		queue_work(trail_workqueue, &session->upkeep);
	queue_delayed_work(trail_workqueue, &session->tick, msecs_to_jiffies(TICK_MS));
}

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(&trail_readers);
}

static unsigned long ram_pages(void)
{
	struct sysinfo memory;

	si_meminfo(&memory);
	return memory.totalram;
}

/* Asking for most of the memory would wake the OOM killer rather than fail. */
static bool fits_in_memory(u64 bytes_per_cpu, unsigned int max_files)
{
	return (bytes_per_cpu * nr_cpu_ids + trail_files_footprint(max_files)) >> PAGE_SHIFT <=
	       ram_pages() / 4;
}

static u32 default_ring_size(const struct pagetrail_start *start, bool from_parameters)
{
	u64 share = (u64)(ram_pages() / WIDE_RINGS_SHARE / nr_cpu_ids) << PAGE_SHIFT;
	unsigned int factor = from_parameters ? UNDRAINED_FACTOR : 1;

	if (!trail_target_is_wide(start))
		return DEFAULT_RING_SIZE;
	return rounddown_pow_of_two(clamp_t(u64, share * factor, DEFAULT_RING_SIZE,
					    WIDE_MAX_RING_SIZE * factor));
}

static unsigned int default_max_files(const struct pagetrail_start *start)
{
	if (!trail_target_is_wide(start))
		return DEFAULT_MAX_FILES;
	return min_t(u64, WIDE_MIN_FILES + ((u64)ram_pages() << PAGE_SHIFT) / WIDE_BYTES_PER_FILE,
		     PAGETRAIL_MAX_FILES);
}

static u64 reserve_size(unsigned int max_files)
{
	return RESERVE_SIZE + min_t(u64, (u64)RESERVE_SIZE * nr_cpu_ids, trail_files_footprint(max_files));
}

static int init(struct trail_session *session, const struct pagetrail_start *start)
{
	u32 stack_size = max_t(u32, start->stack_size ?: DEFAULT_STACK_SIZE, PAGE_SIZE);
	unsigned int max_files = start->max_files ?: default_max_files(start);
	u32 ring_size = start->ring_size ?: default_ring_size(start, session->from_parameters);

	stack_size = roundup_pow_of_two(stack_size);
	ring_size = roundup_pow_of_two(max(ring_size, 2 * stack_size));
	if (start->flags & PAGETRAIL_START_NO_STACKS) {
		stack_size = PAGE_SIZE;
		ring_size = 0;
	}

	kref_init(&session->references);
	INIT_DELAYED_WORK(&session->tick, tick);
	INIT_WORK(&session->upkeep, upkeep);
	INIT_WORK(&session->worker, work_for_probes);
	init_irq_work(&session->store.call_worker, call_worker);
	init_irq_work(&session->store.wakeup.work, wake_readers);
	mutex_init(&session->reuse_mutex);
	raw_spin_lock_init(&session->stacks.code.lock);
	session->stacks.code.call_worker = &session->store.call_worker;
	session->probes = (struct trail_probes){
		.target = &session->target,
		.store = &session->store,
		.stacks = &session->stacks,
		.fault_around_pages =
			roundup_pow_of_two(start->fault_around_pages ?: DEFAULT_FAULT_AROUND),
		.anon_interval = start->anon_interval ? roundup_pow_of_two(start->anon_interval) : 0,
	};
	session->store.features = basic_features();
	session->store.files.reuses_rows = trail_target_is_wide(start);
	session->target.leaves_out_starter = !session->from_parameters;
	if (!fits_in_memory(ring_size + stack_size, max_files))
		return -ENOMEM;
	/* Who asks for a number of files gets them however fast they come. */
	return trail_reserve_init(&session->store.reserve, reserve_size(max_files),
				  trail_files_footprint(start->max_files), &session->store.call_worker) ?:
	       trail_store_init(&session->store, ring_size, max_files) ?:
	       trail_stacks_init(&session->stacks, stack_size) ?:
	       trail_target_init(&session->target, start, &session->store);
}

static int attach(struct trail_session *session, const struct pagetrail_start *start)
{
	struct trail_probes *probes = &session->probes;
	int sees_faults_start = trail_kprobes_attach(probes, !start->fault_around_pages);
	int error;

	if (sees_faults_start < 0)
		return sees_faults_start;
	error = trail_fault_counters_attach(probes, !sees_faults_start);
	if (error)
		goto detach_kprobes;
	error = trail_tracepoints_attach(probes);
	if (error)
		goto detach_counters;
	session->target.start_ns = ktime_get_ns();
	trail_flight_begin(&session->target);
	trail_feed_begin(&session->target);
	/* Pairs with trail_context_begin(): the kprobes have changed the settings. */
	smp_store_release(&probes->counting, true);
	queue_delayed_work(trail_workqueue, &session->tick, msecs_to_jiffies(TICK_MS));
	return 0;

detach_counters:
	trail_fault_counters_detach();
detach_kprobes:
	trail_kprobes_detach();
	return error;
}

/* No probe is running once this returns. */
static void detach(struct trail_session *session)
{
	struct pagetrail_status unused = {};

	if (session->stopped)
		return;
	trail_target_stop(&session->target);
	trail_accesses_poll(&session->probes);
	/* Later, a mapping could be replaced unseen. */
	flush_work(&session->worker);
	help_probes(session);
	WRITE_ONCE(session->probes.counting, false);
	/* A poll that is under way relies on the exit probe. */
	synchronize_rcu();
	cancel_delayed_work_sync(&session->tick);
	cancel_work_sync(&session->upkeep);
	flush_work(&session->worker);
	trail_touches_finish(&session->probes);
	trail_tracepoints_detach(&session->probes);
	trail_fault_counters_detach();
	trail_kprobes_detach();
	flush(session, &unused);
	trail_feed_finish();
	trail_flight_finish(session->reader);
	WRITE_ONCE(session->stopped, true);
	wake_up_interruptible(&trail_readers);
}

static void install(struct trail_session *session, const struct file *reader)
{
	if (session)
		mutex_lock(&session->reuse_mutex);
	spin_lock(&session_lock);
	the_session = session;
	if (session) {
		WRITE_ONCE(session->reader, reader);
		session->reader_pid = task_tgid_vnr(current);
		trail_copy_comm(session->reader_comm, current->comm);
	}
	spin_unlock(&session_lock);
	if (session)
		mutex_unlock(&session->reuse_mutex);
}

/* A row that was retired meanwhile would get pages that no delete can find. */
static int note_cached(struct trail_session *session)
{
	int error = 0;

	mutex_lock(&session->reuse_mutex);
	if (!session->stopped)
		error = trail_initial_note(&session->probes);
	mutex_unlock(&session->reuse_mutex);
	return error;
}

static int start_locked(const struct pagetrail_start *start, const struct file *reader)
{
	struct trail_session *session;
	int error;

	if (the_session)
		return -EBUSY;
	session = vzalloc(sizeof(*session));
	if (!session)
		return -ENOMEM;
	session->from_parameters = !reader;
	/* Already, so that no row is released behind its back. */
	session->reader = reader;
	error = init(session, start) ?: attach(session, start);
	if (error)
		goto put_session;
	error = trail_target_start(&session->target);
	if (!error && !reader && TRAIL_HAS_INITIAL)
		error = note_cached(session);
	if (error)
		goto detach_hooks;
	install(session, reader);
	return 0;

detach_hooks:
	detach(session);
put_session:
	trail_session_put(session);
	return error;
}

int trail_session_start(const struct pagetrail_start *start, const struct file *reader)
{
	int error;

	if (start->flags & ~START_FLAGS || start->reserved || start->reserved2 ||
	    start->reserved3 || !trail_target_is_valid(start) ||
	    start->ring_size > PAGETRAIL_MAX_RING_SIZE ||
	    start->stack_size > PAGETRAIL_MAX_STACK_SIZE || start->max_files > PAGETRAIL_MAX_FILES ||
	    start->fault_around_pages > PAGETRAIL_MAX_FAULT_AROUND ||
	    start->anon_interval > PAGETRAIL_MAX_ANON_INTERVAL)
		return -EINVAL;

	mutex_lock(&control_mutex);
	error = start_locked(start, reader);
	mutex_unlock(&control_mutex);
	return error;
}

int trail_session_claim(const struct file *reader)
{
	int error = 0;

	mutex_lock(&control_mutex);
	if (!the_session)
		error = -ENXIO;
	else if (the_session->reader && the_session->reader != reader)
		error = -EBUSY;
	else
		install(the_session, reader);
	mutex_unlock(&control_mutex);
	return error;
}

static int discard(struct trail_session *session)
{
	detach(session);
	install(NULL, NULL);
	trail_session_put(session);
	return 0;
}

static int let_go(struct trail_session *session)
{
	if (!session->from_parameters)
		return discard(session);
	trail_store_begin_epoch(&session->store);
	install(session, NULL);
	return 0;
}

static int stop(struct trail_session *session)
{
	detach(session);
	return 0;
}

static int release(struct trail_session *session)
{
	mutex_lock(&session->reuse_mutex);
	release_rows(session);
	mutex_unlock(&session->reuse_mutex);
	return 0;
}

static int as_reader(const struct file *reader, int (*act)(struct trail_session *session))
{
	int error;

	mutex_lock(&control_mutex);
	if (!the_session)
		error = -ENXIO;
	else if (the_session->reader != reader)
		error = -EBUSY;
	else
		error = act(the_session);
	mutex_unlock(&control_mutex);
	return error;
}

int trail_session_note_cached(const struct file *reader)
{
	return as_reader(reader, note_cached);
}

int trail_session_release(const struct file *reader)
{
	return as_reader(reader, release);
}

int trail_session_stop(const struct file *reader)
{
	return as_reader(reader, stop);
}

int trail_session_end(const struct file *reader)
{
	return as_reader(reader, discard);
}

/* @reader is being closed. */
void trail_session_leave(const struct file *reader)
{
	as_reader(reader, let_go);
}
