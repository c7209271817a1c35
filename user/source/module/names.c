// SPDX-License-Identifier: GPL-2.0
#include "source/module/names.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"

/* The kinds of file handle in the kernel's exportfs.h. */
#define FILEID_INO32_GEN		0x01
#define FILEID_BTRFS_WITHOUT_PARENT	0x4d

static char *link_target(const char *link)
{
	char target[PATH_MAX];
	ssize_t length = readlink(link, target, sizeof(target));

	return length > 0 ? xasprintf("%.*s", (int)length, target) : NULL;
}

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
	AUTO_FREE char *target = link_target(link);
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

static char *label(struct mounts *mounts, const struct pagetrail_file *file, const char *path)
{
	AUTO_FREE char *full = NULL;

	switch (file->kind) {
	case PAGETRAIL_KIND_OTHER:
		return xstrdup("[other files]");
	case PAGETRAIL_KIND_REGULAR:
		return full_path(mounts, file, path);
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
		.kind = file->kind == PAGETRAIL_KIND_REGULAR ? FILE_REGULAR : FILE_METADATA,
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
	if (file->flags & PAGETRAIL_FILE_DELETED && *path)
		out->flags |= FILE_DELETED;
	return name;
}

/* Finds an inode by its number, as NFS does.  Returns an O_PATH descriptor or -1. */
static int open_inode(const struct mount *mount, const struct pagetrail_file *file)
{
	AUTO_FREE struct file_handle *handle = xcalloc(1, sizeof(*handle) + MAX_HANDLE_SZ);
	CLEANUP(buffer_free) struct buffer id = {};
	bool btrfs = !strcmp(mount->type, "btrfs");
	int root, fd;

	if (file->flags & PAGETRAIL_FILE_UNSTABLE_INODE || (!btrfs && file->inode > UINT32_MAX))
		return -1;
	buffer_uint(&id, file->inode, btrfs ? 8 : 4);
	buffer_uint(&id, file->subvolume, btrfs ? 8 : 0);
	buffer_uint(&id, file->generation, 4);
	handle->handle_type = btrfs ? FILEID_BTRFS_WITHOUT_PARENT : FILEID_INO32_GEN;
	handle->handle_bytes = id.size;
	memcpy(handle->f_handle, id.data, id.size);

	root = open(mount->point, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root < 0)
		return -1;
	fd = open_by_handle_at(root, handle, O_PATH | O_CLOEXEC);
	close(root);
	return fd;
}

/* Returns whether the file still has a link, and in *@path its name if the kernel knows one. */
static bool still_exists(const struct mount *mount, const struct pagetrail_file *file, char **path)
{
	int fd = open_inode(mount, file);
	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);
	AUTO_FREE char *target = NULL;
	struct stat inode, named;
	bool exists;

	if (fd < 0)
		return false;
	exists = !fstat(fd, &inode) && inode.st_nlink;
	target = link_target(link);
	if (exists && target && !lstat(target, &named) && named.st_dev == inode.st_dev &&
	    named.st_ino == inode.st_ino)
		*path = xstrdup(target);
	close(fd);
	return exists;
}

/* overlayfs copies a file up with no link, or before Linux 4.11 under a name of its own. */
static bool had_no_real_name(const struct pagetrail_file *file, const char *path)
{
	const char *temporary = strstr(path, "/work/#");

	return file->flags & PAGETRAIL_FILE_UNLINKED_NAME ||
	       (temporary && !strchr(temporary + strlen("/work/#"), '/'));
}

/* A file that was renamed keeps the name that it had at the event, if that was a real one. */
char *name_file_again(struct mounts *mounts, const struct pagetrail_file *file,
		      const char *path, struct record_file *out)
{
	const struct mount *mount = mount_of(mounts, file, path);
	AUTO_FREE char *present = NULL;
	struct stat status;
	char *name;

	if (file->kind != PAGETRAIL_KIND_REGULAR || !mounts_is_ours(mounts, mount))
		return NULL;
	name = name_file(mounts, file, path, out);
	if (lstat(name, &status) && (errno == ENOENT || errno == ENOTDIR)) {
		if (!still_exists(mount, file, &present)) {
			out->flags |= FILE_DELETED;
			return name;
		}
	}
	free(name);
	if (!present || !had_no_real_name(file, path))
		return NULL;
	name = xstrdup(present);
	out->path = name;
	out->flags &= ~FILE_DELETED;
	return name;
}
