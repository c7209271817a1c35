/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_TASKS_H
#define TRAIL_TASKS_H

#include <linux/sched.h>
#include <linux/spinlock.h>

#include "target/thread.h"

#define TRAIL_MAX_PROCESSES	4096

/* A pid may take any slot of its set.  Pids come in sequence, so sets fill evenly. */
#define TRAIL_SET_SIZE		8

struct trail_process {
	u64 start_time;		/* with the pid, its identity */
	/* For probes/touches.c: its memory, until that has been read.  Never dereferenced. */
	const struct mm_struct *unread_mm;
	int nr_unmapped;
	u32 waiting_exec_id;
	u32 owner;
	int exit_recorded;
	unsigned int epoch;	/* in which the rings got its name, or 0 */
	u32 command_exec_id;	/* of the image whose command they got, plus one */
	bool waiting;		/* not counted until it leaves that image */
	bool is_candidate;	/* not alive for nr_alive, and its children are not followed */
	bool exited;
	struct trail_code_map code;
};

/*
 * Two open hash tables keyed by global pid.  A slot is known by its key alone,
 * so there are no pointers to go stale and lookups take no lock.
 */
struct trail_tasks {
	/* How many keys each set has. */
	u8 process_sets[TRAIL_MAX_PROCESSES / TRAIL_SET_SIZE] __aligned(sizeof(long));
	u8 *thread_sets;
	pid_t process_keys[TRAIL_MAX_PROCESSES];
	pid_t *thread_keys;
	struct trail_thread **threads;		/* each is there before its slot first has a key */
	struct trail_thread *spare_threads;	/* one for each CPU */
	struct trail_process *spare_processes;	/* likewise, in a wide session */
	unsigned int max_threads;		/* a power of two */
	struct trail_reserve *reserve;
	struct pid *starter;	/* who began the session; it keeps @namespace alive */
	struct pid_namespace *namespace;
	u64 start_ns;
	bool follow_children;
	bool follow_older_children;

	raw_spinlock_t lock ____cacheline_aligned; /* guards the keys' changes, and these two */
	unsigned int nr_alive;	/* a target that is yet to be found counts as one */
	unsigned int nr_untracked;
	bool lost_unread_mm;

	struct trail_process processes[TRAIL_MAX_PROCESSES] ____cacheline_aligned;
};

/* @tasks is zeroed.  Destroy it also after a failure. */
int trail_tasks_init(struct trail_tasks *tasks, u32 start_flags, bool wide, struct trail_reserve *reserve);
void trail_tasks_destroy(struct trail_tasks *tasks);
pid_t trail_tasks_add_target(struct trail_tasks *tasks, pid_t pid, bool from_exec);
void trail_tasks_add_descendants(struct trail_tasks *tasks);

/* With no fork tracepoint, any may be a new child. */
static inline bool trail_tasks_exclude_current(const struct trail_tasks *tasks)
{
	unsigned int set = (unsigned int)current->tgid % ARRAY_SIZE(tasks->process_sets);

	return IS_ENABLED(CONFIG_TRACEPOINTS) && !READ_ONCE(tasks->process_sets[set]);
}

static inline unsigned int trail_first_slot(pid_t pid, unsigned int nr_slots)
{
	return (unsigned int)pid * TRAIL_SET_SIZE & (nr_slots - 1);
}

/* Searches @pid's set for @key, which is @pid, or 0 for a free slot. */
static __always_inline int trail_find_slot(const pid_t *keys, unsigned int nr_slots, pid_t pid, pid_t key)
{
	unsigned int first = trail_first_slot(pid, nr_slots), way;

	for (way = 0; way < TRAIL_SET_SIZE; way++)
		if (READ_ONCE(keys[first + way]) == key)
			return first + way;
	return -1;
}

/* For the process of @task, which is current or under RCU. */
struct trail_process *trail_tasks_find(struct trail_tasks *tasks, const struct task_struct *task);
/* Whether any of the target's processes has an unread_mm. */
bool trail_tasks_have_unread(struct trail_tasks *tasks);
/* The tgid of the next process from *@slot on whose code is listed only in part, or 0. */
pid_t trail_tasks_next_unlisted(struct trail_tasks *tasks, unsigned int *slot);
bool trail_tasks_add_candidate(struct trail_tasks *tasks, struct task_struct *task, u32 owner);
void trail_tasks_drop_candidate(struct trail_tasks *tasks, pid_t tgid, u32 owner);
void trail_tasks_promote_candidate(struct trail_tasks *tasks, pid_t tgid, u32 owner,
				   unsigned int nr_children);
void trail_tasks_drop_current_thread(struct trail_tasks *tasks);
void trail_tasks_drop_threads(struct trail_tasks *tasks, const unsigned long *numbers);

/* These need preemption off. */
struct trail_process *trail_tasks_current(struct trail_tasks *tasks);
/* For a wide session, which follows no forks. */
struct trail_process *trail_tasks_add_current(struct trail_tasks *tasks);
struct trail_thread *trail_tasks_thread(struct trail_tasks *tasks, u32 owner);
void trail_tasks_fork(struct trail_tasks *tasks, struct task_struct *child);

/*
 * NULL if it has no slot.  Only @task gives a slot its pid, so no barrier is needed where
 * it is current, or is being woken.
 */
static __always_inline struct trail_thread *trail_tasks_find_thread(struct trail_tasks *tasks,
								    const struct task_struct *task)
{
	int slot = trail_find_slot(tasks->thread_keys, tasks->max_threads, task->pid, task->pid);

	/* An idle task's pid is a free slot's key. */
	if (slot < 0 || !task->pid)
		return NULL;
	return tasks->threads[slot]->start_time == task->start_time ? tasks->threads[slot] : NULL;
}

typedef void trail_thread_visitor(struct trail_thread *thread, struct task_struct *task, void *data);

/* Both call @visit under RCU.  The second also holds the lock, with interrupts off. */
void trail_tasks_visit_processes(struct trail_tasks *tasks,
				 void (*visit)(struct task_struct *leader, void *data), void *data);
/* Only those with an access that is open. */
void trail_tasks_visit_accesses(struct trail_tasks *tasks, trail_thread_visitor *visit, void *data);

/* These return true if the target's last process has just gone. */
bool trail_tasks_exit(struct trail_tasks *tasks);
bool trail_tasks_reap(struct trail_tasks *tasks);

#endif
