// SPDX-License-Identifier: GPL-2.0
#include "source/module/names.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"

#define INCFS_STORE	"/backing_store"

static const struct mount *mount_of(struct mounts *mounts, const struct pagetrail_file *file,
				    const char *path)
{
	if (file->flags & PAGETRAIL_FILE_PATH_CUT)
		return NULL;
	return mounts_find(mounts, file->major, file->minor, path);
}

static char *full_path(struct mounts *mounts, const struct pagetrail_file *file,
		       const char *path)
{
	const struct mount *mount = mount_of(mounts, file, path);

	if (mount)
		return mount_join(mount, path);
	return xasprintf("[%u:%u]%s%s", file->major, file->minor,
			 file->flags & PAGETRAIL_FILE_PATH_CUT ? "/..." : "", path);
}

/* Most filesystems cache their own structures as pages of the device. */
static char *block_device_label(struct mounts *mounts, const struct pagetrail_file *file)
{
	const struct mount *mount = mounts_find(mounts, file->major, file->minor, NULL);
	AUTO_FREE char *number = xasprintf("%u:%u", file->major, file->minor);
	AUTO_FREE char *link = xasprintf("/sys/dev/block/%s", number);
	AUTO_FREE char *target = read_link(AT_FDCWD, link);
	const char *name = target ? basename(target) : number;

	if (mount)
		return xasprintf("[block device %s: %s metadata of %s]", name, mount->type,
				 mount->point);
	return xasprintf("[block device %s]", name);
}

static char *internal_label(struct mounts *mounts, const struct pagetrail_file *file)
{
	const struct mount *mount = mounts_find(mounts, file->major, file->minor, NULL);
	u64 inode = file->inode;

	if (mount)
		return xasprintf("[%s metadata of %s: inode %" PRIu64 "]", mount->type, mount->point,
				 inode);
	return xasprintf("[metadata of %u:%u: inode %" PRIu64 "]", file->major, file->minor, inode);
}

static char *find_inode_under(const char *folder, u64 inode)
{
	FTS *walk = fts_open((char *[]){ (char *)folder, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV,
			     NULL);
	char *path = NULL;

	if (!walk)
		return NULL;
	for (FTSENT *found; !path && (found = fts_read(walk));)
		if (found->fts_info == FTS_F && found->fts_statp->st_ino == inode)
			path = xstrdup(found->fts_path);
	fts_close(walk);
	return path;
}

/*
 * An app's file on incfs has three hard links: in .index, in the installer's folder
 * and in the app's.  The module may have met any, and only the last has the package.
 */
static char *find_apps_link(const struct mounts *mounts, const struct pagetrail_file *file)
{
	char *path = NULL;

	vector_for_each(mount, &mounts->tables.items[0].mounts)
		if (!path && mount->major == file->major && mount->minor == file->minor &&
		    strcmp(mount->root, "/") != 0)
			path = find_inode_under(mount->point, file->inode);
	return path;
}

/*
 * Android mounts incfs at FOLDER/mount, and keeps its data in FOLDER/backing_store,
 * under the same paths and inode numbers.  Returns the path within incfs, or NULL.
 */
static const char *find_on_incfs(const struct mounts *mounts, const char *backing,
				 struct pagetrail_file *file)
{
	const char *store = strstr(backing, INCFS_STORE "/");
	AUTO_FREE char *point = store ? xasprintf("%.*s/mount", (int)(store - backing), backing) : NULL;

	vector_for_each(mount, &mounts->past.mounts) {
		if (point && mount_is_incfs(mount) && !strcmp(mount->point, point)) {
			file->major = mount->major;
			file->minor = mount->minor;
			return store + strlen(INCFS_STORE);
		}
	}
	return NULL;
}

static char *backing_label(struct mounts *mounts, const struct pagetrail_file *file, const char *path,
			   bool may_read_folders)
{
	AUTO_FREE char *backing = full_path(mounts, file, path), *name = NULL;
	struct pagetrail_file upper = { .inode = file->inode };
	const char *upper_path = find_on_incfs(mounts, backing, &upper);

	if (!upper_path)
		return xasprintf("[backing file %s]", backing);
	name = (may_read_folders ? find_apps_link(mounts, &upper) : NULL) ?:
	       full_path(mounts, &upper, upper_path);
	return xasprintf("[incfs backing file of %s]", name);
}

/* A stacked filesystem reads a backing file for itself, as others read their metadata. */
static bool is_programs_file(const struct pagetrail_file *file)
{
	return file->kind == PAGETRAIL_KIND_REGULAR && !(file->flags & PAGETRAIL_FILE_BACKING);
}

static char *label(struct mounts *mounts, const struct pagetrail_file *file, const char *path)
{
	AUTO_FREE char *full = NULL;

	switch (file->kind) {
	case PAGETRAIL_KIND_OTHER:
		return xstrdup("[other files]");
	case PAGETRAIL_KIND_REGULAR:
		return is_programs_file(file) ? full_path(mounts, file, path) :
						backing_label(mounts, file, path, false);
	case PAGETRAIL_KIND_BLOCK_DEVICE:
		return block_device_label(mounts, file);
	case PAGETRAIL_KIND_DIRECTORY:
	case PAGETRAIL_KIND_SYMLINK:
		full = full_path(mounts, file, path);
		return xasprintf("[%s %s]",
				 file->kind == PAGETRAIL_KIND_SYMLINK ? "symlink" : "directory", full);
	default:
		return internal_label(mounts, file);
	}
}

char *name_file(struct mounts *mounts, const struct pagetrail_file *file, const char *path,
		struct record_file *out)
{
	char *name = label(mounts, file, path);

	*out = (struct record_file){
		.kind = is_programs_file(file) ? FILE_REGULAR : FILE_METADATA,
		.flags = FILE_HAS_DEVICE,
		.major = file->major,
		.minor = file->minor,
		.generation = file->generation,
		.inode = file->inode,
		.subvolume = file->subvolume,
		.size = file->size,
		.mtime_ns = file->mtime_ns,
		.path = name,
	};
	if (file->kind == PAGETRAIL_KIND_OTHER) {
		out->kind = FILE_OTHER;
		out->flags = 0;
	} else if (file->kind != PAGETRAIL_KIND_BLOCK_DEVICE) {
		out->flags |= FILE_HAS_INODE;
	}
	if (file->flags & PAGETRAIL_FILE_UNSTABLE_INODE)
		out->flags |= FILE_UNSTABLE_INODE;
	if (file->flags & PAGETRAIL_FILE_UNSEEN_IO)
		out->flags |= FILE_UNSEEN_IO;
	if (file->flags & PAGETRAIL_FILE_UNSEEN_TOUCHES)
		out->flags |= FILE_UNSEEN_TOUCHES;
	if (file->flags & PAGETRAIL_FILE_DELETED && *path)
		out->flags |= FILE_DELETED;
	return name;
}

/* Returns an O_PATH descriptor, or -1 and errno. */
static int open_inode(const struct mount *mount, const struct pagetrail_file *file)
{
	CLEANUP(buffer_free) struct buffer id = {};
	bool btrfs = !strcmp(mount->type, "btrfs");

	/* Other filesystems have other handles, and would call ours stale. */
	errno = EOPNOTSUPP;
	if (!btrfs && fnmatch("ext[234]", mount->type, 0) && strcmp(mount->type, "f2fs") != 0 &&
	    (strcmp(mount->type, "xfs") != 0 || file->inode > UINT32_MAX))
		return -1;
	buffer_uint(&id, file->inode, btrfs ? 8 : 4);
	buffer_uint(&id, file->subvolume, btrfs ? 8 : 0);
	buffer_uint(&id, file->generation, 4);
	return mount_open_handle(mount, btrfs ? FILEID_BTRFS_WITHOUT_PARENT : FILEID_INO32_GEN, id.data, id.size);
}

/* overlayfs copies a file up as an O_TMPFILE, or before Linux 4.11 under a name of its own. */
static bool has_temporary_name(const struct pagetrail_file *file, const char *path)
{
	AUTO_FREE char *of_tmpfile = xasprintf("#%" PRIu64, (u64)file->inode);

	return !strcmp(basename(path), of_tmpfile) || !fnmatch("*/work/#*", path, 0);
}

/* With no file handles, such a copy is looked for in the overlays' upper folders. */
static char *find_copied_up(const struct pagetrail_file *file)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	char *path = NULL;

	if (!table)
		return NULL;
	for (struct mntent *mount; !path && (mount = getmntent(table));) {
		char *option = strcmp(mount->mnt_type, "overlay") ? NULL : hasmntopt(mount, "upperdir");
		AUTO_FREE char *upper = NULL;
		struct stat status;

		if (!option)
			continue;
		*strchrnul(option, ',') = '\0';
		upper = realpath(option + strlen("upperdir="), NULL);
		if (upper && !stat(upper, &status) && status.st_dev == makedev(file->major, file->minor))
			path = find_inode_under(upper, file->inode);
	}
	endmntent(table);
	return path;
}

/*
 * For a file that is no longer under its name.  Returns whether there is evidence
 * that it was deleted, and in *@present its name now, if the kernel knows one.
 */
static bool is_deleted(const struct mount *mount, const struct pagetrail_file *file,
		       const char *path, char **present)
{
	AUTO_FREE char *link = NULL, *target = NULL;
	int fd = open_inode(mount, file);
	struct stat inode, named;
	bool known;

	if (fd < 0 && errno == ESTALE)
		return true;
	if (fd < 0 && !has_temporary_name(file, path))
		return file->flags & PAGETRAIL_FILE_UNLINKED_NAME;
	if (fd < 0) {
		*present = find_copied_up(file);
		return false;
	}
	link = xasprintf("/proc/self/fd/%d", fd);
	target = read_link(AT_FDCWD, link);
	known = !fstat(fd, &inode);
	if (known && target && !lstat(target, &named) && named.st_dev == inode.st_dev &&
	    named.st_ino == inode.st_ino)
		*present = xstrdup(target);
	close(fd);
	return known && !inode.st_nlink;
}

/* A file that was renamed keeps the name that it had at the event, if that was a real one. */
char *name_file_again(struct mounts *mounts, const struct pagetrail_file *file, const char *path,
		      struct record_file *out)
{
	const struct mount *mount = mount_of(mounts, file, path);
	AUTO_FREE char *name = NULL, *present = NULL;
	char *better = NULL;
	struct stat status;

	if (file->kind != PAGETRAIL_KIND_REGULAR || !mounts_is_ours(mounts, mount))
		return NULL;
	name = name_file(mounts, file, path, out);
	if (!is_programs_file(file)) {
		better = backing_label(mounts, file, path, true);
	} else if (mount_is_incfs(mount) && !strcmp(mount->root, "/")) {
		better = find_apps_link(mounts, file);
	} else if (lstat(name, &status) && (errno == ENOENT || errno == ENOTDIR)) {
		if (is_deleted(mount, file, path, &present)) {
			out->flags |= FILE_DELETED;
			better = xstrdup(name);
		} else if (present && (file->flags & PAGETRAIL_FILE_UNLINKED_NAME ||
				       has_temporary_name(file, path))) {
			out->flags &= ~FILE_DELETED;
			better = xstrdup(present);
		}
	}
	out->path = better;
	return better;
}
