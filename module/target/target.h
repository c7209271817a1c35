/* SPDX-License-Identifier: GPL-2.0 */
/* Is this task ours?  The layers above ask only here, however the target was given. */
#ifndef TRAIL_TARGET_H
#define TRAIL_TARGET_H

#include "target/cgroup.h"
#include "target/search.h"

struct trail_target {
	struct trail_store *store;
	struct trail_search *search;	/* NULL unless it was given by name */
	pid_t pid;			/* otherwise the first that was given, or PAGETRAIL_WIDE_PID */
	bool wide;
	bool leaves_out_starter;
	struct trail_cgroup *cgroup;	/* or NULL */
	u64 start_ns;
	bool started;			/* and not stopped */
	unsigned long reap_time;
	char cgroup_path[PAGETRAIL_CGROUP_SIZE];
	struct trail_tasks tasks;
};

static inline bool trail_target_is_wide(const struct pagetrail_start *start)
{
	return start->flags & PAGETRAIL_START_ALL || *start->cgroup;
}

bool trail_target_is_valid(const struct pagetrail_start *start);
/* @target is zeroed.  Destroy it also after a failure. */
int trail_target_init(struct trail_target *target, const struct pagetrail_start *start,
		      struct trail_store *store);
void trail_target_destroy(struct trail_target *target);

/* Once the probes count, and before they cease to.  Both may sleep. */
int trail_target_start(struct trail_target *target);
void trail_target_stop(struct trail_target *target);

/* The state, who the target is, and since when. */
void trail_target_describe(struct trail_target *target, struct pagetrail_info *info);
/* Flushes the rings, and fills in a zeroed @status. */
void trail_target_flush(struct trail_target *target, struct pagetrail_status *status);
/* For rings with no reader: empties them if no record in them can be the target's. */
void trail_target_discard_records(struct trail_target *target);

/* Frees the slots of tasks that are gone.  Returns true if the last of them has just gone. */
bool trail_target_reap(struct trail_target *target);
/* Whether a process is counted now, and not just a candidate.  Context: May sleep. */
bool trail_target_has(struct trail_target *target, struct task_struct *leader);

static inline bool trail_target_is_known(const struct trail_target *target)
{
	return trail_owners_chosen(&target->store->owners) != TRAIL_NO_OWNER;
}

static inline bool trail_target_has_exited(const struct trail_target *target)
{
	return !target->wide && trail_target_is_known(target) && !READ_ONCE(target->tasks.nr_alive);
}

/* Whether trail_target_exec() and trail_target_rename() need to be called. */
static inline bool trail_target_needs_names(const struct trail_target *target)
{
	return target->search;
}

/* The rest is for probes. */

/* All that most other processes pay.  It needs no lock, and errs only by saying no. */
static inline bool trail_target_ignores_current(const struct trail_target *target)
{
	return trail_tasks_exclude_current(&target->tasks) && !target->wide &&
	       !trail_owners_are_undecided(&target->store->owners);
}

/* Whether trail_target_current() would simply return @process again, with that @owner. */
static inline bool trail_target_counts(const struct trail_process *process, u32 owner)
{
	return !READ_ONCE(process->is_candidate) && process->owner == owner;
}

/* These need preemption off. */

struct trail_process *trail_target_current_wide(struct trail_target *target);

/* NULL unless the current task is to be counted. */
static inline struct trail_process *trail_target_current(struct trail_target *target)
{
	if (target->wide)
		return trail_target_current_wide(target);
	if (likely(!trail_owners_are_undecided(&target->store->owners)))
		return trail_tasks_current(&target->tasks);
	return in_task() ? trail_search_current(target->search) : NULL;
}

struct trail_thread *__trail_target_thread(struct trail_target *target, struct trail_process **process);

/* The same for its thread, which is NULL also outside a task.  Sets *@process to the above. */
static inline struct trail_thread *trail_target_thread(struct trail_target *target,
						       struct trail_process **process)
{
	struct trail_thread *thread = trail_tasks_find_thread(&target->tasks, current);

	if (unlikely(!thread || !thread->process || !in_task()))
		return __trail_target_thread(target, process);
	*process = thread->process;
	return thread;
}

void trail_target_fork(struct trail_target *target, struct task_struct *child);
void trail_target_exec(struct trail_target *target, const char *program);
void trail_target_rename(struct trail_target *target, struct task_struct *task, const char *comm);
void trail_target_exit(struct trail_target *target);

#endif
