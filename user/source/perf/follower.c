// SPDX-License-Identifier: GPL-2.0
#include "source/perf/follower.h"

#include <errno.h>
#include <unistd.h>

#include "source/perf/running.h"

/* We look which tasks have gone once there are this many more, and one part in eight. */
#define MIN_GROWTH	64
#define GROWTH_SHARE	8

static bool is_wide(const struct follower *follower)
{
	return follower->pid == TARGET_WIDE_PID;
}

struct followed *follower_find(const struct follower *follower, u32 pid)
{
	vector_for_each(followed, &follower->followed)
		if (followed->pid == pid)
			return followed;
	return NULL;
}

static void follow(struct follower *follower, u32 pid)
{
	struct followed *followed;

	if (is_wide(follower))
		return;
	followed = follower_find(follower, pid) ?: vector_push(&follower->followed);
	*followed = (struct followed){ .pid = pid };
}

void follower_begin(struct follower *follower, pid_t pid, u64 since_ns)
{
	follower->pid = pid;
	follower->own_pid = getpid();
	follower->since_ns = since_ns;
	follower->translator.time_ns = since_ns;
	follow(follower, pid);
}

int follower_add_running(struct follower *follower, pid_t pid)
{
	follow(follower, pid);
	return perf_read_process(&follower->translator, pid) ?:
	       perf_translate_process(&follower->translator, pid);
}

static void unfollow(struct follower *follower, struct followed *followed)
{
	perf_translator_forget(&follower->translator, followed->pid);
	*followed = follower->followed.items[--follower->followed.count];
}

/* Returns 1 if the process is the target's, 0 or -1. */
static int admit(struct follower *follower, u32 pid)
{
	const struct perf_process *process;

	if (is_wide(follower)) {
		if (pid == follower->own_pid)
			return 0;
		/* It may be a kernel thread, or have joined the cgroup. */
		process = perf_translator_process(&follower->translator, pid);
		if (process->known || process->asked)
			return 1;
	} else if (follower_find(follower, pid)) {
		return 1;
	} else if (follower->sees_everyone || follower->no_children) {
		return 0;
	}
	/* Otherwise it inherited our events, so the record of its fork was lost. */
	return follower_add_running(follower, (pid_t)pid) ?: 1;
}

static int take_sample(struct follower *follower, const struct perf_record *sample)
{
	int counts;

	if (sample->time_ns < follower->since_ns ||
	    (sample->sample.cause == CAUSE_FAULT && sample->pid && sample->pid == follower->awaits_exec))
		return 0;
	counts = sample->sample.of_anyone ? 1 : admit(follower, sample->pid);
	return counts > 0 ? follower->take_sample(follower, sample) : counts;
}

static void take_fork(struct follower *follower, const struct perf_record *fork)
{
	struct followed *previous = follower_find(follower, fork->pid);

	if (fork->time_ns <= follower->since_ns)
		return;
	if (follower_find(follower, fork->parent.pid) && !follower->no_children)
		follow(follower, fork->pid);
	else if (previous)
		unfollow(follower, previous);
}

/* The exec of a set-user-ID program ends a task's own events, which report that as an exit. */
static void check_detached(struct follower *follower, struct followed *followed,
			   const struct perf_record *record)
{
	if (record->type == PERF_KIND_EXIT && followed->in_exec) {
		follower->nr_detached++;
		follower->lost++;
	}
	followed->in_exec = perf_is_exec(record);
}

/* Until the target starts, and in a wide one, any process may come to count or hand down its mappings. */
static NOINLINE int take_change(struct follower *follower, const struct perf_record *record)
{
	struct perf_translator *translator = &follower->translator;
	u32 source = record->pid;
	struct followed *followed;
	bool counts;

	if (perf_is_new_process(record)) {
		take_fork(follower, record);
		source = record->parent.pid;
	}
	followed = follower_find(follower, record->pid);
	if (!followed && follower->pid > 0 && record->time_ns > follower->since_ns)
		return translator->has_areas ? perf_translate_name(translator, record) : 0;
	if (record->pid == follower->awaits_exec && perf_is_exec(record))
		follower->awaits_exec = 0;
	if (followed && record->tid == record->pid && !follower->sees_everyone)
		check_detached(follower, followed, record);
	if (record->type == PERF_KIND_EXIT && record->pid == record->tid && !followed && !is_wide(follower))
		perf_translator_forget(translator, record->pid);

	if (!perf_is_exec(record) && !perf_translator_knows(translator, source)) {
		/* /proc will still tell, should it come to matter. */
		if (!followed && source == record->pid)
			return is_wide(follower) ? perf_translate_name(translator, record) : 0;
		if (follower->sees_everyone && perf_read_process(translator, (pid_t)source))
			return -1;
	}
	if (perf_translate_change(translator, record))
		return -1;
	counts = followed || (is_wide(follower) &&
			      perf_translator_thread(translator, record->pid, record->pid)->process_written);
	return counts && record->type == PERF_KIND_MMAP ? perf_translate_new_code(translator, record->pid) : 0;
}

/*
 * An exec or an mmap may be among the lost records, so /proc is asked again: now for
 * the target, and for others when they come to matter.
 */
static NOINLINE int take_loss(struct follower *follower, const struct perf_record *loss)
{
	struct perf_translator *translator = &follower->translator;
	struct process process;

	if (follower->pid && loss->time_ns >= follower->since_ns)
		follower->lost += loss->lost;
	for (u32 number = 0; number < translator->processes.count; number++) {
		u32 pid = translator->processes.items[number].pid;

		if (!perf_translator_knows(translator, pid) || !process_read(&process, (pid_t)pid))
			continue;
		perf_translator_forget(translator, pid);
		if (follower_find(follower, pid) && perf_read_process(translator, (pid_t)pid))
			return -1;
	}
	return 0;
}

int follower_take(struct follower *follower, const struct perf_record *record)
{
	switch (record->type) {
	case PERF_KIND_SAMPLE:
		return take_sample(follower, record);
	case PERF_KIND_LOST:
		return take_loss(follower, record);
	case PERF_KIND_THROTTLE:
		follower->throttled = true;
		return 0;
	case PERF_KIND_MMAP:
	case PERF_KIND_COMM:
	case PERF_KIND_FORK:
	case PERF_KIND_EXIT:
		return take_change(follower, record);
	default:
		return 0;
	}
}

static size_t count_tasks(const struct perf_translator *translator)
{
	return translator->processes.count + translator->threads.count;
}

/* A task can load and evict after the record of its exit, and that record can be lost. */
static bool has_gone(u32 tid)
{
	return getpgid((pid_t)tid) < 0 && errno == ESRCH;
}

void follower_mark_gone(struct follower *follower)
{
	struct perf_translator *translator = &follower->translator;
	size_t most = follower->nr_kept + follower->nr_kept / GROWTH_SHARE + MIN_GROWTH;
	struct process process;

	vector_for_each(followed, &follower->followed)
		followed->gone = !process_read(&process, (pid_t)followed->pid);
	/* While a name is awaited, records are held back. */
	follower->has_marked = follower->pid && count_tasks(translator) > most;
	if (!follower->has_marked)
		return;
	vector_for_each(known, &translator->processes)
		known->gone = has_gone(known->pid);
	vector_for_each(thread, &translator->threads)
		thread->gone = has_gone(thread->tid);
}

void follower_drop_gone(struct follower *follower)
{
	for (size_t i = follower->followed.count; i--;)
		if (follower->followed.items[i].gone)
			unfollow(follower, &follower->followed.items[i]);
	if (!follower->has_marked)
		return;
	perf_translator_drop_gone(&follower->translator);
	follower->nr_kept = count_tasks(&follower->translator);
}

void follower_deinit(struct follower *follower)
{
	perf_translator_deinit(&follower->translator);
	vector_free(&follower->followed);
}
