// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the process that takes a name, without missing what it did first.
 *
 * An exec reads the program before it changes the name, so every exec makes a
 * candidate, and its end decides.  Android's zygote forks, sets the comm and only
 * then writes argv[0], so a comm that could be the name's makes a candidate, and
 * argv[0] decides.  Given a parent, each of its forks makes one.
 */
#include <linux/ktime.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "core/syscalls.h"
#include "target/candidates.h"
#include "target/name.h"
#include "target/processes.h"
#include "target/search.h"

#define POLL_MS			30
/* For how long a process under another name may still be on its way to ours. */
#define OTHER_NAME_TIMEOUT_NS	(2ULL * NSEC_PER_SEC)
/* After this, a comm that is the whole name needs no argv[0] to agree. */
#define ARGUMENT_TIMEOUT_NS	NSEC_PER_SEC

struct trail_search {
	struct trail_candidates candidates;
	char name[PAGETRAIL_NAME_SIZE];
	char parent_name[PAGETRAIL_NAME_SIZE];
	bool has_parent;
	bool not_running;
	/* The parent that was last seen to fit.  A torn pair fits nobody. */
	pid_t parent_tgid;
	u64 parent_start_time;

	struct delayed_work poll;
	char argument[TRAIL_ARGUMENT_SIZE];	/* for the first scan, and then for polling */
};

static const char *current_argument(struct trail_search *search)
{
	return trail_current_argument(search->candidates.store->cpus[smp_processor_id()].scratch);
}

static void remember_parent(struct trail_search *search, struct task_struct *task)
{
	WRITE_ONCE(search->parent_tgid, task->tgid);
	WRITE_ONCE(search->parent_start_time, READ_ONCE(task->group_leader)->start_time);
}

/* Context: Under RCU, or @task is current. */
static bool is_parent(const struct trail_search *search, struct task_struct *task)
{
	struct task_struct *leader = READ_ONCE(task->group_leader);

	if (task->tgid == READ_ONCE(search->parent_tgid) &&
	    leader->start_time == READ_ONCE(search->parent_start_time))
		return true;
	return *search->parent_name &&
	       trail_name_fits_comm(search->parent_name, leader->comm) == TRAIL_FITS;
}

/* Context: Under RCU. */
static bool is_eligible(const struct trail_search *search, struct task_struct *task)
{
	return !(READ_ONCE(task->flags) & PF_KTHREAD) && atomic_read(&task->signal->live) && pid_alive(task) &&
	       task_tgid_nr_ns(task, search->candidates.tasks->namespace) &&
	       (!search->has_parent || is_parent(search, rcu_dereference(task->real_parent)));
}

/* Something that happened to a process. */
struct change {
	struct trail_search *search;
	struct trail_candidates *candidates;
	struct task_struct *task;
	const char *text;
	struct trail_candidate *candidate;	/* the process's, or NULL */
};

/* Calls @handler under the lock, unless the search is over or the process cannot be the target. */
static void handle(struct trail_search *search, struct task_struct *task, const char *text,
		   void (*handler)(const struct change *change))
{
	struct trail_candidates *candidates = &search->candidates;
	struct change change = { search, candidates, task, text };
	unsigned long flags;

	raw_spin_lock_irqsave(&candidates->lock, flags);
	if (trail_candidates_are_open(candidates)) {
		rcu_read_lock();
		change.candidate = trail_candidates_find(candidates, task);
		if (change.candidate || is_eligible(search, task))
			handler(&change);
		rcu_read_unlock();
	}
	raw_spin_unlock_irqrestore(&candidates->lock, flags);
}

static void note_other_name(struct trail_candidate *candidate)
{
	if (candidate && !candidate->other_name_ns)
		candidate->other_name_ns = ktime_get_ns();
}

static void took_comm(const struct change *change, enum pagetrail_found found)
{
	struct trail_candidate *candidate = change->candidate;

	switch (trail_name_fits_comm(change->search->name, change->text)) {
	case TRAIL_FITS_NOT:
		note_other_name(candidate);
		break;
	case TRAIL_FITS_PERHAPS:
		candidate = candidate ?: trail_candidates_add(change->candidates, change->task, found);
		if (candidate) {
			WRITE_ONCE(candidate->renamed, true);
			candidate->renamed_ns = ktime_get_ns();
			candidate->other_name_ns = 0;
		}
		break;
	case TRAIL_FITS:
		trail_candidates_choose_task(change->candidates, change->task, found);
		break;
	}
}

static void on_rename(const struct change *change)
{
	took_comm(change, PAGETRAIL_FOUND_AT_RENAME);
}

static void on_argument(const struct change *change)
{
	if (!change->candidate)
		return;
	if (trail_name_fits_path(change->search->name, change->text))
		trail_candidates_choose(change->candidates, change->candidate);
	else if (trail_path_explains_comm(change->text, change->task->group_leader->comm))
		note_other_name(change->candidate);
}

static void on_birth(const struct change *change)
{
	trail_candidates_add(change->candidates, change->task, PAGETRAIL_FOUND_AT_FORK);
}

static void on_new_child(const struct change *change)
{
	if (change->candidate && change->candidate->renamed)
		change->candidate->nr_children++;
}

static void on_exec_begun(const struct change *change)
{
	if (!change->candidate)
		trail_candidates_add(change->candidates, change->task, PAGETRAIL_FOUND_AT_EXEC);
}

static void on_exec_of_name(const struct change *change)
{
	trail_candidates_choose_task(change->candidates, change->task, PAGETRAIL_FOUND_AT_EXEC);
}

/* Also for an exec that failed. */
static void on_other_exec(const struct change *change)
{
	if (change->candidate && change->candidate->found == PAGETRAIL_FOUND_AT_EXEC)
		trail_candidates_drop(change->candidates, change->candidate);
	else
		note_other_name(change->candidate);
}

static bool comm_is_enough(const struct trail_search *search, const struct trail_candidate *candidate)
{
	return candidate->renamed && !candidate->other_name_ns && strlen(search->name) < TASK_COMM_LEN;
}

static void on_death(const struct change *change)
{
	if (!change->candidate)
		return;
	if (comm_is_enough(change->search, change->candidate))
		trail_candidates_choose(change->candidates, change->candidate);
	else
		trail_candidates_drop(change->candidates, change->candidate);
}

/* Whether it has had the name since before the session, which wants a new process. */
static bool is_passed_over(struct trail_search *search, struct task_struct *leader)
{
	struct trail_tasks *tasks = search->candidates.tasks;

	return search->not_running && leader->start_time < tasks->start_ns &&
	       trail_name_fits_comm(search->name, leader->comm) != TRAIL_FITS_NOT &&
	       !trail_tasks_find(tasks, leader);
}

/* With no tracepoints, a name is noticed at the next fault, unless a fork handed it down. */
static void notice_comm(struct trail_search *search)
{
	struct task_struct *leader = current->group_leader;

	if (trail_name_fits_comm(search->name, leader->comm) == TRAIL_FITS_NOT)
		return;
	rcu_read_lock();
	if (!is_passed_over(search, leader) &&
	    !is_passed_over(search, rcu_dereference(leader->real_parent)->group_leader))
		handle(search, leader, leader->comm, on_rename);
	rcu_read_unlock();
}

static struct trail_candidate *current_candidate(struct trail_search *search)
{
	struct trail_candidate *candidate = trail_candidates_find(&search->candidates, current);

	return candidate && READ_ONCE(candidate->owner) ? candidate : NULL;
}

/*
 * An exec that fails has no tracepoint, so it is noticed at the thread's next event.
 * Returns true if the process was a candidate only for an exec, which this event is no part of.
 */
static bool notice_failed_exec(struct trail_search *search)
{
	const struct trail_candidate *candidate = current_candidate(search);

	if (!candidate || candidate->found != PAGETRAIL_FOUND_AT_EXEC)
		return false;
	if (candidate->exec_pid == current->pid)
		handle(search, current, NULL, on_other_exec);
	return true;
}

static void check_own_argument(struct trail_search *search)
{
	const struct trail_candidate *candidate = current_candidate(search);

	if (candidate && READ_ONCE(candidate->renamed))
		handle(search, current, current_argument(search), on_argument);
}

/* As trail_tasks_current(). */
struct trail_process *trail_search_current(struct trail_search *search)
{
	const struct trail_candidate *candidate = current_candidate(search);

	if (current->in_execve || trail_syscall_current() == TRAIL_CALL_EXEC) {
		if (IS_ENABLED(CONFIG_TRACEPOINTS) && !candidate)
			handle(search, current, NULL, on_exec_begun);
	} else if (!candidate) {
		if (!IS_ENABLED(CONFIG_TRACEPOINTS))
			notice_comm(search);
	} else {
		if (notice_failed_exec(search))
			return NULL;
		check_own_argument(search);
	}
	return trail_tasks_find(search->candidates.tasks, current);
}

void trail_search_fork(struct trail_search *search, struct task_struct *child)
{
	/* This may prove the parent to be the target, whose children are followed. */
	if (trail_search_current(search) && child->tgid != current->tgid &&
	    search->candidates.tasks->follow_children)
		handle(search, current, NULL, on_new_child);
	if (!search->has_parent || child->tgid == current->tgid)
		return;
	if (*search->parent_name && trail_name_fits_path(search->parent_name, current_argument(search)))
		remember_parent(search, current);
	handle(search, child, NULL, on_birth);
}

void trail_search_exec(struct trail_search *search, const char *program)
{
	bool fits = trail_name_fits_path(search->name, program) ||
		    trail_name_fits_path(search->name, current_argument(search));

	handle(search, current, NULL, fits ? on_exec_of_name : on_other_exec);
}

/* Context: @task need not be current, and may be under task_lock(). */
void trail_search_rename(struct trail_search *search, struct task_struct *task, const char *comm)
{
	if (task->pid != task->tgid || task->in_execve || is_passed_over(search, task))
		return;
	notice_failed_exec(search);
	/* An Android app gives up its name again, until it is bound. */
	check_own_argument(search);
	handle(search, task, comm, on_rename);
}

void trail_search_exit(struct trail_search *search)
{
	if (!current_candidate(search) || atomic_read(&current->signal->live))
		return;
	check_own_argument(search);
	handle(search, current, NULL, on_death);
}

static void check_timeouts(struct trail_search *search, struct trail_candidate *candidate)
{
	struct task_struct *task = pid_task(find_vpid(candidate->tgid), PIDTYPE_PID);
	bool gone = !task || task->start_time != candidate->start_time;
	u64 now = ktime_get_ns();

	if (comm_is_enough(search, candidate) &&
	    (gone || now - candidate->renamed_ns > ARGUMENT_TIMEOUT_NS))
		trail_candidates_choose(&search->candidates, candidate);
	else if (gone || (candidate->other_name_ns &&
			  now - candidate->other_name_ns > OTHER_NAME_TIMEOUT_NS))
		trail_candidates_drop(&search->candidates, candidate);
}

/* For a candidate that has written its name and then sleeps, so that no probe sees it. */
static void check_argument(struct trail_search *search, const struct trail_candidate *candidate)
{
	struct task_struct *task;

	if (!READ_ONCE(candidate->owner) || !READ_ONCE(candidate->renamed))
		return;
	task = trail_process_get(READ_ONCE(candidate->tgid));
	if (!task)
		return;
	handle(search, task, trail_task_argument(task, search->argument), on_argument);
	put_task_struct(task);
}

/* Context: A kernel thread, whose pids are the global ones. */
static void poll_candidates(struct work_struct *work)
{
	struct trail_search *search = container_of(work, struct trail_search, poll.work);
	struct trail_candidates *candidates = &search->candidates;
	/* The last round comes after the choice, to free what the others leave. */
	bool last = !trail_candidates_are_open(candidates);
	struct trail_candidate *candidate;

	trail_for_each_candidate(candidate, candidates) {
		check_argument(search, candidate);
		rcu_read_lock();
		raw_spin_lock_irq(&candidates->lock);
		if (candidate->owner && trail_candidates_are_open(candidates))
			check_timeouts(search, candidate);
		raw_spin_unlock_irq(&candidates->lock);
		rcu_read_unlock();
	}
	trail_candidates_make_room(candidates);
	if (last)
		trail_tasks_add_descendants(candidates->tasks);
	else
		queue_delayed_work(trail_workqueue, &search->poll, msecs_to_jiffies(POLL_MS));
}

static void on_running(const struct change *change)
{
	if (!change->candidate)
		took_comm(change, PAGETRAIL_FOUND_RUNNING);
}

static void on_running_as_name(const struct change *change)
{
	trail_candidates_choose_task(change->candidates, change->task, PAGETRAIL_FOUND_RUNNING);
}

static void examine(struct trail_search *search, struct task_struct *task)
{
	const char *argument = trail_task_argument(task, search->argument);

	rcu_read_lock();
	if (*search->parent_name && pid_alive(task) &&
	    trail_name_fits_path(search->parent_name, argument))
		remember_parent(search, task);
	rcu_read_unlock();
	if (search->not_running || task->tgid == current->tgid)
		return;
	if (trail_name_fits_path(search->name, argument))
		handle(search, task, NULL, on_running_as_name);
	else
		handle(search, task, task->comm, on_running);
}

static bool examine_until_found(struct task_struct *task, void *data)
{
	struct trail_search *search = data;

	if (task_pid_vnr(task))
		examine(search, task);
	return trail_candidates_are_open(&search->candidates);
}

static bool find_parent(struct trail_search *search, pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		remember_parent(search, task);
	rcu_read_unlock();
	return task;
}

struct trail_search *trail_search_create(const struct pagetrail_start *start,
					 struct trail_store *store, struct trail_tasks *tasks)
{
	struct trail_search *search = vzalloc(sizeof(*search));

	if (!search)
		return ERR_PTR(-ENOMEM);
	if (start->parent_pid && !find_parent(search, start->parent_pid)) {
		vfree(search);
		return ERR_PTR(-ESRCH);
	}
	memcpy(search->name, start->name, strlen(start->name));
	memcpy(search->parent_name, start->parent_name, strlen(start->parent_name));
	search->has_parent = start->parent_pid || *search->parent_name;
	search->not_running = start->flags & PAGETRAIL_START_NOT_RUNNING;
	INIT_DELAYED_WORK(&search->poll, poll_candidates);

	search->candidates.store = store;
	search->candidates.tasks = tasks;
	search->candidates.from_fork = IS_ENABLED(CONFIG_TRACEPOINTS) && search->has_parent;
	raw_spin_lock_init(&search->candidates.lock);
	tasks->nr_alive = 1;
	trail_store_defer_owner(store);
	return search;
}

void trail_search_destroy(struct trail_search *search)
{
	vfree(search);
}

int trail_search_start(struct trail_search *search)
{
	/* Those that this misses are so new that the hooks have seen them. */
	int error = trail_processes_visit(examine_until_found, search);

	if (!error)
		queue_delayed_work(trail_workqueue, &search->poll, 0);
	return error;
}

void trail_search_stop(struct trail_search *search)
{
	cancel_delayed_work_sync(&search->poll);
}

void trail_search_describe(struct trail_search *search, struct pagetrail_info *info)
{
	const struct trail_candidate *chosen = &search->candidates.chosen;

	memcpy(info->name, search->name, sizeof(info->name));
	if (trail_owners_chosen(&search->candidates.store->owners) == TRAIL_NO_OWNER) {
		info->state = PAGETRAIL_STATE_WAITING;
		return;
	}
	info->target_pid = chosen->visible_pid;
	info->start_ns = chosen->since_ns;
	info->candidate = trail_owner_number(chosen->owner);
	info->found = chosen->found;
}

void trail_search_discard_records(struct trail_search *search)
{
	struct trail_candidates *candidates = &search->candidates;

	raw_spin_lock_irq(&candidates->lock);
	if (trail_candidates_are_open(candidates) && trail_candidates_are_none(candidates))
		trail_store_discard_records(candidates->store);
	raw_spin_unlock_irq(&candidates->lock);
}
