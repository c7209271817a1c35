// SPDX-License-Identifier: GPL-2.0
/* Pages that enter the page cache, which count by who adds them, and leave it, which count by file. */
#include <linux/vmalloc.h>

#include "probes/causes.h"
#include "probes/page_cache.h"

/* A CPU's latest add.  A readahead makes many more, which differ only in their pages. */
struct latest_add {
	bool valid;		/* its stacks are in the ring, and @context may still hold */
	pid_t pid;		/* the task's global one */
	const struct inode *inode;	/* never dereferenced */
	struct trail_file *file;
	struct trail_context context;
	struct pagetrail_event event;
} ____cacheline_aligned;

static struct latest_add *latest_adds __read_mostly;	/* by CPU */

int trail_page_cache_init(void)
{
	latest_adds = vzalloc(nr_cpu_ids * sizeof(*latest_adds));
	return latest_adds ? 0 : -ENOMEM;
}

void trail_page_cache_destroy(void)
{
	vfree(latest_adds);
}

static bool is_repeated(const struct latest_add *add, const struct inode *inode)
{
	return add->valid && add->pid == current->pid && trail_context_still_holds(&add->context) &&
	       add->inode == inode && READ_ONCE(add->file->state) == TRAIL_ROW_LIVE &&
	       add->file->identity.inode == inode->i_ino &&
	       add->file->identity.generation == inode->i_generation;
}

static bool is_noted_loader(const struct trail_context *context, const struct trail_file *file)
{
	const struct trail_history *history = &context->probes->store->files.histories[file->id];

	/* With no lock, as it errs only in which of two loaders is named. */
	return data_race(history->loader_pid == context->writer.pid &&
			 (current->pid != current->tgid || trail_comms_equal(history->loader_comm, current->comm)));
}

static noinline void note_loader(struct trail_context *context, struct trail_file *file)
{
	struct trail_history *history = &context->probes->store->files.histories[file->id];
	unsigned long flags;

	if (file->id == PAGETRAIL_FILE_OTHER)
		return;
	rcu_read_lock();
	raw_spin_lock_irqsave(&file->lock, flags);
	history->loader_pid = context->writer.pid;
	memcpy(history->loader_comm, READ_ONCE(current->group_leader)->comm, sizeof(history->loader_comm));
	raw_spin_unlock_irqrestore(&file->lock, flags);
	rcu_read_unlock();
}

/* Returns false if the add is none of ours. */
static noinline bool begin_add(struct latest_add *add, struct trail_probes *probes,
			       struct inode *inode)
{
	add->valid = false;
	if (!trail_context_begin(&add->context, probes) || !trail_inode_is_cached(inode))
		return false;
	add->pid = current->pid;
	add->inode = inode;
	add->file = trail_file_of(&add->context.writer, inode, TRAIL_FOR_DATA);
	add->event = (struct pagetrail_event){
		.header.type = PAGETRAIL_RECORD_ADD,
		.file = add->file->id,
	};
	if (probes->store->files.histories && !is_noted_loader(&add->context, add->file))
		note_loader(&add->context, add->file);
	add->valid = trail_context_describe(&add->context, &add->event, false);
	return true;
}

static void record_add(struct latest_add *add, struct address_space *mapping, pgoff_t index,
		       unsigned int pages)
{
	struct trail_context *context = &add->context;
	int slot = add->valid ? trail_kernel_stack_record(&context->stacks->kernel, &context->writer) :
				-ENOSPC;
	struct pagetrail_event *event = &add->event;
	struct trail_file *file = add->file;
	unsigned int untracked;
	unsigned long flags;
	bool explained;

	event->index = index;
	event->pages = pages;
	event->order = ilog2(pages);
	event->kernel_stack = max(slot, 0);
	event->header.flags &= ~PAGETRAIL_EVENT_POPULATED;
	explained = trail_explain_add(context, file, event);

	raw_spin_lock_irqsave(&file->lock, flags);
	if (!explained)
		file->flags |= PAGETRAIL_FILE_UNSEEN_IO;
	untracked = trail_file_load(&context->probes->store->files, file, index, pages);
	trail_file_set_cached(file, READ_ONCE(mapping->nrpages));
	/* Merging moves an event back in time, which must not take it past its opposite. */
	trail_put(&context->writer, event, file->evicted_pages, slot >= 0);
	raw_spin_unlock_irqrestore(&file->lock, flags);

	/* Until the ring has room again, each add is to find that out cheaply. */
	if (slot < 0)
		add->valid = false;
	if (unlikely(untracked))
		trail_count(&context->writer, TRAIL_UNTRACKED_PAGES, untracked);
}

/* Context: A task, with preemption off.  The folio is locked, and the xarray is not. */
void trail_page_cache_add(struct trail_probes *probes, struct address_space *mapping, pgoff_t index,
			  unsigned int pages)
{
	struct latest_add *add = &latest_adds[smp_processor_id()];

	if (is_repeated(add, mapping->host) || begin_add(add, probes, mapping->host))
		record_add(add, mapping, index, pages);
}

/* Pages that leave the cache. */
struct removal {
	struct trail_probes *probes;
	struct inode *inode;
	pgoff_t index;
	pgoff_t end;
	bool uptodate;
};

/* Records those that @set has, and removes them from it.  Context: Under the file's lock. */
static void record_deletes(const struct removal *removal, struct trail_file *file,
			   struct trail_pageset *set, enum pagetrail_record_type type)
{
	struct trail_store *store = removal->probes->store;
	struct trail_events *events = &store->cpus[smp_processor_id()].events;
	struct pid_namespace *namespace = removal->probes->target->tasks.namespace;
	struct trail_initial *initial = trail_file_initial(&store->files, file);
	struct trail_nodes *nodes = &store->files.nodes;
	pgoff_t index = removal->index;
	unsigned int run;

	for (; (run = trail_pageset_take_run(nodes, set, &index, removal->end)); index += run) {
		struct pagetrail_event event = {
			.header.type = type,
			.header.pid = task_tgid_nr_ns(current, namespace),
			.header.tid = task_pid_nr_ns(current, namespace),
			.index = index,
			.file = file->id,
			.pages = run,
			.cause = trail_explain_delete(removal->inode, index, removal->uptodate),
		};

		if (type == PAGETRAIL_RECORD_INITIAL_DELETE) {
			initial->evicted_pages += run;
			trail_pageset_add(nodes, &initial->evicted, index, index + run);
		} else {
			file->evicted_pages += run;
			if (event.cause == PAGETRAIL_CAUSE_PAST_END)
				file->past_end_pages += run;
		}
		trail_events_put_evictor(events, event.header.pid, event.header.tid);
		trail_events_put(events, &event, file->owner, file->loaded_pages, true);
	}
}

/* Context: Any task, under the xarray lock and often i_lock, with interrupts off. */
void trail_page_cache_delete(struct trail_probes *probes, struct inode *inode, pgoff_t first,
			     unsigned int pages, bool uptodate)
{
	const struct removal removal = { probes, inode, first, first + pages, uptodate };
	struct trail_store *store = probes->store;
	struct trail_file *file = NULL;

	while ((file = trail_files_next(&store->files, inode, file))) {
		unsigned long flags;

		if (!trail_owners_have(&store->owners, READ_ONCE(file->owner)))
			continue;
		raw_spin_lock_irqsave(&file->lock, flags);
		/* nrpages lags behind in a batch of deletes. */
		file->cached_pages -= min(file->cached_pages, pages);
		if (!inode->i_nlink)
			file->flags |= PAGETRAIL_FILE_DELETED;
		record_deletes(&removal, file, &file->loaded, PAGETRAIL_RECORD_DELETE);
		if (file->initial)
			record_deletes(&removal, file, &trail_file_initial(&store->files, file)->resident,
				       PAGETRAIL_RECORD_INITIAL_DELETE);
		raw_spin_unlock_irqrestore(&file->lock, flags);
	}
}
