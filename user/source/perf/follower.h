/* SPDX-License-Identifier: GPL-2.0 */
/* Picks the target and what it starts out of the records of live perf events. */
#ifndef SOURCE_PERF_FOLLOWER_H
#define SOURCE_PERF_FOLLOWER_H

#include "source/perf/translate.h"
#include "source/target.h"

struct followed {
	u32 pid;
	bool gone;		/* when we last looked, so its records are all in the rings */
	bool in_exec;		/* it has not mapped its new program yet */
};

/* Set those up to the gap, and zero the rest. */
struct follower {
	struct perf_translator translator;
	int (*take_sample)(struct follower *follower, const struct perf_record *sample);
	bool no_children;
	bool sees_everyone;	/* the events are the whole system's, not inherited */
	u32 awaits_exec;	/* the command's pid while it is our own program, whose faults do not count */

	pid_t pid;		/* the target's; 0 while it is awaited; or TARGET_WIDE_PID */
	u32 own_pid;
	u64 since_ns;
	VECTOR(struct followed) followed;	/* none in a wide target: all that have samples count */
	u64 lost;		/* samples */
	bool throttled;
	u32 nr_detached;	/* processes whose events the kernel took away */
	size_t nr_kept;		/* of the translator's tasks, when those that had gone were last dropped */
	bool has_marked;
};

void follower_begin(struct follower *follower, pid_t pid, u64 since_ns);
/* For a process that was running before the events were. */
int follower_add_running(struct follower *follower, pid_t pid);
int follower_take(struct follower *follower, const struct perf_record *record);
struct followed *follower_find(const struct follower *follower, u32 pid);
/* Drain the rings between these two. */
void follower_mark_gone(struct follower *follower);
void follower_drop_gone(struct follower *follower);
void follower_deinit(struct follower *follower);

#endif
