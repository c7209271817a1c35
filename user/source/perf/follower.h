/* SPDX-License-Identifier: GPL-2.0 */
/* Picks the target and what it starts out of the records of live perf events, and spools them. */
#ifndef SOURCE_PERF_FOLLOWER_H
#define SOURCE_PERF_FOLLOWER_H

#include "source/perf/translate.h"
#include "source/spool.h"
#include "source/target.h"

struct followed {
	u32 pid;
	bool gone;		/* when we last looked, so its records are all in the rings */
};

/* Set the first four, and zero the rest. */
struct follower {
	struct spool *spool;
	struct perf_translator translator;
	bool no_children;
	bool sees_everyone;	/* the events are the whole system's, not inherited */

	pid_t pid;		/* the target's; 0 while it is awaited */
	u64 since_ns;
	VECTOR(struct followed) followed;
	struct {
		u64 recorded;
		u64 lost;
	} counts;		/* of samples */
	bool throttled;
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
