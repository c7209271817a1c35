// SPDX-License-Identifier: GPL-2.0
/* Pages that enter the page cache, which count by who adds them. */
#include <linux/vmalloc.h>

#include "probes/adds.h"

/* A CPU's latest add.  A readahead makes many more, which differ only in their pages. */
struct latest_add {
	pid_t pid;		/* the task's global one, if @context may still hold; else -1 */
	bool described;		/* its user stack is in the ring */
	bool is_ahead;		/* so are all later pages: @event's cause and flags will do for them */
	const struct inode *inode;	/* never dereferenced */
	struct trail_file *file;
	struct trail_context context;
	struct pagetrail_event event;
} ____cacheline_aligned;

static struct latest_add *latest_adds __read_mostly;	/* by CPU */

int trail_adds_init(void)
{
	unsigned int cpu;

	latest_adds = vzalloc(nr_cpu_ids * sizeof(*latest_adds));
	if (!latest_adds)
		return -ENOMEM;
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		latest_adds[cpu].pid = -1;
	return 0;
}

void trail_adds_destroy(void)
{
	vfree(latest_adds);
}

static bool is_repeated(const struct latest_add *add, const struct inode *inode)
{
	const struct trail_file *file = add->file;

	if (add->pid != current->pid || !trail_context_still_holds(&add->context) || add->inode != inode)
		return false;
	/* Pairs with publish() in core/files.c: during a long call, the row can become another file's. */
	return smp_load_acquire(&file->state) == TRAIL_ROW_LIVE && file->identity.inode == inode->i_ino &&
	       file->identity.generation == inode->i_generation &&
	       file->identity.superblock == (unsigned long)inode->i_sb;
}

static bool is_noted_loader(const struct trail_context *context, const struct trail_file *file)
{
	const struct trail_history *history = trail_file_history(&context->probes->store->files, file);

	/* With no lock, as it errs only in which of two loaders is named. */
	return data_race(history->loader_pid == context->writer.pid &&
			 (current->pid != current->tgid || trail_comms_equal(history->loader_comm, current->comm)));
}

static noinline void note_loader(struct trail_context *context, struct trail_file *file)
{
	struct trail_history *history = trail_file_history(&context->probes->store->files, file);
	unsigned long flags;

	if (file->id == PAGETRAIL_FILE_OTHER)
		return;
	rcu_read_lock();
	raw_spin_lock_irqsave(&file->lock, flags);
	history->loader_pid = context->writer.pid;
	trail_read_comm(history->loader_comm, READ_ONCE(current->group_leader));
	raw_spin_unlock_irqrestore(&file->lock, flags);
	rcu_read_unlock();
}

/* Returns false if the add is none of ours. */
static noinline bool begin_add(struct latest_add *add, struct trail_probes *probes,
			       struct inode *inode)
{
	add->pid = -1;
	add->is_ahead = false;
	if (!inode || !trail_context_begin(&add->context, probes) || !trail_inode_is_cached(inode))
		return false;
	add->inode = inode;
	add->file = trail_file_of(&add->context.writer, inode, TRAIL_FOR_DATA);
	add->event = (struct pagetrail_event){
		.header.type = PAGETRAIL_RECORD_ADD,
		.header.pid = add->context.writer.pid,
		.header.tid = add->context.writer.tid,
		.file = add->file->id,
	};
	if (probes->store->files.has_histories && !is_noted_loader(&add->context, add->file))
		note_loader(&add->context, add->file);
	add->described = trail_context_describe(&add->context, &add->event, false);
	if (add->described && trail_context_can_hold(&add->context))
		add->pid = current->pid;
	return true;
}

static bool overlaps(const struct pagetrail_event *event, pgoff_t index, pgoff_t end)
{
	return event->index < end && index < event->index + event->pages;
}

static enum pagetrail_cause cause_of_call(const struct trail_context *context)
{
	switch (context->call) {
	case TRAIL_CALL_NONE:
		return context->has_user_stack ? PAGETRAIL_CAUSE_FAULT : PAGETRAIL_CAUSE_OTHER;
	case TRAIL_CALL_READ:
	case TRAIL_CALL_TRANSFER:
		return PAGETRAIL_CAUSE_READ;
	case TRAIL_CALL_WRITE:
		return PAGETRAIL_CAUSE_WRITE;
	case TRAIL_CALL_ADVICE:
		return PAGETRAIL_CAUSE_ADVICE;
	default:
		return PAGETRAIL_CAUSE_OTHER;
	}
}

static void explain_in_fault(struct latest_add *add)
{
	const struct trail_fault *fault = &add->context.thread->fault;
	pgoff_t end = fault->index + 1 + fault->around_after;
	struct pagetrail_event *event = &add->event;
	bool is_its_file = fault->file == add->file;

	if (fault->populates)
		event->cause = PAGETRAIL_CAUSE_ADVICE;
	else if (is_its_file && !overlaps(event, fault->index, fault->index + 1))
		event->cause = PAGETRAIL_CAUSE_READAHEAD;
	else
		event->cause = PAGETRAIL_CAUSE_FAULT;
	if (fault->for_gup && is_its_file && overlaps(event, fault->index - fault->around_before, end))
		event->header.flags |= PAGETRAIL_EVENT_POPULATED;
	add->is_ahead = event->index >= (fault->for_gup ? end : fault->index + 1);
}

/*
 * Sets the cause of an add.  Returns false if a read or write got here past our
 * hooks, so that others in this file may go unseen.
 */
static bool explain(struct latest_add *add)
{
	const struct trail_context *context = &add->context;
	const struct trail_access *access = &context->thread->access;
	struct pagetrail_event *event = &add->event;

	add->is_ahead = false;
	event->header.flags &= ~PAGETRAIL_EVENT_POPULATED;
	if (trail_context_is_in_fault(context)) {
		explain_in_fault(add);
	} else if (access->file == add->file && trail_context_is_at(context, &access->key)) {
		bool ahead = access->cause == PAGETRAIL_CAUSE_READ &&
			     !overlaps(event, access->index, access->end);

		event->cause = ahead ? PAGETRAIL_CAUSE_READAHEAD : access->cause;
		add->is_ahead = event->index >= access->end;
	} else {
		context->thread->wait.loading = add->file;
		context->thread->wait.loading_pc = context->key.pc;
		context->thread->wait.loading_nr_sleeps = current->nvcsw;
		event->cause = cause_of_call(context);
		if (event->cause == PAGETRAIL_CAUSE_READ || event->cause == PAGETRAIL_CAUSE_WRITE)
			return false;
	}
	if (context->call == TRAIL_CALL_EXEC)
		event->cause = PAGETRAIL_CAUSE_EXEC;
	return true;
}

static noinline void set_pages(struct latest_add *add, pgoff_t index, unsigned int pages)
{
	add->event.index = index;
	add->event.pages = pages;
	add->event.order = ilog2(pages);
	if (!explain(add))
		trail_file_set_flags(add->file, PAGETRAIL_FILE_UNSEEN_IO);
}

static void count_add(struct latest_add *add, const struct address_space *mapping)
{
	struct trail_writer *writer = &add->context.writer;
	struct pagetrail_event *event = &add->event;
	struct trail_file *file = add->file;
	unsigned int untracked;

	trail_file_set_cached(file, READ_ONCE(mapping->nrpages));
	raw_spin_lock_irq(&file->lock);
	untracked = trail_file_load(writer->cpu->events.files, file, event->index, event->pages);
	/* Merging moves an event back in time, which must not take it past its opposite. */
	trail_events_put_irqs_off(&writer->cpu->events, event, writer->owner, file->evicted_pages,
				  add->described);
	raw_spin_unlock_irq(&file->lock);
	if (unlikely(untracked))
		trail_count(writer, TRAIL_UNTRACKED_PAGES, untracked);
}

static void record_add(struct trail_probes *probes, struct address_space *mapping, pgoff_t index,
		       unsigned int pages)
{
	struct latest_add *add = &latest_adds[smp_processor_id()];
	int slot;

	if (!is_repeated(add, mapping->host) && !begin_add(add, probes, mapping->host))
		return;
	if (likely(add->is_ahead && index > add->event.index && pages == add->event.pages))
		add->event.index = index;
	else
		set_pages(add, index, pages);

	slot = add->described ? trail_kernel_stack_record(&add->context.stacks->kernel, &add->context.writer) : 0;
	/* Until the ring has room again, each add is to find that out cheaply. */
	if (unlikely(slot < 0)) {
		add->described = false;
		add->pid = -1;
		slot = 0;
	}
	add->event.kernel_stack = slot;
	count_add(add, mapping);
}

/* Context: The folio is locked.  The kernel has just unlocked the xarray, and turned interrupts on. */
void trail_add_record(struct trail_probes *probes, struct folio *folio)
{
	if (!in_task())
		return;
	preempt_disable();
	record_add(probes, folio->mapping, folio->index, folio_nr_pages(folio));
	preempt_enable();
}
