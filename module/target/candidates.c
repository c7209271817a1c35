// SPDX-License-Identifier: GPL-2.0
/*
 * The processes that may yet prove to have the name.  Each is followed as a
 * target is, as an owner of its own, so that choosing one copies nothing and
 * dropping one undoes nothing.
 */
#include <linux/ktime.h>

#include "target/candidates.h"

/* Kept for those whose comm fits, which could not be found again later. */
#define RESERVED_NUMBERS	8
/* Past this many, the least likely goes, so that a burst of forks finds numbers free. */
#define MAX_KEPT		32

struct trail_candidate *trail_candidates_find(struct trail_candidates *candidates,
					      struct task_struct *task)
{
	struct trail_process *process = trail_tasks_find(candidates->tasks, task);

	return process ? &candidates->all[trail_owner_number(process->owner)] : NULL;
}

static bool is_free(const struct trail_candidate *candidate)
{
	return !candidate->owner && !candidate->draining;
}

bool trail_candidates_are_none(const struct trail_candidates *candidates)
{
	const struct trail_candidate *candidate;

	trail_for_each_candidate(candidate, candidates)
		if (!is_free(candidate))
			return false;
	return true;
}

static struct trail_candidate describe(const struct trail_candidates *candidates,
				       struct task_struct *task, enum pagetrail_found found)
{
	return (struct trail_candidate){
		.found = found,
		.tgid = task->tgid,
		.exec_pid = task->pid,
		.visible_pid = task_tgid_nr_ns(task, candidates->tasks->namespace),
		.start_time = READ_ONCE(task->group_leader)->start_time,
	};
}

/* The lowest free number is taken, since each has its own rows in the table of files. */
struct trail_candidate *trail_candidates_add(struct trail_candidates *candidates,
					     struct task_struct *task, enum pagetrail_found found)
{
	const struct trail_candidate described = describe(candidates, task, found);
	unsigned int limit = TRAIL_NR_NUMBERS, number = 1;
	struct trail_candidate *candidate;

	if (found == PAGETRAIL_FOUND_AT_FORK || found == PAGETRAIL_FOUND_AT_EXEC)
		limit -= RESERVED_NUMBERS;
	while (number < limit && !is_free(&candidates->all[number]))
		number++;
	if (number == limit)
		goto refuse;

	WRITE_ONCE(candidates->highest, max(candidates->highest, number));
	candidate = &candidates->all[number];
	/* Those who look at it with no lock look again under it. */
	data_race(memcpy(candidate, &described, sizeof(described)));
	WRITE_ONCE(candidate->owner, ++candidates->serial * TRAIL_NR_NUMBERS + number);
	trail_store_add_owner(candidates->store, candidate->owner);
	candidate->since_ns = candidates->store->owners.since_ns[number];
	if (trail_tasks_add_candidate(candidates->tasks, task, candidate->owner))
		return candidate;

	trail_store_drop_owner(candidates->store, candidate->owner);
	WRITE_ONCE(candidate->owner, 0);
refuse:
	candidates->refused_ns = ktime_get_ns();
	return NULL;
}

void trail_candidates_drop(struct trail_candidates *candidates, struct trail_candidate *candidate)
{
	trail_tasks_drop_candidate(candidates->tasks, candidate->tgid, candidate->owner);
	trail_store_drop_owner(candidates->store, candidate->owner);
	WRITE_ONCE(candidate->owner, 0);
	candidate->draining = candidate->tgid != current->tgid || get_nr_threads(current) > 1;
	if (!candidate->draining)
		trail_tasks_drop_current_thread(candidates->tasks);
}

static bool came_late(const struct trail_candidates *candidates, const struct trail_candidate *chosen)
{
	if (chosen->found == PAGETRAIL_FOUND_AT_FORK || chosen->found == PAGETRAIL_FOUND_RUNNING)
		return false;
	return candidates->refused_ns >= chosen->start_time ||
	       (candidates->from_fork && chosen->start_time >= candidates->tasks->start_ns);
}

void trail_candidates_choose(struct trail_candidates *candidates, struct trail_candidate *chosen)
{
	struct trail_candidate *candidate;

	trail_for_each_candidate(candidate, candidates)
		if (candidate != chosen && candidate->owner)
			trail_candidates_drop(candidates, candidate);
	candidates->chosen = *chosen;
	if (came_late(candidates, chosen))
		candidates->chosen.found = PAGETRAIL_FOUND_LATE;
	trail_tasks_promote_candidate(candidates->tasks, chosen->tgid, chosen->owner,
				      chosen->nr_children);
	trail_store_choose_owner(candidates->store, chosen->owner);
}

/* A process that was no candidate is counted from now, as @found. */
void trail_candidates_choose_task(struct trail_candidates *candidates, struct task_struct *task,
				  enum pagetrail_found found)
{
	struct trail_candidate *candidate = trail_candidates_find(candidates, task);
	struct trail_candidate newcomer = describe(candidates, task, found);

	newcomer.since_ns = ktime_get_ns();
	if (candidate || trail_tasks_add_candidate(candidates->tasks, task, 0))
		trail_candidates_choose(candidates, candidate ?: &newcomer);
}

static bool is_less_likely(const struct trail_candidate *a, const struct trail_candidate *b)
{
	if (!a->other_name_ns != !b->other_name_ns)
		return a->other_name_ns;
	return a->renamed != b->renamed ? b->renamed : a->since_ns < b->since_ns;
}

/* Returns false if there is room enough. */
static bool drop_least_likely(struct trail_candidates *candidates)
{
	struct trail_candidate *candidate, *least = NULL;
	unsigned int count = 0;

	trail_for_each_candidate(candidate, candidates) {
		if (!candidate->owner)
			continue;
		if (!count++ || is_less_likely(candidate, least))
			least = candidate;
	}
	if (count <= MAX_KEPT)
		return false;
	candidates->refused_ns = ktime_get_ns();
	trail_candidates_drop(candidates, least);
	return true;
}

void trail_candidates_make_room(struct trail_candidates *candidates)
{
	DECLARE_BITMAP(draining, TRAIL_NR_NUMBERS) = {};
	unsigned int nr_draining = 0, number;

	raw_spin_lock_irq(&candidates->lock);
	while (trail_candidates_are_open(candidates) && drop_least_likely(candidates)) {
		raw_spin_unlock_irq(&candidates->lock);
		cond_resched();
		raw_spin_lock_irq(&candidates->lock);
	}
	for (number = 1; number <= candidates->highest; number++) {
		if (candidates->all[number].draining) {
			__set_bit(number, draining);
			nr_draining++;
		}
	}
	raw_spin_unlock_irq(&candidates->lock);
	if (!nr_draining)
		return;

	trail_synchronize_probes();
	trail_tasks_drop_threads(candidates->tasks, draining);
	raw_spin_lock_irq(&candidates->lock);
	for (number = 1; number < TRAIL_NR_NUMBERS; number++)
		if (test_bit(number, draining))
			candidates->all[number].draining = false;
	raw_spin_unlock_irq(&candidates->lock);
}
