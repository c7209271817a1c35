// SPDX-License-Identifier: GPL-2.0
#include "symbolize/candidates.h"

#include "base/memory.h"

static u32 number_of(const struct record_event *event)
{
	return event->flags >> EVENT_CANDIDATE_SHIFT;
}

void candidates_note(struct candidates *candidates, const struct record *record)
{
	if (record->type == RECORD_TARGET) {
		free(candidates->command);
		candidates->command = xstrdup(record->target.command);
		candidates->target = record->target;
		candidates->target.command = candidates->command;
		candidates->waited = true;
	} else if (record_is_event(record->type) && number_of(&record->event)) {
		candidates->waited = true;
	}
}

/* Numbers are reused, so the time matters too. */
static bool is_the_targets(const struct candidates *candidates, const struct record *event)
{
	return number_of(&event->event) == candidates->target.candidate &&
	       event->time_ns >= candidates->target.start_ns;
}

static void add(struct index *set, u64 member)
{
	index_add(set, &member, sizeof(member), NULL);
}

static bool has(const struct index *set, u64 member)
{
	return index_find(set, &member, sizeof(member)) != NO_ID;
}

static u64 thread_key(u32 pid, u32 tid)
{
	return (u64)pid << 32 | tid;
}

static void note_event(struct candidates *candidates, const struct record *record)
{
	const struct record_event *event = &record->event;

	add(&candidates->threads, thread_key(event->pid, event->tid));
	if (!record_is_delete(record->type))
		add(&candidates->pids, event->pid);
	if (record_is_file_event(record->type))
		add(&candidates->files, event->file);
}

static void note_heap(struct candidates *candidates, const struct record_heap *heap)
{
	add(&candidates->threads, thread_key(heap->pid, heap->tid));
	add(&candidates->pids, heap->pid);
}

static bool counts_anything(const struct record_counters *counters)
{
	return counters->loaded_pages || counters->major_faults || counters->minor_faults ||
	       counters->initial_pages;
}

void candidates_select(struct candidates *candidates, struct reader *reader)
{
	struct record record;

	if (!candidates->waited)
		return;
	add(&candidates->pids, candidates->target.pid);
	while (reader_next(reader, &record)) {
		if (record_is_event(record.type) && is_the_targets(candidates, &record))
			note_event(candidates, &record);
		else if (record.type == RECORD_HEAP)
			note_heap(candidates, &record.heap);
		else if (record.type == RECORD_COUNTERS && counts_anything(&record.counters))
			add(&candidates->files, record.counters.file);
	}
	reader_rewind(reader);
}

bool candidates_has_process(const struct candidates *candidates, u32 pid)
{
	return !candidates->waited || has(&candidates->pids, pid);
}

static void start_with_target(const struct record_target *target, struct record *record)
{
	if (record->info.wall_ns && target->start_ns > record->time_ns)
		record->info.wall_ns += target->start_ns - record->time_ns;
	record->info.pid = target->pid ?: record->info.pid;
	if (target->command && *target->command)
		record->info.command = target->command;
}

static bool stays(const struct candidates *candidates, const struct record *record)
{
	switch (record->type) {
	case RECORD_COUNTERS:
		return has(&candidates->files, record->counters.file);
	case RECORD_SHARER:
		return has(&candidates->files, record->sharer.file);
	case RECORD_THREAD:
		return has(&candidates->threads, thread_key(record->thread.pid, record->thread.tid));
	case RECORD_PROCESS:
		return has(&candidates->pids, record->process.pid);
	case RECORD_MAPPING:
		return has(&candidates->pids, record->mapping.pid);
	case RECORD_CALL_CHAIN:
		return has(&candidates->pids, record->call_chain.pid);
	case RECORD_REGION:
		return has(&candidates->pids, record->region.pid);
	case RECORD_MEMORY:
		return has(&candidates->pids, record->memory.pid) &&
		       record->time_ns >= candidates->target.start_ns;
	default:
		return !record_is_event(record->type) || is_the_targets(candidates, record);
	}
}

bool candidates_has_file(const struct candidates *candidates, u32 file)
{
	return !candidates->waited || has(&candidates->files, file);
}

bool candidates_apply(const struct candidates *candidates, struct record *record)
{
	if (!candidates->waited)
		return true;
	if (!stays(candidates, record))
		return false;
	if (record->type == RECORD_INFO)
		start_with_target(&candidates->target, record);
	else if (record->type == RECORD_TARGET)
		record->target.candidate = 0;
	else if (record_is_event(record->type))
		record->event.flags &= (1U << EVENT_CANDIDATE_SHIFT) - 1;
	record->time_ns = max(record->time_ns, candidates->target.start_ns);
	return true;
}

void candidates_deinit(struct candidates *candidates)
{
	free(candidates->command);
	index_free(&candidates->pids);
	index_free(&candidates->threads);
	index_free(&candidates->files);
}
