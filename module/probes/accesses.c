// SPDX-License-Identifier: GPL-2.0
/*
 * Buffered reads and writes, which reach cached pages without a fault.  Each is seen
 * as it begins.  A hook on its return would double the cost, so its end is polled for.
 */
#include "probes/accesses.h"

/* Whether the target has loaded all the pages of a longer read takes too long to find out. */
#define MAX_CHECKED_PAGES 8192

static pgoff_t pages_up_to(u64 position)
{
	return (position + PAGE_SIZE - 1) >> PAGE_SHIFT;
}

/* Returns NULL for a file whose use is not followed. */
static __always_inline struct trail_file *followed_file(struct trail_context *context, struct inode *inode)
{
	struct trail_file *file;

	if (!inode || !S_ISREG(inode->i_mode) || !trail_inode_is_cached(inode))
		return NULL;
	file = trail_file_of(&context->writer, inode, TRAIL_FOR_DATA);
	return file->id == PAGETRAIL_FILE_OTHER ? NULL : file;
}

/* Returns how many ends have been reported.  Context: Interrupts are off. */
static unsigned int open_access(struct trail_context *context, struct trail_file *file,
				const struct pagetrail_event *event)
{
	struct trail_access *access = &context->thread->access;
	unsigned int nr_ends;

	raw_spin_lock(&access->lock);
	WRITE_ONCE(access->open, true);
	access->cause = event->cause;
	access->key = context->key;
	access->key.count = trail_io_calls(current);
	access->file = file;
	access->index = event->index;
	access->end = event->index + event->pages;
	nr_ends = access->nr_ends;
	raw_spin_unlock(&access->lock);
	return nr_ends;
}

static void record_access(struct trail_context *context, struct trail_file *file, loff_t position,
			  size_t size, enum pagetrail_cause cause)
{
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_ACCESS,
		.cause = cause,
		.file = file->id,
		.index = position >> PAGE_SHIFT,
	};
	unsigned int nr_ends;
	unsigned long flags;
	bool all_ours;

	event.pages = pages_up_to(position + min_t(size_t, size, MAX_RW_COUNT)) - event.index;
	local_irq_save(flags);
	nr_ends = open_access(context, file, &event);

	/* Only pages that someone else loaded are charged to the stack that uses them. */
	raw_spin_lock(&file->lock);
	all_ours = event.pages <= MAX_CHECKED_PAGES &&
		   trail_pageset_has_all(&context->probes->store->files.nodes, &file->loaded, event.index,
					 event.index + event.pages);
	if (all_ours)
		trail_put_irqs_off(&context->writer, &event, file->loaded_pages + file->evicted_pages + nr_ends,
				   true);
	raw_spin_unlock(&file->lock);
	local_irq_restore(flags);
	if (!all_ours)
		trail_put(&context->writer, &event, 0, trail_context_describe(context, &event, false));
}

/*
 * Whether a read that the kernel makes for itself fills the pages of another file, which
 * the thread is waiting for.  Android's incfs and eCryptfs keep their data in that way.
 */
static noinline bool is_for_another_file(const struct trail_context *context, const struct trail_file *file)
{
	const struct trail_access *access = &context->thread->access;

	if (READ_ONCE(file->flags) & PAGETRAIL_FILE_BACKING || context->call == TRAIL_CALL_ADVICE ||
	    trail_context_is_in_fault(context))
		return true;
	return context->call != TRAIL_CALL_EXEC && context->call != TRAIL_CALL_OTHER &&
	       access->file && access->file != file && trail_context_is_at(context, &access->key) &&
	       access->key.count == trail_io_calls(current);
}

/* The inner read counts as a call of the thread's, which is not the end of the outer one. */
static noinline void note_inner_read(struct trail_context *context, struct trail_file *file)
{
	struct trail_access *access = &context->thread->access;
	unsigned long flags;

	trail_file_set_flags(file, PAGETRAIL_FILE_BACKING);
	raw_spin_lock_irqsave(&access->lock, flags);
	if (trail_context_is_at(context, &access->key) && access->key.count == trail_io_calls(current))
		access->key.count += IS_ENABLED(CONFIG_TASK_XACCT);
	raw_spin_unlock_irqrestore(&access->lock, flags);
}

static __always_inline void record_read(struct trail_context *context, struct file *source, loff_t position,
					size_t size, bool by_kernel)
{
	struct inode *inode = source->f_mapping->host;
	loff_t left = i_size_read(inode) - position;
	struct trail_file *file;

	file = size && position >= 0 && left > 0 ? followed_file(context, inode) : NULL;
	if (!file)
		return;
	if (by_kernel && is_for_another_file(context, file))
		note_inner_read(context, file);
	else
		record_access(context, file, position, min_t(u64, size, left), PAGETRAIL_CAUSE_READ);
}

/* sendfile() asks for all that is left, and each time takes only what its pipe holds. */
void trail_access_splice(struct trail_context *context, struct file *file, loff_t position,
			 struct pipe_inode_info *pipe, size_t size)
{
	u64 room = ((u64)trail_pipe_pages(pipe) << PAGE_SHIFT) - offset_in_page(position);

	record_read(context, file, position, min_t(u64, size, room), false);
}

/* With RWF_NOWAIT, a read gets only what is cached, so it may or may not use its pages. */
static noinline void record_attempt(struct trail_context *context, struct file *source, loff_t position,
				    size_t size)
{
	struct trail_file *file = position >= 0 ? followed_file(context, source->f_mapping->host) : NULL;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_POPULATE,
		.index = position >> PAGE_SHIFT,
	};

	if (!file || !size)
		return;
	event.file = file->id;
	event.pages = pages_up_to(position + size) - event.index;
	trail_put(&context->writer, &event, READ_ONCE(file->loaded_pages), true);
}

void trail_access_read(struct trail_context *context, struct kiocb *request, struct iov_iter *to)
{
	struct pipe_inode_info *pipe = trail_pipe_of(to);

	if (request->ki_flags & IOCB_DIRECT)
		return;
	if (request->ki_flags & IOCB_NOWAIT && context->call == TRAIL_CALL_READ)
		record_attempt(context, request->ki_filp, request->ki_pos, iov_iter_count(to));
	else if (pipe)
		trail_access_splice(context, request->ki_filp, request->ki_pos, pipe, iov_iter_count(to));
	else
		record_read(context, request->ki_filp, request->ki_pos, iov_iter_count(to),
			    iov_iter_is_kvec(to));
}

void trail_access_write(struct trail_context *context, struct file *target, loff_t position,
			size_t size)
{
	struct trail_file *file;

	file = size && position >= 0 ? followed_file(context, target->f_mapping->host) : NULL;
	if (file)
		record_access(context, file, position, size, PAGETRAIL_CAUSE_WRITE);
}

/*
 * Another task's registers are on its kernel stack, which is freed once it has exited.
 * While we count, its exit probe first waits for the tasks' lock, which is held here.
 */
static bool can_read_registers(const struct trail_probes *probes, struct task_struct *task)
{
	return task == current || (READ_ONCE(probes->counting) && !READ_ONCE(task->exit_state));
}

/* A call that is cut short because its thread is killed has not read what it asked for. */
static bool has_returned(const struct trail_access *access, struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	bool counted;

	/* The task may be running. */
	if (data_race(instruction_pointer(regs) != access->key.pc || user_stack_pointer(regs) != access->key.sp))
		return true;
	/* io_uring's workers count no calls, and exit only between two requests. */
	if (!access->key.pc)
		return READ_ONCE(task->flags) & PF_EXITING;
	counted = (long)(trail_io_calls(task) - access->key.count) > 0;
	/* Pairs with the call's own test for a signal, on which its return depends. */
	smp_rmb();
	/* fatal_signal_pending() takes no lock. */
	return counted && !data_race(fatal_signal_pending(task)) && !(READ_ONCE(task->flags) & PF_SIGNALED);
}

/* What returns after counting has ceased may have added pages unseen. */
static bool has_returned_in_time(const struct trail_probes *probes, const struct trail_access *access,
				 struct task_struct *task)
{
	if (!can_read_registers(probes, task) || !has_returned(access, task))
		return false;
	/* Pairs with the test of @counting in the task's probes, which came before its return. */
	smp_rmb();
	return READ_ONCE(probes->counting);
}

static void report_end(struct trail_thread *thread, struct task_struct *task, void *data)
{
	const struct trail_probes *probes = data;
	struct trail_cpu *cpu = &probes->store->cpus[smp_processor_id()];
	struct trail_access *access = &thread->access;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_ACCESS_END,
		.header.pid = thread->pid,
		.header.tid = thread->tid,
	};
	unsigned long flags;

	raw_spin_lock_irqsave(&access->lock, flags);
	if (access->open && has_returned_in_time(probes, access, task)) {
		WRITE_ONCE(access->open, false);
		access->nr_ends++;
		trail_events_put(&cpu->events, &event, thread->owner, 0, true);
	}
	raw_spin_unlock_irqrestore(&access->lock, flags);
}

void trail_accesses_poll(struct trail_probes *probes)
{
	if (probes->store->features & PAGETRAIL_FEATURE_ACCESSES)
		trail_tasks_visit_accesses(&probes->target->tasks, report_end, probes);
}

void trail_access_exit(struct trail_context *context)
{
	report_end(context->thread, current, context->probes);
}
