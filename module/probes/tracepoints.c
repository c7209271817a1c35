// SPDX-License-Identifier: GPL-2.0
/*
 * The probes on the page cache, processes and signals.  Newer kernels call probes with
 * preemption on, so each turns it off itself.
 */
#include <linux/binfmts.h>
#include <linux/pagemap.h>
#include <linux/tracepoint.h>

#include "probes/accesses.h"
#include "probes/deaths.h"
#include "probes/deletes.h"
#include "probes/tracepoints.h"
#include "probes/waits.h"

#include "compat/tracepoints.h"
#include "probes/adds.h"

static void probe_add(void *data, struct folio *folio)
{
	struct trail_probes *probes = data;

	if (!trail_target_ignores_current(probes->target))
		trail_add_record(probes, folio);
}

static void probe_delete(void *data, struct folio *folio)
{
	struct trail_probes *probes = data;

	if (folio->mapping->host && READ_ONCE(probes->counting))
		trail_delete_record(probes, folio->mapping->host, folio->index,
				    folio_nr_pages(folio), folio_test_uptodate(folio));
}

/* Context: The child has not run yet. */
static void probe_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct trail_probes *probes = data;

	preempt_disable();
	trail_target_fork(probes->target, child);
	preempt_enable();
}

/* The records come first, so that a reader who sees no process alive has them all. */
static void probe_exit(void *data, TRAIL_EXIT_ARGUMENTS)
{
	struct trail_probes *probes = data;
	struct trail_context context;

	preempt_disable();
	if (!trail_target_ignores_current(probes->target) && trail_context_begin(&context, probes)) {
		trail_access_exit(&context);
		trail_exit_record(&context);
	}
	trail_target_exit(probes->target);
	preempt_enable();
}

/* Context: The new program is loaded, and has not run yet. */
static void probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *program)
{
	struct trail_probes *probes = data;

	preempt_disable();
	trail_target_exec(probes->target, program->filename);
	preempt_enable();
}

static void probe_rename(void *data, struct task_struct *task, const char *comm)
{
	struct trail_probes *probes = data;

	preempt_disable();
	trail_target_rename(probes->target, task, comm);
	preempt_enable();
}

/* Context: The thread that takes the signal, under siglock. */
static void probe_signal(void *probes, int signal, struct kernel_siginfo *info,
			 struct k_sigaction *action)
{
	struct trail_context context;

	if (trail_signal_matters(signal, info) && trail_context_begin(&context, probes))
		trail_signal_record(&context, signal, info, action);
}

/* Context: Any, with interrupts off. */
static void probe_wakeup(void *data, struct task_struct *task)
{
	struct trail_probes *probes = data;

	/* The task may still be running, which trail_wait_end() notices. */
	if (data_race((bool)task->in_iowait) && READ_ONCE(probes->counting))
		trail_wait_end(probes, task);
}

static bool needs_names(const struct trail_probes *probes)
{
	return trail_target_needs_names(probes->target);
}

static bool times_waits(const struct trail_probes *probes)
{
	return probes->store->features & PAGETRAIL_FEATURE_READ_WAIT;
}

static struct hook {
	const char *name;
	void *probe;
	bool (*is_wanted)(const struct trail_probes *probes);	/* or NULL: always */
	struct tracepoint *tracepoint;
} hooks[] = {
	{ "sched_process_exit", probe_exit },
	{ "sched_process_fork", probe_fork },
	{ "signal_deliver", probe_signal },
	{ "mm_filemap_delete_from_page_cache", probe_delete },
	{ "mm_filemap_add_to_page_cache", probe_add },
	{ "sched_wakeup", probe_wakeup, times_waits },
	{ "sched_process_exec", probe_exec, needs_names },
	{ "task_rename", probe_rename, needs_names },
};

static bool is_wanted(const struct hook *hook, const struct trail_probes *probes)
{
	return !hook->is_wanted || hook->is_wanted(probes);
}

/* Registering takes a void *, and under CFI a wrong type panics at the first event. */
static void check_probe_types(void)
{
	check_trace_callback_type_sched_process_exit(probe_exit);
	check_trace_callback_type_sched_process_fork(probe_fork);
	check_trace_callback_type_sched_process_exec(probe_exec);
	check_trace_callback_type_sched_wakeup(probe_wakeup);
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

static void detach_first(struct trail_probes *probes, unsigned int count)
{
	while (count--)
		if (is_wanted(&hooks[count], probes))
			tracepoint_probe_unregister(hooks[count].tracepoint, hooks[count].probe, probes);
	tracepoint_synchronize_unregister();
	trail_adds_destroy();
}

int trail_tracepoints_attach(struct trail_probes *probes)
{
	unsigned int i;

	if (trail_adds_init())
		return -ENOMEM;
	check_probe_types();
	if (!hooks[0].tracepoint)
		for_each_kernel_tracepoint(match_hook, NULL);

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		int error = -EOPNOTSUPP;

		if (!is_wanted(&hooks[i], probes))
			continue;
		if (hooks[i].tracepoint)
			error = tracepoint_probe_register(hooks[i].tracepoint, hooks[i].probe, probes);
		if (error) {
			detach_first(probes, i);
			return error;
		}
	}
	return 0;
}

void trail_tracepoints_detach(struct trail_probes *probes)
{
	detach_first(probes, ARRAY_SIZE(hooks));
}
