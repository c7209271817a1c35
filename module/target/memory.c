// SPDX-License-Identifier: GPL-2.0
/* The target's RSS and address space, from the counters that the kernel keeps. */
#include <linux/math64.h>

#include "target/memory.h"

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
		/* Until its exec, the child of a vfork() has its parent's memory. */
		if (found && !thread->vfork_done)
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

void trail_memory_record_all(struct trail_tasks *tasks, struct trail_events *events)
{
	struct sample sample = { .namespace = tasks->namespace };

	trail_tasks_visit_processes(tasks, add_process, &sample);
	put_sample(events, &sample.record, 0);
}

void trail_memory_record_current(struct trail_tasks *tasks, struct trail_events *events)
{
	struct sample sample = { .namespace = tasks->namespace };

	add_mm(&sample, current, current->mm);
	put_sample(events, &sample.record, PAGETRAIL_MEMORY_AT_SIGNAL);
}
