/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_ARMING_H
#define TRAIL_ARMING_H

#include <linux/workqueue.h>

#include "candidates.h"
#include "name.h"

struct trail_arming {
	struct trail_candidates candidates;
	char name[PAGETRAIL_NAME_SIZE];		/* empty in a session that was given a pid */
	char parent_name[PAGETRAIL_NAME_SIZE];
	bool has_parent;
	bool not_running;
	/* The parent that was last seen to fit.  A torn pair fits nobody. */
	pid_t parent_tgid;
	u64 parent_start_time;

	struct delayed_work watch;
	char argument[TRAIL_ARGUMENT_SIZE];	/* for the first scan, and then the watch */
};

enum trail_verdict {
	TRAIL_KEEP,
	TRAIL_DROP,
	TRAIL_PENDING,
};

int trail_arming_init(struct trail_arming *arming, const struct pagetrail_start *start);
/* Once the hooks are attached, and after they are detached.  Both may sleep. */
int trail_arming_start(struct trail_session *session);
void trail_arming_stop(struct trail_session *session);

/* Whether an event with that candidate's number is the target's. */
enum trail_verdict trail_arming_verdict(const struct trail_arming *arming, unsigned int number,
					u64 time_ns);

/* For the probes of a waiting session, with preemption off. */
struct trail_process *trail_arming_current(struct trail_session *session);
void trail_arming_fork(struct trail_session *session, struct task_struct *child);
void trail_arming_exec(struct trail_session *session, const char *program);
void trail_arming_rename(struct trail_session *session, struct task_struct *task, const char *comm);
void trail_arming_exit(struct trail_session *session);

#endif
