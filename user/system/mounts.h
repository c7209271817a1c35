/* SPDX-License-Identifier: GPL-2.0 */
/* Joins a device and a path within its filesystem into a path that can be opened. */
#ifndef SYSTEM_MOUNTS_H
#define SYSTEM_MOUNTS_H

#include <poll.h>

#include "base/index.h"
#include "system/process.h"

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
	u64 namespace;		/* the inode number of /proc/PID/ns/mnt */
	VECTOR(struct mount) mounts;
};

struct mounts {
	/* In the order of preference. */
	VECTOR(struct mount_table) tables;	/* ours, and then the targets' other namespaces */
	size_t nr_open;				/* after which come the descendants', as last read */
	struct mount_table past;		/* all that any has ever had */

	struct pid_list targets;
	u64 searched_ns;
	u64 missing_device;			/* that the last search did not find */
	struct index known;
	struct index strings;
};

/* How many of the tables a caller polls for changes, so as to see even a brief mount. */
#define MOUNTS_POLLED	2

void mounts_init(struct mounts *mounts);
/* Adds what these processes see, and their descendants.  @others may repeat @pid; -1 is all. */
void mounts_follow(struct mounts *mounts, pid_t pid, const pid_t *others, size_t nr_others);
void mounts_deinit(struct mounts *mounts);
/* Replaces a table with a mountinfo's text, which it cuts up. */
void mounts_parse(struct mounts *mounts, struct mount_table *table, char *text);
/* Fills in MOUNTS_POLLED of @polled. */
void mounts_poll_on(const struct mounts *mounts, struct pollfd *polled);
/* Reads again the tables of which the caller's poll() has told. */
void mounts_take_changes(struct mounts *mounts, const struct pollfd *polled);
/* Reads again the tables that have changed since. */
void mounts_refresh(struct mounts *mounts);

/*
 * Returns the mount that best shows @path, or NULL.  A NULL @path asks for any.
 * One of another namespace is valid only until the next call.
 */
const struct mount *mounts_find(struct mounts *mounts, u32 major, u32 minor, const char *path);
/* Whether it is mounted now, where this process can reach it. */
bool mounts_is_ours(const struct mounts *mounts, const struct mount *mount);
/* Android's Incremental File System, which holds apps that are still being downloaded. */
bool mount_is_incfs(const struct mount *mount);
/* The caller frees the result. */
char *mount_join(const struct mount *mount, const char *path);

/* The types of file handle in the kernel's exportfs.h. */
#define FILEID_INO32_GEN		0x01
#define FILEID_BTRFS_WITHOUT_PARENT	0x4d

/*
 * Finds an inode by its number, as NFS does.  Returns an O_PATH descriptor, or -1
 * and errno.  Android's kernel has no CONFIG_FHANDLE, so there it always fails.
 */
int mount_open_handle(const struct mount *mount, int type, const void *id, size_t size);

#endif
