// SPDX-License-Identifier: GPL-2.0
/*
 * Pages that leave the page cache, which count by file.  Why they leave is told from the
 * task's flags and system call, and not from its stack.
 */
#include "probes/deletes.h"

/* Whether a filesystem added the page only because it reads in blocks, as squashfs does. */
static bool is_past_end(struct inode *inode, pgoff_t index, bool uptodate)
{
	return !uptodate && S_ISREG(inode->i_mode) && (u64)index << PAGE_SHIFT >= trail_inode_size(inode);
}

static enum pagetrail_cause cause_of_delete(struct inode *inode, pgoff_t index, bool uptodate)
{
	enum trail_call call;

	if (current->flags & PF_KSWAPD)
		return PAGETRAIL_CAUSE_KSWAPD;
	if (current->reclaim_state)
		return PAGETRAIL_CAUSE_RECLAIM;
	if (is_past_end(inode, index, uptodate))
		return PAGETRAIL_CAUSE_PAST_END;

	/* MADV_PAGEOUT sets PF_MEMALLOC too; on old kernels a cgroup's reclaim sets only that. */
	call = trail_syscall_current();
	if (call == TRAIL_CALL_ADVICE)
		return PAGETRAIL_CAUSE_ADVICE;
	if (current->flags & PF_MEMALLOC)
		return PAGETRAIL_CAUSE_RECLAIM;

	/* A write that evicts a file without locking it is a write to something else. */
	if (call == TRAIL_CALL_WRITE && !rwsem_is_locked(&inode->i_rwsem))
		return PAGETRAIL_CAUSE_DROP_CACHES;
	if (call == TRAIL_CALL_FALLOCATE || !READ_ONCE(inode->i_nlink) ||
	    (u64)index << PAGE_SHIFT >= trail_inode_size(inode))
		return PAGETRAIL_CAUSE_TRUNCATE;
	return PAGETRAIL_CAUSE_OTHER;
}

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
			.cause = cause_of_delete(removal->inode, index, removal->uptodate),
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
		trail_events_put_irqs_off(events, &event, file->owner, file->loaded_pages, true);
		if (index + run == removal->end)
			break;
	}
}

/* Context: Any task, under the xarray lock and often i_lock, with interrupts off. */
void trail_delete_record(struct trail_probes *probes, struct inode *inode, pgoff_t first,
			 unsigned int pages, bool uptodate)
{
	const struct removal removal = { probes, inode, first, first + pages, uptodate };
	struct trail_store *store = probes->store;
	struct trail_file *file = NULL;

	while ((file = trail_files_next(&store->files, inode, file))) {
		u32 cached = READ_ONCE(file->cached_pages);
		unsigned long flags;

		if (!trail_owners_have(&store->owners, READ_ONCE(file->owner)))
			continue;
		/* nrpages lags behind in a batch of deletes.  If this fails, the figure is newer. */
		cmpxchg(&file->cached_pages, cached, cached - min(cached, pages));
		/*
		 * Each of many candidates may have a row with no pages.  The folio's lock orders
		 * this after its add, and the xarray's after the noting of initial pages.
		 */
		if (READ_ONCE(inode->i_nlink) && !READ_ONCE(file->loaded_pages) && !data_race(file->initial))
			continue;
		raw_spin_lock_irqsave(&file->lock, flags);
		if (!READ_ONCE(inode->i_nlink))
			WRITE_ONCE(file->flags, file->flags | PAGETRAIL_FILE_DELETED);
		record_deletes(&removal, file, &file->loaded, PAGETRAIL_RECORD_DELETE);
		if (file->initial)
			record_deletes(&removal, file, &trail_file_initial(&store->files, file)->resident,
				       PAGETRAIL_RECORD_INITIAL_DELETE);
		raw_spin_unlock_irqrestore(&file->lock, flags);
	}
}
