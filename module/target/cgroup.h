/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a task is in a cgroup, or in one below it. */
#ifndef TRAIL_CGROUP_H
#define TRAIL_CGROUP_H

#include "core/store.h"

struct trail_cgroup;

#ifdef CONFIG_CGROUPS

/* @path is in the caller's cgroup namespace.  Returns an ERR_PTR(), or what kfree() takes. */
struct trail_cgroup *trail_cgroup_create(const char *path);
/* @scratch is the CPU's.  Context: A task, with preemption off. */
bool trail_cgroup_has(struct trail_cgroup *cgroup, struct task_struct *task, char *scratch);

#else

static inline struct trail_cgroup *trail_cgroup_create(const char *path)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline bool trail_cgroup_has(struct trail_cgroup *cgroup, struct task_struct *task,
				    char *scratch)
{
	return false;
}

#endif
#endif
