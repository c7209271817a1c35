/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_TASKS_H
#define TRAIL_TASKS_H

#include <linux/sched.h>
#include <linux/spinlock.h>

#define TRAIL_MAX_PROCESSES	4096
#define TRAIL_MAX_THREADS	2048

/* A pid may take any slot of its set.  Pids come in sequence, so sets fill evenly. */
#define TRAIL_SET_SIZE		8

/* What the rings have been told of a process's code.  Its threads race benignly. */
struct trail_code_map {
	u64 exec_id;
	unsigned long exec_vm;
	unsigned long resume;	/* where an unfinished listing stands, or 0 */
	unsigned int epoch;	/* the session's, or 0 if it must be told anew */
	unsigned int changes;
	u32 last_mapping;	/* a digest */
	int is_new;		/* what they have for this pid is another program's */
};

struct trail_process {
	u64 start_time;		/* with the pid, its identity */
	u64 waiting_exec_id;
	u32 ticket;
	bool waiting;		/* not counted until it leaves that image */
	bool is_candidate;	/* not alive for nr_alive, and its children are not followed */
	bool exited;
	struct trail_code_map code;
};

/* The same values mean the same kernel entry, if it is one that bumps @count. */
struct trail_entry_key {
	unsigned long pc;
	unsigned long sp;
	unsigned long count;
};

enum trail_fault_kind {
	TRAIL_FAULT_UNRESOLVED,
	TRAIL_FAULT_OTHER,
	TRAIL_FAULT_ANON,	/* an other fault that may be sampled */
	TRAIL_FAULT_FILE,
};

/* From the start of a fault to its end.  One that fails has no end, and stays. */
struct trail_fault {
	struct trail_entry_key key;
	unsigned long address;
	u64 start_ns;
	struct trail_file *file;
	pgoff_t index;
	unsigned long cached_pages;
	unsigned long anon_rss;
	u16 around_before;
	u16 around_after;
	enum trail_fault_kind kind;
	bool pending;
	bool from_user;
	bool in_heap;
};

/* The pages that the latest read, write or populate asked for. */
struct trail_demand {
	unsigned long pc;
	unsigned long sp;
	const struct trail_file *file;	/* NULL for a populate, which can span several */
	pgoff_t index;
	pgoff_t end;
	u8 cause;
};

/* Only the thread itself touches this. */
struct trail_thread {
	u64 start_time;		/* this and the ticket change under the tasks' lock */
	u32 ticket;
	pid_t pid;		/* as the session's namespace has them */
	pid_t tid;
	unsigned int epoch;	/* in which the rings were told of it */
	bool first;		/* they never were */
	char comm[TASK_COMM_LEN];
	struct trail_fault fault;
	struct trail_demand demand;

	/* Its latest user stack. */
	struct trail_entry_key stack_key;
	const struct trail_cpu *stack_cpu;
	unsigned int stack_code_changes;
	bool stack_key_valid;
	unsigned long stack_vma_start;
	unsigned long stack_vma_end;
};

/*
 * Two open hash tables keyed by global pid.  A slot is known by its key alone,
 * so there are no pointers to go stale and lookups take no lock.
 */
struct trail_tasks {
	pid_t process_keys[TRAIL_MAX_PROCESSES];
	pid_t thread_keys[TRAIL_MAX_THREADS];
	/* How many keys each set has. */
	u8 process_sets[TRAIL_MAX_PROCESSES / TRAIL_SET_SIZE];
	u8 thread_sets[TRAIL_MAX_THREADS / TRAIL_SET_SIZE];
	struct pid *target;	/* also keeps @namespace alive */
	struct pid_namespace *namespace;
	u64 start_ns;
	bool follow_children;

	raw_spinlock_t lock ____cacheline_aligned; /* guards the keys' changes, and these two */
	unsigned int nr_alive;	/* a target that is yet to be found counts as one */
	unsigned int nr_untracked;

	struct trail_process processes[TRAIL_MAX_PROCESSES] ____cacheline_aligned;
	struct trail_thread threads[TRAIL_MAX_THREADS];
};

int trail_tasks_init(struct trail_tasks *tasks, pid_t *pid, u32 start_flags);
void trail_tasks_destroy(struct trail_tasks *tasks);

/* With no fork tracepoint, any may be a new child. */
static inline bool trail_tasks_exclude_current(const struct trail_tasks *tasks)
{
	unsigned int set = (unsigned int)current->tgid % ARRAY_SIZE(tasks->process_sets);

	return IS_ENABLED(CONFIG_TRACEPOINTS) && !READ_ONCE(tasks->process_sets[set]);
}

/* For the process of @task, which is current or under RCU. */
struct trail_process *trail_tasks_find(struct trail_tasks *tasks, struct task_struct *task);
bool trail_tasks_add_candidate(struct trail_tasks *tasks, struct task_struct *task, u32 ticket);
void trail_tasks_drop_candidate(struct trail_tasks *tasks, pid_t tgid, u32 ticket);
void trail_tasks_promote_candidate(struct trail_tasks *tasks, pid_t tgid, u32 ticket,
				   unsigned int nr_children);
void trail_tasks_drop_current_thread(struct trail_tasks *tasks);
void trail_tasks_drop_threads(struct trail_tasks *tasks, const unsigned long *numbers);

/* These need preemption off. */
struct trail_process *trail_tasks_current(struct trail_tasks *tasks);
struct trail_thread *trail_tasks_thread(struct trail_tasks *tasks, u32 ticket,
					struct trail_thread *spare);
void trail_tasks_fork(struct trail_tasks *tasks, struct task_struct *child);

void trail_tasks_for_each(struct trail_tasks *tasks,
			  void (*visit)(struct task_struct *leader, void *data), void *data);

/* These return true if the target's last process has just gone. */
bool trail_tasks_exit(struct trail_tasks *tasks);
bool trail_tasks_reap(struct trail_tasks *tasks);

#endif
