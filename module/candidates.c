// SPDX-License-Identifier: GPL-2.0
/*
 * The processes that may yet prove to have the name.  Each is followed as a
 * target is, under a ticket of its own, so that winning copies nothing and
 * losing undoes nothing.
 */
#include <linux/ktime.h>

#include "session.h"

/* Kept for those whose comm fits, which could not be found again later. */
#define RESERVED_NUMBERS	8
/* Past this many, the least likely goes, so that a burst of forks finds numbers free. */
#define MAX_KEPT		32

struct trail_candidate *trail_candidates_find(struct trail_session *session,
					      struct task_struct *task)
{
	struct trail_process *process = trail_tasks_find(&session->tasks, task);

	return process ? &session->arming.candidates.all[trail_ticket_number(process->ticket)] : NULL;
}

static bool is_free(const struct trail_candidate *candidate)
{
	return !candidate->ticket && !candidate->retired;
}

bool trail_candidates_are_none(const struct trail_candidates *candidates)
{
	const struct trail_candidate *candidate;

	trail_for_each_candidate(candidate, candidates)
		if (!is_free(candidate))
			return false;
	return true;
}

static struct trail_candidate describe(struct trail_session *session, struct task_struct *task,
				       enum pagetrail_found found)
{
	return (struct trail_candidate){
		.found = found,
		.tgid = task->tgid,
		.exec_pid = task->pid,
		.visible_pid = task_tgid_nr_ns(task, session->tasks.namespace),
		.start_time = READ_ONCE(task->group_leader)->start_time,
		.since_ns = ktime_get_ns(),
	};
}

/* The lowest free number is taken, since each has its own rows in the table of files. */
struct trail_candidate *trail_candidates_nominate(struct trail_session *session,
						  struct task_struct *task,
						  enum pagetrail_found found)
{
	struct trail_candidates *candidates = &session->arming.candidates;
	unsigned int limit = TRAIL_NR_NUMBERS, number = 1, cpu;
	u32 ticket;

	if (found == PAGETRAIL_FOUND_AT_FORK || found == PAGETRAIL_FOUND_AT_EXEC)
		limit -= RESERVED_NUMBERS;
	while (number < limit && !is_free(&candidates->all[number]))
		number++;
	ticket = ++candidates->serial * TRAIL_NR_NUMBERS + number;
	if (number == limit) {
		candidates->refused_ns = ktime_get_ns();
		return NULL;
	}

	WRITE_ONCE(candidates->highest, max(candidates->highest, number));
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		trail_events_reset(&session->cpus[cpu].events, number);
	candidates->all[number] = describe(session, task, found);
	/* Pairs with trail_arming_verdict(). */
	smp_store_release(&candidates->all[number].ticket, ticket);
	if (trail_tasks_add_candidate(&session->tasks, task, ticket))
		return &candidates->all[number];
	WRITE_ONCE(candidates->all[number].ticket, 0);
	candidates->refused_ns = ktime_get_ns();
	return NULL;
}

void trail_candidates_dismiss(struct trail_session *session, struct trail_candidate *candidate)
{
	trail_tasks_drop_candidate(&session->tasks, candidate->tgid, candidate->ticket);
	WRITE_ONCE(candidate->ticket, 0);
	candidate->retired = candidate->tgid != current->tgid || get_nr_threads(current) > 1;
	if (!candidate->retired)
		trail_tasks_drop_current_thread(&session->tasks);
}

static bool came_late(const struct trail_session *session, const struct trail_candidate *winner)
{
	const struct trail_candidates *candidates = &session->arming.candidates;

	if (winner->found == PAGETRAIL_FOUND_AT_FORK || winner->found == PAGETRAIL_FOUND_RUNNING)
		return false;
	return candidates->refused_ns >= winner->start_time ||
	       (candidates->from_fork && winner->start_time >= session->start_ns);
}

void trail_candidates_crown(struct trail_session *session, struct trail_candidate *winner)
{
	struct trail_candidates *candidates = &session->arming.candidates;
	struct trail_candidate *candidate;

	trail_for_each_candidate(candidate, candidates)
		if (candidate != winner && candidate->ticket)
			trail_candidates_dismiss(session, candidate);
	candidates->found = came_late(session, winner) ? PAGETRAIL_FOUND_LATE : winner->found;
	session->target_pid = winner->visible_pid;
	session->start_ns = winner->since_ns;
	trail_tasks_promote_candidate(&session->tasks, winner->tgid, winner->ticket,
				      winner->nr_children);
	trail_files_show(&session->files, winner->ticket);
	/* Pairs with trail_session_is_waiting(). */
	smp_store_release(&candidates->winner, winner->ticket);
	irq_work_queue(&session->bell.work);
}

/* A process that was no candidate is counted from now, as @found. */
void trail_candidates_crown_task(struct trail_session *session, struct task_struct *task,
				 enum pagetrail_found found)
{
	struct trail_candidate *candidate = trail_candidates_find(session, task);
	struct trail_candidate newcomer = describe(session, task, found);

	if (candidate || trail_tasks_add_candidate(&session->tasks, task, 0))
		trail_candidates_crown(session, candidate ?: &newcomer);
}

static bool is_less_likely(const struct trail_candidate *a, const struct trail_candidate *b)
{
	if (!a->doubted_ns != !b->doubted_ns)
		return a->doubted_ns;
	return a->renamed != b->renamed ? b->renamed : a->since_ns < b->since_ns;
}

/* Returns false if there is room enough. */
static bool dismiss_least_likely(struct trail_session *session)
{
	struct trail_candidates *candidates = &session->arming.candidates;
	struct trail_candidate *candidate, *least = NULL;
	unsigned int count = 0;

	trail_for_each_candidate(candidate, candidates) {
		if (!candidate->ticket)
			continue;
		if (!count++ || is_less_likely(candidate, least))
			least = candidate;
	}
	if (count <= MAX_KEPT)
		return false;
	candidates->refused_ns = ktime_get_ns();
	trail_candidates_dismiss(session, least);
	return true;
}

void trail_candidates_make_room(struct trail_session *session)
{
	struct trail_candidates *candidates = &session->arming.candidates;
	DECLARE_BITMAP(retired, TRAIL_NR_NUMBERS) = {};
	unsigned int nr_retired = 0, number;

	raw_spin_lock_irq(&candidates->lock);
	while (trail_candidates_are_open(candidates) && dismiss_least_likely(session))
		;
	for (number = 1; number <= candidates->highest; number++) {
		if (candidates->all[number].retired) {
			__set_bit(number, retired);
			nr_retired++;
		}
	}
	raw_spin_unlock_irq(&candidates->lock);
	if (!nr_retired)
		return;

	trail_synchronize_probes();
	trail_tasks_drop_threads(&session->tasks, retired);
	raw_spin_lock_irq(&candidates->lock);
	for (number = 1; number < TRAIL_NR_NUMBERS; number++)
		if (test_bit(number, retired))
			candidates->all[number].retired = false;
	raw_spin_unlock_irq(&candidates->lock);
}
