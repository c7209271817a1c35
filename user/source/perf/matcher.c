// SPDX-License-Identifier: GPL-2.0
#include "source/perf/matcher.h"

#include <stdio.h>
#include <string.h>

#include "system/name.h"

static struct name_candidate *candidate_of(struct matcher *matcher, u32 pid)
{
	u32 number = index_add(&matcher->pids, &pid, sizeof(pid), NULL);
	struct name_candidate *candidate = vector_at(&matcher->candidates, number);

	candidate->pid = pid;
	return candidate;
}

static bool could_count(const struct name_candidate *candidate)
{
	return candidate->since_ns || candidate->exec_ns || candidate->is_descendant;
}

static bool needs_parent(const struct target *target)
{
	return target->parent_name || target->parent_pid;
}

static bool is_the_parent(struct matcher *matcher, u32 pid)
{
	const struct target *target = matcher->target;
	struct process parent;

	if (!target->parent_name)
		return pid == (u32)target->parent_pid;
	return !strcmp(candidate_of(matcher, pid)->comm, target->parent_name) ||
	       (process_read(&parent, (pid_t)pid) && process_has_name(&parent, target->parent_name));
}

static void note_fork(struct matcher *matcher, const struct perf_record *record)
{
	bool has_parent = needs_parent(matcher->target) && is_the_parent(matcher, record->parent.pid);
	bool is_descendant = could_count(candidate_of(matcher, record->parent.pid));

	*candidate_of(matcher, record->pid) = (struct name_candidate){
		.pid = record->pid,
		.since_ns = has_parent ? record->time_ns : 0,
		.found = FOUND_AT_FORK,
		.has_parent = has_parent,
		.is_descendant = is_descendant,
	};
}

/* One that was forked before we began is known by the parent that it has now. */
static bool has_right_parent(struct matcher *matcher, u32 pid)
{
	struct process process;

	return !needs_parent(matcher->target) || candidate_of(matcher, pid)->has_parent ||
	       (process_read(&process, (pid_t)pid) && is_the_parent(matcher, process.parent));
}

static void note_name(struct matcher *matcher, const struct perf_record *record)
{
	struct name_candidate *candidate = candidate_of(matcher, record->pid);
	const char *name = matcher->target->name;

	snprintf(candidate->comm, sizeof(candidate->comm), "%s", record->comm);
	candidate->awaits_program = perf_is_exec(record);
	if (!candidate->has_parent && (perf_is_exec(record) || !name_fits_comm(name, record->comm)))
		candidate->since_ns = 0;
	/* An exec can bring any first argument, whatever the comm. */
	if ((!perf_is_exec(record) && !name_fits_comm(name, record->comm)) ||
	    !has_right_parent(matcher, record->pid))
		return;

	candidate = candidate_of(matcher, record->pid);
	if (!candidate->since_ns) {
		candidate->since_ns = (perf_is_exec(record) ? candidate->exec_ns : 0) ?: record->time_ns;
		candidate->found = perf_is_exec(record) ? FOUND_AT_EXEC : FOUND_AT_RENAME;
	}
	if (name_is_comm(name, record->comm))
		matcher->match = record->pid;
	else
		*vector_push(&matcher->to_check) = record->pid;
}

static void note_mapping(struct matcher *matcher, const struct perf_record *record)
{
	struct name_candidate *candidate = candidate_of(matcher, record->pid);
	const char *name = matcher->target->name, *path = record->mapping.path;

	if (candidate->awaits_program && candidate->since_ns && name_is_path(name, path))
		matcher->match = record->pid;
	candidate->awaits_program = false;
}

/* An exec loads the program's first pages before the kernel tells its name. */
static bool may_matter(struct matcher *matcher, const struct perf_record *sample)
{
	struct name_candidate *candidate;

	if (sample->sample.of_anyone)
		return true;
	candidate = candidate_of(matcher, sample->pid);
	candidate->exec_ns = sample->sample.cause == CAUSE_EXEC ? candidate->exec_ns ?: sample->time_ns :
			     perf_in_user_mode(sample) ? 0 : candidate->exec_ns;
	return could_count(candidate);
}

void matcher_note(struct matcher *matcher, const struct perf_record *record)
{
	if (record->type == PERF_KIND_SAMPLE && !matcher->match && !may_matter(matcher, record))
		return;
	perf_queue_add(&matcher->held, record);
	if (matcher->match)
		return;
	if (perf_is_new_process(record))
		note_fork(matcher, record);
	else if (record->type == PERF_KIND_COMM && record->tid == record->pid)
		note_name(matcher, record);
	else if (record->type == PERF_KIND_MMAP && record->mapping.prot & PERF_PROT_EXEC)
		note_mapping(matcher, record);
}

static bool must_hold(struct matcher *matcher)
{
	const struct perf_record *oldest = perf_queue_peek(&matcher->held);

	return !oldest || (matcher->held.size <= matcher->limit &&
			   (matcher->match || could_count(candidate_of(matcher, oldest->pid))));
}

struct perf_record *matcher_release(struct matcher *matcher)
{
	while (!must_hold(matcher)) {
		struct perf_record *record = perf_queue_take(&matcher->held, UINT64_MAX);
		struct name_candidate *candidate = candidate_of(matcher, record->pid);

		if (record->type != PERF_KIND_SAMPLE)
			return record;
		candidate->nr_dropped += candidate->since_ns && record->time_ns >= candidate->since_ns;
		free(record);
	}
	return NULL;
}

/* Returns whether to look again. */
static bool check_in_proc(struct matcher *matcher, struct name_candidate *candidate)
{
	const char *name = matcher->target->name;
	struct process process;

	if (!candidate->since_ns)
		return false;
	if (!process_read(&process, (pid_t)candidate->pid)) {
		matcher->by_comm_alone = name_ends_in_comm(name, candidate->comm);
		if (matcher->by_comm_alone)
			matcher->match = candidate->pid;
		else
			candidate->since_ns = 0;
		return false;
	}
	if (process_has_name(&process, name)) {
		/* If it has been renamed since, the record that tells when is yet to come. */
		if (!strcmp(process.comm, candidate->comm))
			matcher->match = candidate->pid;
		return true;
	}
	/* The first argument comes after the comm, both in an exec and on Android. */
	if (!*process.argument ||
	    (name_fits_comm(name, candidate->comm) && !name_fits_comm(process.argument, candidate->comm)))
		return true;
	if (!candidate->has_parent)
		candidate->since_ns = 0;
	return false;
}

const struct name_candidate *matcher_find(struct matcher *matcher)
{
	size_t kept = 0;

	vector_for_each(pid, &matcher->to_check)
		if (!matcher->match && check_in_proc(matcher, candidate_of(matcher, *pid)))
			matcher->to_check.items[kept++] = *pid;
	matcher->to_check.count = kept;
	return matcher->match ? candidate_of(matcher, matcher->match) : NULL;
}

void matcher_deinit(struct matcher *matcher)
{
	perf_queue_free(&matcher->held);
	index_free(&matcher->pids);
	vector_free(&matcher->candidates);
	vector_free(&matcher->to_check);
}
