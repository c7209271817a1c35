// SPDX-License-Identifier: GPL-2.0
/* The one session: its memory, its hooks and who holds it. */
#include <linux/log2.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "feed.h"
#include "flight.h"
#include "memory.h"
#include "session.h"
#include "tracepoints.h"

#define DEFAULT_RING_SIZE	SZ_512K
#define DEFAULT_STACK_SIZE	SZ_128K
#define DEFAULT_MAX_FILES	16384
#define DEFAULT_FAULT_AROUND	(SZ_64K / PAGE_SIZE)
#define START_FLAGS		(PAGETRAIL_START_NO_CHILDREN | PAGETRAIL_START_ON_EXEC | \
				 PAGETRAIL_START_NOT_RUNNING | PAGETRAIL_START_NO_STACKS)

/* Short enough to close a merged event within 50 ms, also at HZ=100. */
#define TICK_MS			30

DECLARE_WAIT_QUEUE_HEAD(trail_readers);

/*
 * The mutex serialises changes of state.  mmap() must not take it, because perf
 * nests the mmap lock inside locks that are taken under it.  So the pointer and
 * the reader change under the spinlock as well, and either is enough for reading.
 */
static DEFINE_MUTEX(control_mutex);
static DEFINE_SPINLOCK(session_lock);
static struct trail_session *the_session;

static int init_cpu(struct trail_session *session, struct trail_cpu *cpu)
{
	BUILD_BUG_ON(TRAIL_SCRATCH_SIZE < PAGETRAIL_PATH_SIZE || TRAIL_SCRATCH_SIZE > PAGE_SIZE);

	/* Not vmalloc(), for which hardened usercopy takes a lock on some kernels. */
	cpu->scratch = kmalloc(TRAIL_SCRATCH_SIZE, GFP_KERNEL);
	cpu->user_stack.shadow = vmalloc(session->stack_size);
	if (!cpu->scratch || !cpu->user_stack.shadow)
		return -ENOMEM;
	return trail_events_init(&cpu->events, session->ring_size, &session->bell);
}

static void destroy(struct kref *references)
{
	struct trail_session *session = container_of(references, struct trail_session, references);
	unsigned int i;

	irq_work_sync(&session->bell.work);
	for (i = 0; session->cpus && i < nr_cpu_ids; i++) {
		trail_events_destroy(&session->cpus[i].events);
		vfree(session->cpus[i].user_stack.shadow);
		kfree(session->cpus[i].scratch);
	}
	vfree(session->cpus);
	trail_files_destroy(&session->files);
	trail_tasks_destroy(&session->tasks);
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

static void describe_target(struct trail_session *session, struct pagetrail_info *info)
{
	struct trail_candidates *candidates = &session->arming.candidates;

	raw_spin_lock_irq(&candidates->lock);
	info->state = trail_candidates_are_open(candidates) ? PAGETRAIL_STATE_WAITING :
							      PAGETRAIL_STATE_COUNTING;
	info->target_pid = session->target_pid;
	info->start_ns = session->start_ns;
	info->candidate = trail_ticket_number(candidates->winner);
	info->found = candidates->found;
	raw_spin_unlock_irq(&candidates->lock);
	memcpy(info->name, session->arming.name, sizeof(info->name));
}

void trail_session_describe(struct trail_session *session, struct pagetrail_info *info)
{
	describe_target(session, info);
	if (READ_ONCE(session->stopped))
		info->state = PAGETRAIL_STATE_STOPPED;
	info->ring_size = session->ring_size;
	info->stack_size = session->stack_size;
	info->from_parameters = session->from_parameters;
	info->pointer_auth_mask = trail_pointer_auth_mask();
	info->fault_around_pages = session->fault_around_pages;
	info->anon_interval = session->anon_interval;
	if (!session->accesses.complete)
		info->features &= ~PAGETRAIL_FEATURE_ACCESSES;

	spin_lock(&session_lock);
	if (session->reader) {
		info->reader_pid = session->reader_pid;
		memcpy(info->reader_comm, session->reader_comm, sizeof(info->reader_comm));
	}
	spin_unlock(&session_lock);
}

void trail_session_flush(struct trail_session *session, struct pagetrail_status *status)
{
	u32 ticket = READ_ONCE(session->arming.candidates.winner);
	u64 totals[TRAIL_NR_TOTALS] = {};
	unsigned int i;

	/* First, so that a reader who sees none alive also gets their last records. */
	status->nr_processes = ticket == TRAIL_NO_TICKET ? 1 : READ_ONCE(session->tasks.nr_alive);
	status->horizon_ns = ktime_get_ns();
	for (i = 0; i < nr_cpu_ids; i++)
		trail_events_flush(&session->cpus[i].events, ticket, totals);

	status->nr_files = trail_files_count(&session->files);
	status->other_faults = totals[TRAIL_OTHER_FAULTS];
	status->unresolved_faults = totals[TRAIL_UNRESOLVED_FAULTS];
	status->lost_records = totals[TRAIL_LOST_RECORDS];
	status->lost_added_pages = totals[TRAIL_LOST_ADDED_PAGES];
	status->lost_deleted_pages = totals[TRAIL_LOST_DELETED_PAGES];
	status->lost_faults = totals[TRAIL_LOST_FAULTS];
	status->untracked_pages = totals[TRAIL_UNTRACKED_PAGES];
	status->untracked_processes = READ_ONCE(session->tasks.nr_untracked);
	status->late_cpus = atomic_read(&session->faults.nr_late_cpus);
	status->missed_accesses = atomic_long_read(&session->accesses.nr_missed);
}

static void begin_epoch(struct trail_session *session)
{
	WRITE_ONCE(session->epoch, session->epoch + 1 ?: 1);
}

/* Until a tool comes, the records of candidates that lost would crowd out the target's. */
static void discard_losers_records(struct trail_session *session)
{
	struct trail_candidates *candidates = &session->arming.candidates;
	unsigned int i;

	spin_lock(&session_lock);
	raw_spin_lock_irq(&candidates->lock);
	if (the_session == session && !session->reader && trail_candidates_are_open(candidates) &&
	    trail_candidates_are_none(candidates)) {
		for (i = 0; i < nr_cpu_ids; i++)
			trail_events_discard(&session->cpus[i].events);
		begin_epoch(session);
	}
	raw_spin_unlock_irq(&candidates->lock);
	spin_unlock(&session_lock);
}

static void tick(struct work_struct *work)
{
	struct trail_session *session = container_of(work, struct trail_session, tick.work);
	struct pagetrail_status unused;

	trail_session_flush(session, &unused);
	trail_memory_sample(session);
	if (trail_session_is_waiting(session))
		discard_losers_records(session);
	if (trail_tasks_reap(&session->tasks))
		wake_up_interruptible(&trail_readers);
	queue_delayed_work(trail_workqueue, &session->tick, msecs_to_jiffies(TICK_MS));
}

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(&trail_readers);
}

/* Asking for most of the memory would wake the OOM killer rather than fail. */
static bool fits_in_memory(const struct trail_session *session, unsigned int max_files)
{
	u64 bytes = (u64)(session->ring_size + session->stack_size) * nr_cpu_ids +
		    trail_files_footprint(max_files);
	struct sysinfo memory;

	si_meminfo(&memory);
	return bytes >> PAGE_SHIFT <= memory.totalram / 4;
}

static int init(struct trail_session *session, const struct pagetrail_start *start)
{
	u32 stack_size = max_t(u32, start->stack_size ?: DEFAULT_STACK_SIZE, PAGE_SIZE);
	u32 ring_size = start->ring_size ?: DEFAULT_RING_SIZE;
	unsigned int max_files = start->max_files ?: DEFAULT_MAX_FILES, i;
	int error;

	kref_init(&session->references);
	init_irq_work(&session->bell.work, wake_readers);
	INIT_DELAYED_WORK(&session->tick, tick);
	session->epoch = 1;
	session->stack_size = roundup_pow_of_two(stack_size);
	session->ring_size = roundup_pow_of_two(max(ring_size, 2 * session->stack_size));
	if (start->flags & PAGETRAIL_START_NO_STACKS) {
		session->stack_size = PAGE_SIZE;
		session->ring_size = 0;
	}
	session->fault_around_pages =
		roundup_pow_of_two(start->fault_around_pages ?: DEFAULT_FAULT_AROUND);
	session->anon_interval = start->anon_interval ? roundup_pow_of_two(start->anon_interval) : 0;
	session->target_pid = start->pid;

	error = trail_arming_init(&session->arming, start) ?:
		trail_tasks_init(&session->tasks, *start->name ? NULL : &session->target_pid,
				 start->flags);
	if (error)
		return error;
	if (!fits_in_memory(session, max_files))
		return -ENOMEM;
	error = trail_files_init(&session->files, max_files, session->arming.candidates.winner);
	if (error)
		return error;

	session->cpus = vzalloc(nr_cpu_ids * sizeof(*session->cpus));
	if (!session->cpus)
		return -ENOMEM;
	for (i = 0; i < nr_cpu_ids && !error; i++)
		error = init_cpu(session, &session->cpus[i]);
	return error;
}

static int attach(struct trail_session *session)
{
	int error = trail_faults_attach(&session->faults);

	if (error)
		return error;
	error = trail_accesses_attach(&session->accesses);
	if (error)
		goto detach_faults;
	error = trail_tracepoints_attach(session);
	if (error)
		goto detach_accesses;
	session->start_ns = ktime_get_ns();
	trail_flight_begin(session);
	trail_feed_begin(session);
	WRITE_ONCE(session->counting, true);
	queue_delayed_work(trail_workqueue, &session->tick, msecs_to_jiffies(TICK_MS));
	return 0;

detach_accesses:
	trail_accesses_detach(&session->accesses);
detach_faults:
	trail_faults_detach(&session->faults);
	return error;
}

/* No probe is running once this returns. */
static void detach(struct trail_session *session)
{
	struct pagetrail_status unused;

	if (session->stopped)
		return;
	WRITE_ONCE(session->counting, false);
	trail_tracepoints_detach(session);
	trail_accesses_detach(&session->accesses);
	trail_faults_detach(&session->faults);
	trail_arming_stop(session);
	cancel_delayed_work_sync(&session->tick);
	trail_session_flush(session, &unused);
	trail_feed_finish(session);
	trail_flight_finish(session);
	WRITE_ONCE(session->stopped, true);
	wake_up_interruptible(&trail_readers);
}

static void install(struct trail_session *session, const struct file *reader)
{
	spin_lock(&session_lock);
	the_session = session;
	if (session) {
		WRITE_ONCE(session->reader, reader);
		session->reader_pid = task_tgid_vnr(current);
		trail_copy_comm(session->reader_comm, current->comm);
	}
	spin_unlock(&session_lock);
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
	error = init(session, start) ?: attach(session);
	if (error)
		goto put_session;
	error = trail_arming_start(session);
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

static void discard(struct trail_session *session)
{
	detach(session);
	install(NULL, NULL);
	trail_session_put(session);
}

static void let_go(struct trail_session *session)
{
	if (!session->from_parameters) {
		discard(session);
		return;
	}
	begin_epoch(session);
	install(session, NULL);
}

static int as_reader(const struct file *reader, void (*act)(struct trail_session *session))
{
	int error = 0;

	mutex_lock(&control_mutex);
	if (!the_session)
		error = -ENXIO;
	else if (the_session->reader != reader)
		error = -EBUSY;
	else
		act(the_session);
	mutex_unlock(&control_mutex);
	return error;
}

int trail_session_stop(const struct file *reader)
{
	return as_reader(reader, detach);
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
