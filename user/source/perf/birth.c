// SPDX-License-Identifier: GPL-2.0
#include "source/perf/birth.h"

#include <stdio.h>
#include <string.h>

#define COMM_LENGTH	(COMM_SIZE - 1)

static struct birth_candidate *candidate_of(struct birth *birth, u32 pid)
{
	u32 number = index_add(&birth->pids, &pid, sizeof(pid), NULL);
	struct birth_candidate *candidate = vector_at(&birth->candidates, number);

	candidate->pid = pid;
	return candidate;
}

static bool could_count(const struct birth_candidate *candidate)
{
	return candidate->since_ns || candidate->is_offspring;
}

/* As the kernel shortens a name. */
static bool is_head_of(const char *comm, const char *name)
{
	return !strncmp(comm, basename(name), COMM_LENGTH);
}

/* As Android does. */
static bool is_tail_of(const char *comm, const char *name)
{
	return !strcmp(comm, name + strlen(name) - min(strlen(name), COMM_LENGTH));
}

static bool is_part_of(const char *comm, const char *name)
{
	return is_head_of(comm, name) || is_tail_of(comm, name);
}

static bool needs_parent(const struct target *target)
{
	return target->parent_name || target->parent_pid;
}

static bool is_the_parent(struct birth *birth, u32 pid)
{
	const struct target *target = birth->target;
	struct process parent;

	if (!target->parent_name)
		return pid == (u32)target->parent_pid;
	return !strcmp(candidate_of(birth, pid)->comm, target->parent_name) ||
	       (process_read(&parent, (pid_t)pid) && process_has_name(&parent, target->parent_name));
}

static void note_fork(struct birth *birth, const struct perf_record *record)
{
	bool has_parent = needs_parent(birth->target) && is_the_parent(birth, record->parent.pid);
	bool is_offspring = could_count(candidate_of(birth, record->parent.pid));

	*candidate_of(birth, record->pid) = (struct birth_candidate){
		.pid = record->pid,
		.since_ns = has_parent ? record->time_ns : 0,
		.found = FOUND_AT_FORK,
		.has_parent = has_parent,
		.is_offspring = is_offspring,
	};
}

/* One that was forked before we began is known by the parent that it has now. */
static bool has_right_parent(struct birth *birth, u32 pid)
{
	struct process process;

	return !needs_parent(birth->target) || candidate_of(birth, pid)->has_parent ||
	       (process_read(&process, (pid_t)pid) && is_the_parent(birth, process.parent));
}

static void note_name(struct birth *birth, const struct perf_record *record)
{
	struct birth_candidate *candidate = candidate_of(birth, record->pid);
	const char *name = birth->target->name;

	snprintf(candidate->comm, sizeof(candidate->comm), "%s", record->comm);
	candidate->awaits_program = perf_is_exec(record);
	if (!candidate->has_parent && (perf_is_exec(record) || !is_part_of(record->comm, name)))
		candidate->since_ns = 0;
	/* An exec can bring any first argument, whatever the comm. */
	if ((!perf_is_exec(record) && !is_part_of(record->comm, name)) ||
	    !has_right_parent(birth, record->pid))
		return;

	candidate = candidate_of(birth, record->pid);
	if (!candidate->since_ns) {
		candidate->since_ns = record->time_ns;
		candidate->found = perf_is_exec(record) ? FOUND_AT_EXEC : FOUND_AT_RENAME;
	}
	if (strlen(name) < COMM_LENGTH && !strcmp(record->comm, name))
		birth->match = record->pid;
	else
		*vector_push(&birth->suspects) = record->pid;
}

static void note_mapping(struct birth *birth, const struct perf_record *record)
{
	struct birth_candidate *candidate = candidate_of(birth, record->pid);
	const char *name = birth->target->name, *path = record->mapping.path;

	if (candidate->awaits_program && candidate->since_ns &&
	    (!strcmp(path, name) || !strcmp(basename(path), name)))
		birth->match = record->pid;
	candidate->awaits_program = false;
}

void birth_note(struct birth *birth, const struct perf_record *record)
{
	if (record->type == PERF_KIND_SAMPLE && !birth->match &&
	    !could_count(candidate_of(birth, record->pid)))
		return;
	perf_queue_add(&birth->held, record);
	if (birth->match)
		return;
	if (perf_is_new_process(record))
		note_fork(birth, record);
	else if (record->type == PERF_KIND_COMM && record->tid == record->pid)
		note_name(birth, record);
	else if (record->type == PERF_KIND_MMAP)
		note_mapping(birth, record);
}

static bool must_hold(struct birth *birth)
{
	const struct perf_record *oldest = perf_queue_peek(&birth->held);

	return !oldest || (birth->held.size <= birth->limit &&
			   (birth->match || could_count(candidate_of(birth, oldest->pid))));
}

struct perf_record *birth_release(struct birth *birth)
{
	while (!must_hold(birth)) {
		struct perf_record *record = perf_queue_take(&birth->held, UINT64_MAX);
		struct birth_candidate *candidate = candidate_of(birth, record->pid);

		if (record->type != PERF_KIND_SAMPLE)
			return record;
		candidate->nr_dropped += candidate->since_ns && record->time_ns >= candidate->since_ns;
		free(record);
	}
	return NULL;
}

/* Returns whether to look again. */
static bool examine(struct birth *birth, struct birth_candidate *suspect)
{
	const char *name = birth->target->name;
	struct process process;

	if (!suspect->since_ns)
		return false;
	if (!process_read(&process, (pid_t)suspect->pid)) {
		birth->by_comm_alone = is_tail_of(suspect->comm, name);
		if (birth->by_comm_alone)
			birth->match = suspect->pid;
		else
			suspect->since_ns = 0;
		return false;
	}
	if (process_has_name(&process, name)) {
		/* If it has been renamed since, the record that tells when is yet to come. */
		if (!strcmp(process.comm, suspect->comm))
			birth->match = suspect->pid;
		return true;
	}
	/* The first argument comes after the comm, both in an exec and on Android. */
	if (!*process.argument ||
	    (is_part_of(suspect->comm, name) && !is_part_of(suspect->comm, process.argument)))
		return true;
	if (!suspect->has_parent)
		suspect->since_ns = 0;
	return false;
}

const struct birth_candidate *birth_find(struct birth *birth)
{
	size_t kept = 0;

	vector_for_each(pid, &birth->suspects)
		if (!birth->match && examine(birth, candidate_of(birth, *pid)))
			birth->suspects.items[kept++] = *pid;
	birth->suspects.count = kept;
	return birth->match ? candidate_of(birth, birth->match) : NULL;
}

void birth_deinit(struct birth *birth)
{
	perf_queue_free(&birth->held);
	index_free(&birth->pids);
	vector_free(&birth->candidates);
	vector_free(&birth->suspects);
}
