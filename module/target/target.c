// SPDX-License-Identifier: GPL-2.0
#include "target/target.h"

static bool is_terminated(const char *name)
{
	return strnlen(name, PAGETRAIL_NAME_SIZE) < PAGETRAIL_NAME_SIZE;
}

bool trail_target_is_valid(const struct pagetrail_start *start)
{
	if (!is_terminated(start->name) || !is_terminated(start->parent_name))
		return false;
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

int trail_target_init(struct trail_target *target, const struct pagetrail_start *start,
		      struct trail_store *store)
{
	int error = trail_tasks_init(&target->tasks, start->flags);
	struct trail_search *search;

	target->store = store;
	if (error)
		return error;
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
	if (target->search)
		trail_search_describe(target->search, info);
}

void trail_target_flush(struct trail_target *target, struct pagetrail_status *status)
{
	/* First, so that a reader who sees none alive also gets their last records. */
	status->nr_processes = trail_target_is_known(target) ? READ_ONCE(target->tasks.nr_alive) : 1;
	status->untracked_processes = READ_ONCE(target->tasks.nr_untracked);
	trail_store_flush(target->store, status);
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
	if (trail_tasks_exit(&target->tasks))
		irq_work_queue(&target->store->wakeup.work);
}
