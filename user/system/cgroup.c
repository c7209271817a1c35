// SPDX-License-Identifier: GPL-2.0
#include "system/cgroup.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "base/memory.h"
#include "base/message.h"
#include "system/mounts.h"

#define V2_PREFIX "0::"

/* What follows @folder in @path, or NULL if it is not below that. */
static const char *below(const char *path, const char *folder)
{
	size_t length = strcmp(folder, "/") ? strlen(folder) : 0;

	return !strncmp(path, folder, length) && strchr("/", path[length]) ? path + length : NULL;
}

/* Turns a folder into a path, or with @to_folder a path into a folder. */
static char *translate(const char *name, bool to_folder)
{
	CLEANUP(mounts_deinit) struct mounts mounts;

	mounts_init(&mounts);
	vector_for_each(mount, &mounts.tables.items[0].mounts) {
		const char *rest = below(name, to_folder ? mount->root : mount->point);
		const char *start = to_folder ? mount->point : mount->root;

		if (rest && !strcmp(mount->type, "cgroup2"))
			return xasprintf("%s%s", *rest && !start[1] ? "" : start, rest);
	}
	return NULL;
}

char *cgroup_folder(const char *path)
{
	return translate(path, true);
}

static u32 filesystem_of(const char *path)
{
	struct statfs filesystem;

	return path && !statfs(path, &filesystem) ? filesystem.f_type : 0;
}

/* "." and ".." are meant from the current folder, and would name the root. */
static bool is_plain(const char *path)
{
	AUTO_FREE char *ended = xasprintf("%s/", path);

	return !strstr(ended, "/./") && !strstr(ended, "/../");
}

int cgroup_resolve(const char *text, char **path, char **folder)
{
	const char *name = text + (strncmp(text, V2_PREFIX, strlen(V2_PREFIX)) ? 0 : strlen(V2_PREFIX));
	AUTO_FREE char *rooted = xasprintf("/%s", name + strspn(name, "/"));
	AUTO_FREE char *joined = cgroup_folder(rooted);
	const char *found = filesystem_of(text) == CGROUP2_SUPER_MAGIC ? text : joined;
	AUTO_FREE char *members = xasprintf("%s/cgroup.procs", found ?: "");

	if (filesystem_of(text) == CGROUP_SUPER_MAGIC)
		return fail("--cgroup: %s is of cgroup v1: give one of v2, as the line \"0::\" of /proc/PID/cgroup has it",
			    text);
	if (!found)
		return fail("--cgroup: cgroup v2 is not mounted: mount -t cgroup2 none /sys/fs/cgroup");
	*folder = (found == text || is_plain(rooted)) && *text &&
		  filesystem_of(members) == CGROUP2_SUPER_MAGIC ? realpath(found, NULL) : NULL;
	*path = *folder ? translate(*folder, false) : NULL;
	if (!*path)
		return fail("--cgroup: there is no cgroup '%s': give its folder, or its path from /proc/PID/cgroup",
			    text);
	return 0;
}

char *cgroup_of(pid_t pid)
{
	CLEANUP(buffer_free) struct buffer text = {};

	process_read_file(pid, "cgroup", &text);
	for (char *line, *rest = (char *)text.data; (line = strsep(&rest, "\n"));)
		if (!strncmp(line, V2_PREFIX, strlen(V2_PREFIX)))
			return xstrdup(line + strlen(V2_PREFIX));
	return NULL;
}

bool cgroup_has_process(const char *path, pid_t pid)
{
	AUTO_FREE char *own = cgroup_of(pid);

	return own && below(own, path);
}
