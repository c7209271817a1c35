// SPDX-License-Identifier: GPL-2.0
#include "source/target.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "system/near_names.h"
#include "system/signals.h"

/* With a command, the usual statuses are its own. */
#define EXIT_OUR_FAILURE	125
#define CHILD_GRACE_MS		5000
#define LOOK_INTERVAL_NS	(250 * NSEC_PER_MSEC)

bool target_is_given(const struct target *target)
{
	return target->pid || target->name || target->command;
}

char *target_describe(const struct target *target)
{
	if (target->name)
		return xstrdup(target->name);
	return target->command ? describe_arguments(target->command) : describe_process(target->pid);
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

	return find(target, &process) ? process.pid : 0;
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
	if (!target->command)
		return failed ? EXIT_FAILURE : EXIT_SUCCESS;
	if (failed)
		return EXIT_OUR_FAILURE;
	if (child_wait(child, CHILD_GRACE_MS))
		return child->status;
	notice("%s (pid %d) is still running after SIGTERM", child->name, child->pid);
	return EXIT_SUCCESS;
}
