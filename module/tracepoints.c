// SPDX-License-Identifier: GPL-2.0
/*
 * The probes on the page cache, processes and signals.  Newer kernels call probes with
 * preemption on, so each turns it off itself.
 */
#include <linux/binfmts.h>
#include <linux/pagemap.h>
#include <linux/tracepoint.h>

#include "causes.h"
#include "signals.h"
#include "tracepoints.h"

#include "compat/tracepoints.h"

static bool run_goes_on(const struct trail_run *run, const struct inode *inode)
{
	return run->open && run->pid == current->pid && trail_entry_lasts(&run->entry) &&
	       run->inode == inode && run->file->identity.inode == inode->i_ino &&
	       run->file->identity.generation == inode->i_generation;
}

/* Returns false if the add is none of ours. */
static noinline bool begin_run(struct trail_run *run, struct trail_session *session,
			       struct inode *inode)
{
	run->open = false;
	if (!trail_entry_begin(&run->entry, session) || !trail_inode_is_cached(inode))
		return false;
	run->pid = current->pid;
	run->inode = inode;
	run->file = trail_entry_file(&run->entry, inode, TRAIL_FOR_DATA);
	run->event = (struct pagetrail_event){
		.header.type = PAGETRAIL_RECORD_ADD,
		.file = run->file->id,
	};
	run->open = trail_entry_describe(&run->entry, &run->event, false);
	return true;
}

static void record_add(struct trail_run *run, struct address_space *mapping, pgoff_t index,
		       unsigned int pages)
{
	struct trail_entry *entry = &run->entry;
	struct trail_events *events = &entry->cpu->events;
	int slot = run->open ? trail_kernel_stack_record(entry) : -ENOSPC;
	struct pagetrail_event *event = &run->event;
	struct trail_file *file = run->file;
	unsigned int untracked;
	unsigned long flags;
	bool explained;

	event->index = index;
	event->pages = pages;
	event->order = ilog2(pages);
	event->kernel_stack = max(slot, 0);
	event->header.flags &= ~PAGETRAIL_EVENT_POPULATED;
	explained = trail_explain_add(entry, file, event);

	raw_spin_lock_irqsave(&file->lock, flags);
	if (!explained)
		file->flags |= PAGETRAIL_FILE_UNSEEN_IO;
	untracked = trail_file_load(&entry->session->files, file, index, pages);
	file->cached_pages = READ_ONCE(mapping->nrpages);
	if (slot >= 0)
		trail_events_put(events, event, file->evicted_pages);
	else
		trail_events_lose(events, event);
	raw_spin_unlock_irqrestore(&file->lock, flags);

	/* Until the ring has room again, each add is to find that out cheaply. */
	if (slot < 0)
		run->open = false;
	if (unlikely(untracked))
		trail_entry_count(entry, TRAIL_UNTRACKED_PAGES, untracked);
}

/* Context: The folio is locked, and the xarray is not. */
static void probe_add(void *data, struct folio *folio)
{
	struct address_space *mapping = folio->mapping;
	struct trail_session *session = data;
	struct trail_run *run;

	if (trail_session_ignores_current(session) || !mapping->host || !in_task())
		return;
	preempt_disable();
	run = &session->cpus[smp_processor_id()].run;
	if (run_goes_on(run, mapping->host) || begin_run(run, session, mapping->host))
		record_add(run, mapping, folio->index, folio_nr_pages(folio));
	preempt_enable();
}

static void record_delete(struct trail_session *session, struct trail_file *file,
			  struct inode *inode, pgoff_t index, unsigned int pages)
{
	struct trail_events *events = &session->cpus[smp_processor_id()].events;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_DELETE,
		.header.flags = trail_ticket_flags(file->ticket),
		.header.pid = task_tgid_nr_ns(current, session->tasks.namespace),
		.header.tid = task_pid_nr_ns(current, session->tasks.namespace),
		.index = index,
		.file = file->id,
		.pages = pages,
		.cause = trail_explain_delete(inode, index),
	};

	trail_events_put_evictor(events, event.header.pid, event.header.tid);
	trail_events_put(events, &event, file->loaded_pages);
}

static void evict(struct trail_session *session, struct folio *folio, u32 ticket)
{
	struct inode *inode = folio->mapping->host;
	pgoff_t index = folio->index, end = index + folio_nr_pages(folio);
	struct trail_file *file = trail_files_find(&session->files, inode, ticket);
	unsigned long flags;
	unsigned int run;

	if (!file)
		return;
	raw_spin_lock_irqsave(&file->lock, flags);
	/* nrpages lags behind in a batch of deletes. */
	file->cached_pages -= min(file->cached_pages, end - index);
	if (!inode->i_nlink)
		file->flags |= PAGETRAIL_FILE_DELETED;
	while (file->ticket == ticket && (run = trail_file_evict(&session->files, file, &index, end))) {
		record_delete(session, file, inode, index, run);
		index += run;
	}
	raw_spin_unlock_irqrestore(&file->lock, flags);
}

/* Context: Any task, under the xarray lock and often i_lock, with interrupts off. */
static void probe_delete(void *data, struct folio *folio)
{
	struct trail_session *session = data;
	struct trail_candidates *candidates = &session->arming.candidates;
	const struct trail_candidate *candidate;
	u32 ticket = READ_ONCE(candidates->winner);
	unsigned long flags;

	if (!folio->mapping->host || !READ_ONCE(session->counting))
		return;
	if (likely(ticket != TRAIL_NO_TICKET)) {
		evict(session, folio, ticket);
		return;
	}
	/* The lock keeps a number from passing on before its holder's event has its time. */
	raw_spin_lock_irqsave(&candidates->lock, flags);
	trail_for_each_candidate(candidate, candidates)
		if (candidate->ticket)
			evict(session, folio, candidate->ticket);
	raw_spin_unlock_irqrestore(&candidates->lock, flags);
}

static bool is_waiting(const struct trail_session *session)
{
	return READ_ONCE(session->counting) && trail_session_is_waiting(session);
}

/* Context: The child has not run yet. */
static void probe_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct trail_session *session = data;

	preempt_disable();
	if (is_waiting(session))
		trail_arming_fork(session, child);
	trail_tasks_fork(&session->tasks, child);
	preempt_enable();
}

static void probe_exit(void *data, TRAIL_EXIT_ARGUMENTS)
{
	struct trail_session *session = data;

	preempt_disable();
	if (is_waiting(session))
		trail_arming_exit(session);
	if (trail_tasks_exit(&session->tasks))
		irq_work_queue(&session->bell.work);
	preempt_enable();
}

/* Context: The new program is loaded, and has not run yet. */
static void probe_exec(void *session, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *program)
{
	preempt_disable();
	if (is_waiting(session))
		trail_arming_exec(session, program->filename);
	preempt_enable();
}

static void probe_rename(void *session, struct task_struct *task, const char *comm)
{
	preempt_disable();
	if (is_waiting(session))
		trail_arming_rename(session, task, comm);
	preempt_enable();
}

/* Context: The thread that takes the signal, under siglock. */
static void probe_signal(void *session, int signal, struct kernel_siginfo *info,
			 struct k_sigaction *action)
{
	struct trail_entry entry;

	if (trail_signal_matters(signal, info) && trail_entry_begin(&entry, session))
		trail_signal_record(&entry, signal, info, action);
}

static struct hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
} hooks[] = {
	{ "sched_process_exit", probe_exit },
	{ "sched_process_fork", probe_fork },
	{ "signal_deliver", probe_signal },
	{ "mm_filemap_delete_from_page_cache", probe_delete },
	{ "mm_filemap_add_to_page_cache", probe_add },
	{ "sched_process_exec", probe_exec },
	{ "task_rename", probe_rename },
};

/* The last two serve only to find a name. */
static unsigned int nr_hooks(const struct trail_session *session)
{
	return ARRAY_SIZE(hooks) - (*session->arming.name ? 0 : 2);
}

/* Registering takes a void *, and under CFI a wrong type panics at the first event. */
static void check_probe_types(void)
{
	check_trace_callback_type_sched_process_exit(probe_exit);
	check_trace_callback_type_sched_process_fork(probe_fork);
	check_trace_callback_type_sched_process_exec(probe_exec);
	check_trace_callback_type_task_rename(probe_rename);
	check_trace_callback_type_signal_deliver(probe_signal);
	check_trace_callback_type_mm_filemap_delete_from_page_cache(probe_delete);
	check_trace_callback_type_mm_filemap_add_to_page_cache(probe_add);
}

/* These tracepoints are not exported, so they are found by name. */
static void match_hook(struct tracepoint *tracepoint, void *unused)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		if (!strcmp(tracepoint->name, hooks[i].name))
			hooks[i].tracepoint = tracepoint;
}

static void detach_first(struct trail_session *session, unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(hooks[count].tracepoint, hooks[count].probe, session);
	tracepoint_synchronize_unregister();
}

int trail_tracepoints_attach(struct trail_session *session)
{
	unsigned int i;

	check_probe_types();
	if (!hooks[0].tracepoint)
		for_each_kernel_tracepoint(match_hook, NULL);

	for (i = 0; i < nr_hooks(session); i++) {
		int error = -EOPNOTSUPP;

		if (hooks[i].tracepoint)
			error = tracepoint_probe_register(hooks[i].tracepoint, hooks[i].probe, session);
		if (error) {
			detach_first(session, i);
			return error;
		}
	}
	return 0;
}

void trail_tracepoints_detach(struct trail_session *session)
{
	detach_first(session, nr_hooks(session));
}
