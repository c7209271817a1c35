// SPDX-License-Identifier: GPL-2.0
#include "source/flight/remount.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "source/module/names.h"

/* How many of a device's files are looked for, before it is given up. */
#define MAX_TRIES 64

static struct remounted_device *device_of(struct remount *remount, const struct pagetrail_file *file)
{
	const u32 key[] = { file->major, file->minor };
	u32 number = index_add(&remount->numbers, key, sizeof(key), NULL);

	return vector_at(&remount->devices, number);
}

/* A filesystem on a network or in a daemon could keep lstat() waiting. */
static bool may_be_renumbered(const struct mount *mount)
{
	return mount->major || !strcmp(mount->type, "ubifs") || !strcmp(mount->type, "btrfs");
}

static bool is_in(struct remount *remount, const struct mount *device,
		  const struct snapshot_file *row)
{
	const struct pagetrail_file *file = &row->file;
	const struct mount *mount =
		mounts_find(&remount->mounts, device->major, device->minor, row->path);
	AUTO_FREE char *path = mount ? mount_join(mount, row->path) : NULL;
	struct stat status;

	if (!path || lstat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	if (!(file->flags & PAGETRAIL_FILE_UNSTABLE_INODE) && status.st_ino != file->inode)
		return false;
	/* Under another number it takes more, as two copies of an image have the same inodes. */
	return (device->major == file->major && device->minor == file->minor) ||
	       ((u64)status.st_size == file->size &&
		(s64)file_mtime_ns(&status) == file->mtime_ns);
}

static const struct mount *search(struct remount *remount, const struct snapshot_file *row,
				  bool renumbered)
{
	vector_for_each(mount, &remount->mounts.tables.items[0].mounts) {
		bool same = mount->major == row->file.major && mount->minor == row->file.minor;

		if ((renumbered ? may_be_renumbered(mount) : same) && is_in(remount, mount, row))
			return mount;
	}
	return NULL;
}

static void find_devices(struct remount *remount, const struct snapshot *snapshot, bool renumbered)
{
	vector_for_each(device, &remount->devices)
		device->nr_tries = 0;
	vector_for_each(row, &snapshot->files) {
		struct remounted_device *device = device_of(remount, &row->file);

		if (!device->mount && row->file.kind == PAGETRAIL_KIND_REGULAR &&
		    device->nr_tries++ < MAX_TRIES)
			device->mount = search(remount, row, renumbered);
	}
}

void remount_init(struct remount *remount, const struct snapshot *snapshot)
{
	*remount = (struct remount){};
	mounts_init(&remount->mounts);
	find_devices(remount, snapshot, false);
	find_devices(remount, snapshot, true);
}

void remount_deinit(struct remount *remount)
{
	mounts_deinit(&remount->mounts);
	index_free(&remount->numbers);
	vector_free(&remount->devices);
}

char *remount_name(struct remount *remount, const struct pagetrail_file *file, const char *path,
		   struct record_file *out)
{
	struct mounts none = {};
	const struct mount *mount = device_of(remount, file)->mount;
	struct pagetrail_file today = *file;
	char *name;

	if (mount) {
		today.major = mount->major;
		today.minor = mount->minor;
	}
	name = name_file(mount ? &remount->mounts : &none, &today, path, out);
	out->major = file->major;
	out->minor = file->minor;
	/* That label has the name of whichever device has the number now. */
	if (!mount && file->kind == PAGETRAIL_KIND_BLOCK_DEVICE) {
		free(name);
		name = xasprintf("[block device %u:%u]", file->major, file->minor);
		out->path = name;
	}
	return name;
}
