// SPDX-License-Identifier: GPL-2.0
/* Why pages come and go, told from the task's flags and system call and not from its stack. */
#include "causes.h"

static bool overlaps(const struct pagetrail_event *event, pgoff_t index, pgoff_t end)
{
	return event->index < end && index < event->index + event->pages;
}

static enum pagetrail_cause cause_of_call(const struct trail_entry *entry)
{
	switch (entry->call) {
	case TRAIL_CALL_NONE:
		return entry->has_user_stack ? PAGETRAIL_CAUSE_FAULT : PAGETRAIL_CAUSE_OTHER;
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

/*
 * Sets the cause of an add.  Returns false if a read or write got here past our
 * hooks, so that others in this file may go unseen.
 */
bool trail_explain_add(const struct trail_entry *entry, const struct trail_file *file,
		       struct pagetrail_event *event)
{
	const struct trail_demand *demand = &entry->thread->demand;
	const struct trail_fault *fault = &entry->thread->fault;
	bool demanded = demand->cause && demand->pc == entry->key.pc && demand->sp == entry->key.sp;

	if (entry->call == TRAIL_CALL_EXEC) {
		event->cause = PAGETRAIL_CAUSE_EXEC;
	} else if (trail_entry_is_in_fault(entry)) {
		bool ahead = fault->file == file && !overlaps(event, fault->index, fault->index + 1);

		event->cause = ahead ? PAGETRAIL_CAUSE_READAHEAD : PAGETRAIL_CAUSE_FAULT;
	} else if (demanded && !demand->file) {
		event->cause = demand->cause;
		event->header.flags |= PAGETRAIL_EVENT_POPULATED;
	} else if (demanded && demand->file == file) {
		bool ahead = demand->cause == PAGETRAIL_CAUSE_READ &&
			     !overlaps(event, demand->index, demand->end);

		event->cause = ahead ? PAGETRAIL_CAUSE_READAHEAD : demand->cause;
	} else {
		event->cause = cause_of_call(entry);
		return event->cause != PAGETRAIL_CAUSE_READ && event->cause != PAGETRAIL_CAUSE_WRITE;
	}
	return true;
}

/* Context: The delete probe. */
enum pagetrail_cause trail_explain_delete(struct inode *inode, pgoff_t index)
{
	enum trail_call call;

	if (current->flags & PF_KSWAPD)
		return PAGETRAIL_CAUSE_KSWAPD;
	if (current->reclaim_state)
		return PAGETRAIL_CAUSE_RECLAIM;

	/* MADV_PAGEOUT sets PF_MEMALLOC too; on old kernels a cgroup's reclaim sets only that. */
	call = trail_syscall_current();
	if (call == TRAIL_CALL_ADVICE)
		return PAGETRAIL_CAUSE_ADVICE;
	if (current->flags & PF_MEMALLOC)
		return PAGETRAIL_CAUSE_RECLAIM;

	/* A write that evicts a file without locking it is a write to something else. */
	if (call == TRAIL_CALL_WRITE && !rwsem_is_locked(&inode->i_rwsem))
		return PAGETRAIL_CAUSE_DROP_CACHES;
	if (call == TRAIL_CALL_FALLOCATE || !inode->i_nlink ||
	    (u64)index << PAGE_SHIFT >= trail_inode_size(inode))
		return PAGETRAIL_CAUSE_TRUNCATE;
	return PAGETRAIL_CAUSE_OTHER;
}
