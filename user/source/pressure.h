/* SPDX-License-Identifier: GPL-2.0 */
/* Records how short memory is, and who has it, whenever the target's pages are reclaimed. */
#ifndef SOURCE_PRESSURE_H
#define SOURCE_PRESSURE_H

#include "recording/record.h"
#include "source/target.h"
#include "system/usage.h"

struct stalls {
	bool known;
	u64 some_ns;
	u64 full_ns;
};

/* A zeroed one watches nothing. */
struct pressure {
	const struct target *target;
	struct usages at_start;
	u64 start_ns;
	u64 sampled_ns;

	char *cgroup;		/* the target's, as last seen; or NULL */
	char *stalls_path;	/* the file that had... */
	struct stalls stalls;	/* ...these when it was first read */

	bool reclaimed;		/* since the last sample */
	pid_t reclaimer;	/* the latest that had to reclaim for itself, or 0 */
};

void pressure_start(struct pressure *pressure, const struct target *target, pid_t pid);
/* Puts a sample if one is due.  @pid is the target's. */
int pressure_sample(struct pressure *pressure, pid_t pid, struct record_sink *sink);
void pressure_deinit(struct pressure *pressure);

/* For each delete. */
static inline void pressure_note(struct pressure *pressure, const struct record_event *event)
{
	if (event->cause == CAUSE_RECLAIM)
		pressure->reclaimer = (pid_t)event->pid;
	pressure->reclaimed |= event->cause == CAUSE_RECLAIM || event->cause == CAUSE_KSWAPD;
}

#endif
