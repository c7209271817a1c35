/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What to follow: processes that are running, one that has or will take a name, a
 * command that we start, a cgroup, or every task.  The calls come in this order:
 *
 *	target_prepare(), signals_open(), the start of the source, target_release(),
 *	target_wait(), and at the end target_exit_status().
 */
#ifndef SOURCE_TARGET_H
#define SOURCE_TARGET_H

#include "system/child.h"
#include "system/process.h"

#define TARGET_WAIT_SECONDS	60
#define TARGET_NAME_SIZE	256
#define TARGET_MAX_PIDS		64
/* What stands for the pid of a cgroup, or of every task. */
#define TARGET_WIDE_PID		(-1)

struct target {
	/* One of these five.  Beside the last two, a command only decides when to end. */
	pid_t pids[TARGET_MAX_PIDS];
	const char *name;
	char **command;
	char *cgroup;		/* its path */
	bool all;

	size_t nr_pids;
	char *cgroup_folder;

	/* With a name. */
	const char *parent_name;
	pid_t parent_pid;
	u64 wait_ns;
	bool not_running;	/* count only what begins after us */

	bool no_children;
	struct child child;
};

static inline bool target_is_wide(const struct target *target)
{
	return target->all || target->cgroup;
}

bool target_is_given(const struct target *target);
/* For people to read.  The caller frees it. */
char *target_describe(const struct target *target);
/* "pid 7" or "pids 7, 9", likewise. */
char *target_describe_pids(const struct target *target);
/* The first of its pids that has exited or is a kernel thread, or 0. */
pid_t target_missing_pid(const struct target *target);
/* Adds its running processes, with their descendants unless it leaves those out. */
void target_list(const struct target *target, pid_t found_pid, struct pid_list *list);

/* Forks a command and holds it back, before it could inherit our signal mask or priority. */
int target_prepare(struct target *target);
/* Lets a command run. */
int target_release(struct target *target);

/* What to do until a process takes the name. */
struct waiter {
	/* Sleeps for up to @most_ns, or until a signal.  Returns 1 once it is found, 0, or -1. */
	int (*look)(struct waiter *waiter, u64 most_ns);
};

/* Says what it waits for.  Fails on Ctrl-C, and with the near names when time is up. */
int target_wait(const struct target *target, struct waiter *waiter, int signals);

/* Whether it has the name and the parent. */
bool target_matches(const struct target *target, const struct process *process);
/* One that matches now and whose parent does not, or 0. */
pid_t target_find(const struct target *target);

/* Sends SIGTERM to a command that still runs, and waits a little for its status. */
int target_exit_status(struct target *target, bool failed);

#endif
