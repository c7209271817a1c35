// SPDX-License-Identifier: GPL-2.0
/* Why pages come and go, told from the task's flags and system call and not from its stack. */
#include "probes/causes.h"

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

static void explain_in_fault(const struct trail_fault *fault, const struct trail_file *file,
			     struct pagetrail_event *event)
{
	if (fault->populates)
		event->cause = PAGETRAIL_CAUSE_ADVICE;
	else if (fault->file == file && !overlaps(event, fault->index, fault->index + 1))
		event->cause = PAGETRAIL_CAUSE_READAHEAD;
	else
		event->cause = PAGETRAIL_CAUSE_FAULT;
	if (fault->for_gup && fault->file == file &&
	    overlaps(event, fault->index - fault->around_before, fault->index + 1 + fault->around_after))
		event->header.flags |= PAGETRAIL_EVENT_POPULATED;
}

/*
 * Sets the cause of an add.  Returns false if a read or write got here past our
 * hooks, so that others in this file may go unseen.
 */
bool trail_explain_add(const struct trail_context *context, struct trail_file *file,
		       struct pagetrail_event *event)
{
	const struct trail_access *access = &context->thread->access;

	if (trail_context_is_in_fault(context)) {
		explain_in_fault(&context->thread->fault, file, event);
	} else if (access->file == file && trail_context_is_at(context, &access->key)) {
		bool ahead = access->cause == PAGETRAIL_CAUSE_READ &&
			     !overlaps(event, access->index, access->end);

		event->cause = ahead ? PAGETRAIL_CAUSE_READAHEAD : access->cause;
	} else {
		context->thread->wait.loading = file;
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

/* Whether a filesystem added the page only because it reads in blocks, as squashfs does. */
static bool is_past_end(struct inode *inode, pgoff_t index, bool uptodate)
{
	return !uptodate && S_ISREG(inode->i_mode) && (u64)index << PAGE_SHIFT >= trail_inode_size(inode);
}

/* Context: The delete probe. */
enum pagetrail_cause trail_explain_delete(struct inode *inode, pgoff_t index, bool uptodate)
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
	if (call == TRAIL_CALL_FALLOCATE || !inode->i_nlink ||
	    (u64)index << PAGE_SHIFT >= trail_inode_size(inode))
		return PAGETRAIL_CAUSE_TRUNCATE;
	return PAGETRAIL_CAUSE_OTHER;
}
