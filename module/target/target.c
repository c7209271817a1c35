// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/slab.h>

#include "target/target.h"

static bool is_terminated(const char *name)
{
	return strnlen(name, PAGETRAIL_NAME_SIZE) < PAGETRAIL_NAME_SIZE;
}

static bool is_valid_wide(const struct pagetrail_start *start)
{
	u32 allowed = PAGETRAIL_START_NO_STACKS | (*start->cgroup ? 0 : PAGETRAIL_START_ALL);

	return strnlen(start->cgroup, sizeof(start->cgroup)) < sizeof(start->cgroup) &&
	       !(start->flags & ~allowed) && !start->pid && !*start->name && !start->parent_pid &&
	       !*start->parent_name && !memchr_inv(start->other_pids, 0, sizeof(start->other_pids));
}

bool trail_target_is_valid(const struct pagetrail_start *start)
{
	if (!is_terminated(start->name) || !is_terminated(start->parent_name))
		return false;
	if (trail_target_is_wide(start))
		return is_valid_wide(start);
	if (!*start->name)
		return !start->parent_pid && !*start->parent_name &&
		       !(start->flags & PAGETRAIL_START_NOT_RUNNING);
	return !start->pid && !memchr_inv(start->other_pids, 0, sizeof(start->other_pids)) &&
	       !(start->flags & PAGETRAIL_START_ON_EXEC) && !(start->parent_pid && *start->parent_name);
}

static int add_pids(struct trail_target *target, const struct pagetrail_start *start)
{
	bool from_exec = start->flags & PAGETRAIL_START_ON_EXEC;
	unsigned int i;

	target->pid = trail_tasks_add_target(&target->tasks, start->pid, from_exec);
	if (!target->pid)
		return -ESRCH;
	for (i = 0; i < ARRAY_SIZE(start->other_pids); i++)
		if (start->other_pids[i] &&
		    !trail_tasks_add_target(&target->tasks, start->other_pids[i], from_exec))
			return -ESRCH;
	return 0;
}

static int init_wide(struct trail_target *target, const char *path)
{
	struct trail_cgroup *cgroup = *path ? trail_cgroup_create(path) : NULL;

	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	memcpy(target->cgroup_path, path, strlen(path));
	target->cgroup = cgroup;
	target->pid = PAGETRAIL_WIDE_PID;
	target->wide = true;
	target->reap_time = jiffies;
	return 0;
}

int trail_target_init(struct trail_target *target, const struct pagetrail_start *start,
		      struct trail_store *store)
{
	int error = trail_tasks_init(&target->tasks, start->flags, trail_target_is_wide(start),
				     &store->reserve);
	struct trail_search *search;

	target->store = store;
	if (error)
		return error;
	if (trail_target_is_wide(start))
		return init_wide(target, start->cgroup);
	if (!*start->name)
		return add_pids(target, start);
	search = trail_search_create(start, store, &target->tasks);
	if (IS_ERR(search))
		return PTR_ERR(search);
	target->search = search;
	return 0;
}

void trail_target_destroy(struct trail_target *target)
{
	kfree(target->cgroup);
	trail_search_destroy(target->search);
	trail_tasks_destroy(&target->tasks);
}

int trail_target_start(struct trail_target *target)
{
	int error;

	WRITE_ONCE(target->started, true);
	error = target->search ? trail_search_start(target->search) : 0;
	if (!error)
		trail_tasks_add_descendants(&target->tasks);
	return error;
}

void trail_target_stop(struct trail_target *target)
{
	WRITE_ONCE(target->started, false);
	if (target->search)
		trail_search_stop(target->search);
}

void trail_target_describe(struct trail_target *target, struct pagetrail_info *info)
{
	info->state = PAGETRAIL_STATE_COUNTING;
	info->target_pid = target->pid;
	info->start_ns = target->start_ns;
	memcpy(info->cgroup, target->cgroup_path, sizeof(info->cgroup));
	if (target->search)
		trail_search_describe(target->search, info);
}

void trail_target_flush(struct trail_target *target, struct pagetrail_status *status)
{
	/* First, so that a reader who sees none alive also gets their last records. */
	status->nr_processes = trail_target_is_known(target) ? READ_ONCE(target->tasks.nr_alive) : 1;
	status->nr_processes = max_t(u32, status->nr_processes, target->wide);
	status->untracked_processes = READ_ONCE(target->tasks.nr_untracked);
	trail_store_flush(target->store, status);
}

bool trail_target_reap(struct trail_target *target)
{
	/* A wide target has thousands of slots, and nobody waits for its end. */
	if (target->wide && time_before(jiffies, target->reap_time + HZ))
		return false;
	target->reap_time = jiffies;
	return trail_tasks_reap(&target->tasks) && !target->wide;
}

static bool wide_has(struct trail_target *target, struct task_struct *task)
{
	return !(target->leaves_out_starter && task_tgid(task) == target->tasks.starter) &&
	       (!target->cgroup ||
		trail_cgroup_has(target->cgroup, task, target->store->cpus[smp_processor_id()].scratch));
}

struct trail_process *trail_target_current_wide(struct trail_target *target)
{
	struct trail_process *process;

	if (!in_task())
		return trail_tasks_find(&target->tasks, current);
	if (wide_has(target, current))
		return trail_tasks_add_current(&target->tasks);
	/* It has left the cgroup.  Should it return, it may have code that we have not seen. */
	process = trail_tasks_exclude_current(&target->tasks) ? NULL :
								trail_tasks_find(&target->tasks, current);
	if (process)
		trail_mappings_invalidate(&process->code);
	return NULL;
}

/* Whether the threads of a process that counts now will count until they exit. */
static bool counts_until_exit(struct trail_target *target, const struct trail_process *process)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) && !target->cgroup && !READ_ONCE(process->waiting) &&
	       process->owner == trail_owners_chosen(&target->store->owners) &&
	       process == trail_tasks_find(&target->tasks, current);
}

struct trail_thread *__trail_target_thread(struct trail_target *target, struct trail_process **process)
{
	struct trail_thread *thread;

	*process = trail_target_current(target);
	if (!*process || !in_task())
		return NULL;
	thread = trail_tasks_thread(&target->tasks, (*process)->owner);
	if (counts_until_exit(target, *process))
		thread->process = *process;
	return thread;
}

bool trail_target_has(struct trail_target *target, struct task_struct *leader)
{
	const struct trail_process *process;
	bool has = false;

	rcu_read_lock();
	preempt_disable();
	if (pid_alive(leader) && target->wide) {
		has = wide_has(target, leader);
	} else if (pid_alive(leader)) {
		process = trail_tasks_find(&target->tasks, leader);
		has = process && !READ_ONCE(process->waiting) && !READ_ONCE(process->is_candidate);
	}
	preempt_enable();
	rcu_read_unlock();
	return has;
}

static bool is_searching(const struct trail_target *target)
{
	return READ_ONCE(target->started) && trail_owners_are_undecided(&target->store->owners);
}

void trail_target_discard_records(struct trail_target *target)
{
	if (is_searching(target))
		trail_search_discard_records(target->search);
}

void trail_target_fork(struct trail_target *target, struct task_struct *child)
{
	if (is_searching(target))
		trail_search_fork(target->search, child);
	trail_tasks_fork(&target->tasks, child);
}

void trail_target_exec(struct trail_target *target, const char *program)
{
	if (is_searching(target))
		trail_search_exec(target->search, program);
}

void trail_target_rename(struct trail_target *target, struct task_struct *task, const char *comm)
{
	if (is_searching(target))
		trail_search_rename(target->search, task, comm);
}

void trail_target_exit(struct trail_target *target)
{
	if (is_searching(target))
		trail_search_exit(target->search);
	if (trail_tasks_exit(&target->tasks) && !target->wide)
		irq_work_queue(&target->store->wakeup.work);
}
