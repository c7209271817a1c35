// SPDX-License-Identifier: GPL-2.0
/* The target's RSS and address space, from the counters that the kernel keeps. */
#include <linux/math64.h>

#include "memory.h"

/* The gap between samples is the session's age over 2^this, so a day takes a few thousand. */
#define SPACING_SHIFT 9

struct sample {
	struct pagetrail_memory record;
	struct pid_namespace *namespace;
	u64 fullness;
};

static void add_mm(struct sample *sample, struct task_struct *task, struct mm_struct *mm)
{
	struct pagetrail_memory *record = &sample->record;
	u64 mapped = READ_ONCE(mm->total_vm), limit = mm->task_size >> PAGE_SHIFT, fullness;

	/* An exec has yet to set it up. */
	if (!limit)
		return;
	record->file_rss += get_mm_counter(mm, MM_FILEPAGES);
	record->anon_rss += get_mm_counter(mm, MM_ANONPAGES);
	record->shared_rss += get_mm_counter(mm, MM_SHMEMPAGES);
	record->address_space += mapped;

	fullness = div64_u64(mapped << 16, limit);
	if (record->limit && fullness <= sample->fullness)
		return;
	sample->fullness = fullness;
	record->header.pid = task_tgid_nr_ns(task, sample->namespace);
	record->fullest = mapped;
	record->limit = limit;
}

/* The leader may have exited before the other threads. */
static void add_process(struct task_struct *leader, void *sample)
{
	struct task_struct *thread;
	bool found = false;

	for_each_thread(leader, thread) {
		task_lock(thread);
		found = thread->mm;
		if (found)
			add_mm(sample, thread, thread->mm);
		task_unlock(thread);
		if (found)
			break;
	}
}

static void put_sample(struct trail_events *events, struct pagetrail_memory *record, u16 flags)
{
	record->header.type = PAGETRAIL_RECORD_MEMORY;
	record->header.flags = flags;
	if (record->limit)
		trail_events_write(events, &record->header, sizeof(*record), NULL);
}

/* Context: The session's tick. */
void trail_memory_sample(struct trail_session *session)
{
	struct sample sample = { .namespace = session->tasks.namespace };
	u64 now = ktime_get_ns();

	if (trail_session_is_waiting(session) || now < session->next_memory_ns)
		return;
	session->next_memory_ns = now + ((now - session->start_ns) >> SPACING_SHIFT);
	trail_tasks_for_each(&session->tasks, add_process, &sample);
	put_sample(&session->cpus[raw_smp_processor_id()].events, &sample.record, 0);
}

void trail_memory_record_current(struct trail_entry *entry)
{
	struct sample sample = { .namespace = entry->session->tasks.namespace };

	add_mm(&sample, current, current->mm);
	put_sample(&entry->cpu->events, &sample.record, PAGETRAIL_MEMORY_AT_SIGNAL);
}
