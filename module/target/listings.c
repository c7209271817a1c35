// SPDX-License-Identifier: GPL-2.0
/* Finishes the listings of code that probes have begun, a batch at a time. */
#include <linux/pid_namespace.h>

#include "target/listings.h"

struct listing {
	struct trail_target *target;
	struct trail_code *code;
	struct trail_process *process;
};

enum progress { FINISHED, UNFINISHED, BLOCKED };

/* Context: Under task_lock(), which keeps the memory from being replaced or freed. */
static enum progress list_memory(const struct listing *listing, struct task_struct *thread)
{
	struct trail_store *store = listing->target->store;
	struct trail_code_map *map = &listing->process->code;
	pid_t pid = task_tgid_nr_ns(thread, listing->target->tasks.namespace);
	const struct trail_writer writer = {
		.cpu = &store->cpus[smp_processor_id()],
		.owner = listing->process->owner,
		.pid = pid,
		.tid = pid,
	};
	bool more;

	if (trail_ring_is_full(&writer.cpu->events.ring) || !trail_mmap_trylock(thread->mm))
		return BLOCKED;
	more = trail_mappings_resume(listing->code, map, &writer, thread);
	trail_mmap_unlock(thread->mm);
	return more ? UNFINISHED : FINISHED;
}

/* The leader may have exited before the other threads.  Context: Under RCU. */
static enum progress list_process(struct listing *listing, struct task_struct *leader)
{
	struct task_struct *thread;

	listing->process = trail_tasks_find(&listing->target->tasks, leader);
	if (!listing->process)
		return FINISHED;
	/* Only its own probes may count under a number that it can give up at any time. */
	if (READ_ONCE(listing->process->is_candidate))
		return BLOCKED;
	for_each_thread(leader, thread) {
		enum progress progress = FINISHED;
		bool has_memory;

		task_lock(thread);
		has_memory = thread->mm;
		if (has_memory)
			progress = list_memory(listing, thread);
		task_unlock(thread);
		if (has_memory)
			return progress;
	}
	return FINISHED;
}

static enum progress list_batch(struct listing *listing, pid_t tgid)
{
	struct task_struct *leader;
	enum progress progress;

	rcu_read_lock();
	leader = pid_task(find_pid_ns(tgid, &init_pid_ns), PIDTYPE_PID);
	progress = leader ? list_process(listing, leader) : FINISHED;
	rcu_read_unlock();
	return progress;
}

void trail_listings_finish(struct trail_target *target, struct trail_code *code)
{
	struct listing listing = { target, code };
	unsigned int slot = 0;
	pid_t tgid;

	/* Pairs with trail_mappings_list(). */
	if (!xchg(&code->has_unlisted, false))
		return;
	while ((tgid = trail_tasks_next_unlisted(&target->tasks, &slot))) {
		enum progress progress;

		do {
			trail_reserve_refill(&target->store->reserve);
			progress = list_batch(&listing, tgid);
			cond_resched();
		} while (progress == UNFINISHED);
		if (progress == BLOCKED)
			WRITE_ONCE(code->has_unlisted, true);
	}
}
