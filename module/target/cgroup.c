// SPDX-License-Identifier: GPL-2.0
/*
 * A cgroup is known by its path, and no reference to it is held.  So it may be made after
 * the session has begun, as at boot, or be made anew, as when a service is restarted.
 */
#include <linux/cgroup.h>
#include <linux/nsproxy.h>
#include <linux/slab.h>

#include "target/cgroup.h"

#define NR_VERDICTS 256

struct trail_cgroup {
	char path[2 * PAGETRAIL_CGROUP_SIZE];	/* with no slash at its end */
	size_t length;
	int level;
	/* Each is a cgroup's serial number plus one, and then a bit for whether it is inside. */
	atomic64_t verdicts[NR_VERDICTS];
};

static void append(struct trail_cgroup *cgroup, const char *path)
{
	for (; *path; path++) {
		if (*path == '/')
			continue;
		if (path[-1] == '/') {
			cgroup->path[cgroup->length++] = '/';
			cgroup->level++;
		}
		cgroup->path[cgroup->length++] = *path;
	}
}

struct trail_cgroup *trail_cgroup_create(const char *path)
{
	struct cgroup *root = current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;
	struct trail_cgroup *cgroup;
	int length;

	if (*path != '/')
		return ERR_PTR(-EINVAL);
	cgroup = kzalloc(sizeof(*cgroup), GFP_KERNEL);
	if (!cgroup)
		return ERR_PTR(-ENOMEM);
	length = cgroup_path(root, cgroup->path, PAGETRAIL_CGROUP_SIZE);
	if (length < 0 || length >= PAGETRAIL_CGROUP_SIZE) {
		kfree(cgroup);
		return ERR_PTR(-ENAMETOOLONG);
	}
	cgroup->length = length > 1 ? length : 0;
	cgroup->level = root->level;
	append(cgroup, path);
	return cgroup;
}

/* A user can nest cgroups deeply, and making a path takes time with the square of the depth. */
static noinline bool is_inside(const struct trail_cgroup *cgroup, struct cgroup *own, char *scratch)
{
	if (!cgroup->level)
		return true;
	while (own->level > cgroup->level)
		own = container_of(own->self.parent, struct cgroup, self);
	*scratch = '\0';
	cgroup_path(own, scratch, TRAIL_SCRATCH_SIZE);
	return !strcmp(scratch, cgroup->path);
}

bool trail_cgroup_has(struct trail_cgroup *cgroup, struct task_struct *task, char *scratch)
{
	struct cgroup *own;
	u64 serial, verdict;

	rcu_read_lock();
	own = rcu_dereference(task->cgroups)->dfl_cgrp;
	serial = own->self.serial_nr + 1;
	verdict = atomic64_read(&cgroup->verdicts[serial % NR_VERDICTS]);
	if (unlikely(verdict >> 1 != serial)) {
		verdict = serial << 1 | is_inside(cgroup, own, scratch);
		atomic64_set(&cgroup->verdicts[serial % NR_VERDICTS], verdict);
	}
	rcu_read_unlock();
	return verdict & 1;
}
