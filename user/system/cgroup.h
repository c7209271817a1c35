/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroup v2 hierarchy.  A path is as /proc/PID/cgroup has it, and callers free all text. */
#ifndef SYSTEM_CGROUP_H
#define SYSTEM_CGROUP_H

#include <sys/types.h>

#include "base/types.h"

/* Takes a cgroup's path or its folder, and gives both.  Fails with a message. */
int cgroup_resolve(const char *text, char **path, char **folder);
/* These two return NULL if there is none. */
char *cgroup_folder(const char *path);
char *cgroup_of(pid_t pid);
/* Whether the process is in that cgroup, or in one below it. */
bool cgroup_has_process(const char *path, pid_t pid);

#endif
