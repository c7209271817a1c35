/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_CANDIDATES_H
#define TRAIL_CANDIDATES_H

#include "target/tasks.h"

struct trail_candidate {
	u32 owner;		/* 0 in a free slot */
	bool draining;		/* dropped, but a probe may still be counting under its number */
	bool renamed;		/* its comm has fitted, so its argv[0] decides */
	u8 found;		/* enum pagetrail_found */
	pid_t tgid;		/* global */
	pid_t exec_pid;		/* the thread that is in exec, likewise */
	pid_t visible_pid;	/* in the session's namespace */
	unsigned int nr_children;	/* forked since its rename, and not followed */
	u64 start_time;		/* with @tgid, its identity */
	u64 since_ns;
	u64 renamed_ns;
	u64 other_name_ns;	/* when it took a name that does not fit, or 0 */
};

/* The lock nests inside the kernel's, and outside all others of ours. */
struct trail_candidates {
	struct trail_store *store;
	struct trail_tasks *tasks;
	raw_spinlock_t lock;	/* guards all changes */
	u32 serial;
	unsigned int highest;	/* of the numbers that were ever given out */
	bool from_fork;		/* the target should be counted from there */
	u64 refused_ns;		/* when there was last no room for one */
	struct trail_candidate chosen;	/* once the store has chosen its owner */
	struct trail_candidate all[TRAIL_NR_NUMBERS];	/* by number; the first is never used */
};

#define trail_for_each_candidate(candidate, candidates) \
	for (candidate = (candidates)->all + 1; \
	     candidate <= (candidates)->all + READ_ONCE((candidates)->highest); candidate++)

static inline bool trail_candidates_are_open(const struct trail_candidates *candidates)
{
	return trail_owners_are_undecided(&candidates->store->owners);
}

/* These need the lock, and that none is chosen yet.  @task is any thread. */
struct trail_candidate *trail_candidates_find(struct trail_candidates *candidates,
					      struct task_struct *task);
struct trail_candidate *trail_candidates_add(struct trail_candidates *candidates,
					     struct task_struct *task, enum pagetrail_found found);
void trail_candidates_drop(struct trail_candidates *candidates, struct trail_candidate *candidate);
void trail_candidates_choose(struct trail_candidates *candidates, struct trail_candidate *chosen);
void trail_candidates_choose_task(struct trail_candidates *candidates, struct task_struct *task,
				  enum pagetrail_found found);
bool trail_candidates_are_none(const struct trail_candidates *candidates);

/* Context: May sleep. */
void trail_candidates_make_room(struct trail_candidates *candidates);

#endif
