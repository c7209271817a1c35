// SPDX-License-Identifier: GPL-2.0
/*
 * How long threads sleep for the page cache's I/O outside faults.  As in the kernel's
 * delay accounting, that is from io_schedule() until the thread is woken, so it has
 * neither the time of a copy nor that of waiting for a CPU.
 */
#include "probes/waits.h"

/* NULL for a fault, which is timed as a whole, and for what may be a write or direct I/O. */
static struct trail_file *awaited_file(const struct trail_context *context)
{
	const struct trail_thread *thread = context->thread;
	const struct trail_access *access = &thread->access;

	if (trail_context_is_in_fault(context))
		return thread->fault.for_gup && thread->fault.kind == TRAIL_FAULT_FILE ?
		       thread->fault.file : NULL;
	if (context->call == TRAIL_CALL_WRITE)
		return NULL;
	if (access->cause == PAGETRAIL_CAUSE_READ && trail_context_is_at(context, &access->key) &&
	    access->key.count == trail_io_calls(current))
		return access->file;
	/* Such as an open() that needs a directory's block. */
	return thread->wait.loading_pc == (u32)context->key.pc &&
	       thread->wait.loading_nr_sleeps == (u32)current->nvcsw ? thread->wait.loading : NULL;
}

/* Context: The thread is about to sleep, and holds no spinlock. */
void trail_wait_begin(struct trail_context *context)
{
	struct trail_wait *wait = &context->thread->wait;
	struct trail_file *file = awaited_file(context);
	struct pagetrail_event event = {};

	WRITE_ONCE(wait->start_ns, 0);
	WRITE_ONCE(wait->file, file);
	wait->loading = NULL;
	if (!file)
		return;
	wait->described = trail_context_describe(context, &event, false);
	wait->flags = event.header.flags;
	WRITE_ONCE(wait->nr_sleeps, current->nvcsw);
	/* The lock that the scheduler and the waker both take orders this after the rest. */
	WRITE_ONCE(wait->start_ns, ktime_get_ns());
}

/* Context: Any, under the scheduler's locks.  @task is in io_schedule(), and is being woken. */
void trail_wait_end(struct trail_probes *probes, struct task_struct *task)
{
	struct trail_thread *thread = trail_tasks_find_thread(&probes->target->tasks, task);
	struct pagetrail_event event = { .header.type = PAGETRAIL_RECORD_READ_WAIT };
	u64 start_ns = thread ? READ_ONCE(thread->wait.start_ns) : 0;
	struct trail_store *store = probes->store;
	struct trail_file *file;
	unsigned long flags;

	if (!start_ns)
		return;
	WRITE_ONCE(thread->wait.start_ns, 0);
	file = READ_ONCE(thread->wait.file);
	/* It is still on its CPU, or the wait that began was over before it had to sleep. */
	if (!file || (u32)READ_ONCE(task->nvcsw) != READ_ONCE(thread->wait.nr_sleeps) + 1)
		return;
	if (!trail_files_keep(&store->files, file, start_ns))
		file = trail_files_row(&store->files, PAGETRAIL_FILE_OTHER, 0);

	event.header.flags = thread->wait.flags;
	event.header.pid = thread->pid;
	event.header.tid = thread->tid;
	event.file = file->id;
	event.cause = PAGETRAIL_CAUSE_READ;
	/* For an archive, it tells the entry. */
	event.index = file == thread->access.file ? thread->access.index : 0;
	event.wait_ns = ktime_get_ns() - start_ns;
	raw_spin_lock_irqsave(&file->lock, flags);
	if (file->owner == thread->owner) {
		file->read_wait_ns += event.wait_ns;
		trail_events_put(&store->cpus[smp_processor_id()].events, &event, thread->owner, 0,
				 thread->wait.described);
	}
	raw_spin_unlock_irqrestore(&file->lock, flags);
}
