/* SPDX-License-Identifier: GPL-2.0 */
/* Joins a device and a path within its filesystem into a path that can be opened. */
#ifndef SYSTEM_MOUNTS_H
#define SYSTEM_MOUNTS_H

#include "base/index.h"

struct mount {
	u32 id;
	u32 parent;
	u32 major;
	u32 minor;
	const char *root;	/* within the filesystem */
	const char *point;
	const char *type;
};

struct mount_table {
	int fd;			/* of a mountinfo, or -1 */
	VECTOR(struct mount) mounts;
};

/* In the order of preference. */
enum mount_view {
	MOUNTS_OURS,
	MOUNTS_TARGETS,		/* which may be in another namespace */
	MOUNTS_GONE,		/* all that either has ever had */
	NR_MOUNT_VIEWS
};

struct mounts {
	struct mount_table tables[NR_MOUNT_VIEWS];
	struct index known;
	struct index strings;
};

/* With a pid of 0, the target's view waits for mounts_follow(). */
void mounts_init(struct mounts *mounts, int target_pid);
void mounts_follow(struct mounts *mounts, int target_pid);
void mounts_deinit(struct mounts *mounts);
/* Replaces a table with a mountinfo's text, which it cuts up. */
void mounts_parse(struct mounts *mounts, enum mount_view view, char *text);
/* Reads again the tables that changed; all, if the caller's poll() took the news. */
void mounts_refresh(struct mounts *mounts, bool all);

/* Returns the mount that best shows @path, or NULL.  A NULL @path asks for any. */
const struct mount *mounts_find(const struct mounts *mounts, u32 major, u32 minor,
				const char *path);
/* Whether it is mounted now, where this process can reach it. */
bool mounts_is_ours(const struct mounts *mounts, const struct mount *mount);
/* The caller frees the result. */
char *mount_join(const struct mount *mount, const char *path);

#endif
