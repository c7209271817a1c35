// SPDX-License-Identifier: GPL-2.0
#include "source/target.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "system/cgroup.h"
#include "system/near_names.h"
#include "system/signals.h"

#define CHILD_GRACE_MS		5000
#define LOOK_INTERVAL_NS	(250 * NSEC_PER_MSEC)

bool target_is_given(const struct target *target)
{
	return target->nr_pids || target->name || target->command || target_is_wide(target);
}

static char *join_pids(const struct target *target, const char *separator, char *(*describe)(pid_t))
{
	char *list = describe(target->pids[0]);

	for (size_t i = 1; i < target->nr_pids; i++) {
		AUTO_FREE char *before = list, *next = describe(target->pids[i]);

		list = xasprintf("%s%s%s", before, separator, next);
	}
	return list;
}

char *target_describe(const struct target *target)
{
	if (target_is_wide(target)) {
		AUTO_FREE char *command = target->command ? describe_arguments(target->command) : NULL;

		return xasprintf("%s%s%s%s", target->all ? "the whole system" : "cgroup ",
				 target->cgroup ?: "", command ? ", during " : "", command ?: "");
	}
	if (target->name)
		return xstrdup(target->name);
	return target->command ? describe_arguments(target->command) :
				 join_pids(target, "; ", describe_process);
}

static char *format_pid(pid_t pid)
{
	return xasprintf("%d", pid);
}

char *target_describe_pids(const struct target *target)
{
	AUTO_FREE char *list = join_pids(target, ", ", format_pid);

	return xasprintf("pid%s %s", target->nr_pids > 1 ? "s" : "", list);
}

pid_t target_missing_pid(const struct target *target)
{
	struct process process;

	for (size_t i = 0; i < target->nr_pids; i++)
		if (!process_read(&process, process_with_thread(target->pids[i])))
			return target->pids[i];
	return 0;
}

static void list_wide(const struct target *target, struct pid_list *list)
{
	CLEANUP(processes_close) struct processes all = {};
	struct process process;

	while (processes_next(&all, &process))
		if (target->all || cgroup_has_process(target->cgroup, process.pid))
			*vector_push(&list->pids) = process.pid;
}

void target_list(const struct target *target, pid_t found_pid, struct pid_list *list)
{
	if (target_is_wide(target)) {
		list_wide(target, list);
		return;
	}
	pid_list_add(list, found_pid);
	for (size_t i = 0; i < target->nr_pids; i++)
		pid_list_add(list, process_with_thread(target->pids[i]) ?: found_pid);
	if (!target->no_children && !target->not_running)
		pid_list_add_descendants(list);
}

int target_prepare(struct target *target)
{
	if (!target->command)
		return 0;
	set_die_status(EXIT_OUR_FAILURE);
	return child_fork(&target->child, target->command);
}

int target_release(struct target *target)
{
	return target->command ? child_release(&target->child) : 0;
}

bool target_matches(const struct target *target, const struct process *process)
{
	struct process parent;

	if (!process_has_name(process, target->name))
		return false;
	if (target->parent_name)
		return process_read(&parent, process->parent) &&
		       process_has_name(&parent, target->parent_name);
	return !target->parent_pid || process->parent == target->parent_pid;
}

static bool find(const struct target *target, struct process *process)
{
	CLEANUP(processes_close) struct processes all = {};

	while (processes_next(&all, process))
		if (target_matches(target, process))
			return true;
	return false;
}

pid_t target_find(const struct target *target)
{
	struct process process;
	pid_t pid;

	if (!find(target, &process))
		return 0;
	/* Workers share their master's name, and have lower pids once those wrap around. */
	do
		pid = process.pid;
	while (process_read(&process, process.parent) && target_matches(target, &process));
	return pid;
}

static char *describe_wanted(const struct target *target)
{
	if (target->parent_name)
		return xasprintf("a child of %s named %s", target->parent_name, target->name);
	if (target->parent_pid)
		return xasprintf("a child of pid %d named %s", target->parent_pid, target->name);
	return xasprintf("a process named %s", target->name);
}

static char *suggest(const struct target *target)
{
	struct process process, parent;
	AUTO_FREE char *near = NULL;

	if (target->not_running && find(target, &process))
		return xasprintf("pid %d has had the name all along: restart it in another way",
				 process.pid);
	if (find(&(struct target){ .name = target->name }, &process) &&
	    !target_matches(target, &process) && process_read(&parent, process.parent))
		return xasprintf("pid %d has the name, but its parent is %s (pid %d)", process.pid,
				 process_name(&parent), parent.pid);
	near = near_names(target->name);
	return near ? xasprintf("near names are %s", near) :
		      xstrdup("no name is near it: look it up with ps, or allow more time with --wait");
}

int target_wait(const struct target *target, struct waiter *waiter, int signals)
{
	u64 limit_ns = target->wait_ns ?: TARGET_WAIT_SECONDS * NSEC_PER_SEC;
	u64 deadline = monotonic_ns() + limit_ns, now;
	AUTO_FREE char *wanted = NULL, *advice = NULL;
	int found = target->name ? waiter->look(waiter, 0) : 1;

	if (found)
		return min(found, 0);
	wanted = describe_wanted(target);
	notice("waiting up to %g s for %s (Ctrl-C ends)", (double)limit_ns / NSEC_PER_SEC, wanted);
	while ((now = monotonic_ns()) < deadline) {
		/* The signal is left for the caller, if there is something to keep. */
		found = waiter->look(waiter, min(deadline - now, LOOK_INTERVAL_NS));
		if (found)
			return min(found, 0);
		if (signals_interrupted(signals))
			return fail("interrupted while waiting for %s, so nothing was recorded", wanted);
	}
	advice = suggest(target);
	return fail("gave up after %g s of waiting for %s: %s", (double)limit_ns / NSEC_PER_SEC,
		    wanted, advice);
}

int target_exit_status(struct target *target, bool failed)
{
	struct child *child = &target->child;

	child_terminate(child);
	free(target->cgroup);
	free(target->cgroup_folder);
	if (!target->command)
		return failed ? EXIT_FAILURE : EXIT_SUCCESS;
	if (failed)
		return EXIT_OUR_FAILURE;
	if (child_wait(child, CHILD_GRACE_MS))
		return child->status;
	notice("%s (pid %d) is still running after SIGTERM", child->name, child->pid);
	return EXIT_SUCCESS;
}
