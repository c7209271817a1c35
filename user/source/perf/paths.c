// SPDX-License-Identifier: GPL-2.0
#include "source/perf/paths.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/module/names.h"

#define SEARCH_SECONDS		30
#define F2FS_ROOT_INODE		3

void paths_init(struct paths *paths, struct perf_translator *translator)
{
	*paths = (struct paths){ .translator = translator };
	mounts_init(&paths->mounts);
}

void paths_add(struct paths *paths, u32 file, u32 pid)
{
	*vector_push(&paths->new) = (struct new_path){ file, pid };
}

static struct perf_file *file_at(const struct paths *paths, u32 id)
{
	return &paths->translator->files.files.items[id];
}

/* The number of a file that has gone may be another's by now. */
static bool needs_path(const struct perf_file *file)
{
	return !file->record.path && !file->unlinked;
}

static void note_size(struct perf_file *file, const struct stat *status)
{
	file->record.size = status->st_size;
	file->record.mtime_ns = file_mtime_ns(status);
	file->written = false;
}

static void name(struct paths *paths, struct perf_file *file, const char *path, const struct stat *status)
{
	AUTO_FREE char *label = NULL;

	file->mapped_path = file->record.path;
	file->looked_up_ns = monotonic_ns();
	if (!S_ISREG(status->st_mode)) {
		label = xasprintf("[%s %s]", S_ISDIR(status->st_mode) ? "directory" : "symlink", path);
		file->record.kind = FILE_METADATA;
	}
	perf_files_name(&paths->translator->files, file, label ?: path);
	note_size(file, status);
}

/* Names it only if @path leads to it. */
static bool try_path(struct paths *paths, struct perf_file *file, const char *path)
{
	const struct record_file *record = &file->record;
	struct stat status;

	if (lstat(path, &status) || status.st_ino != record->inode ||
	    status.st_dev != makedev(record->major, record->minor))
		return false;
	name(paths, file, path, &status);
	return true;
}

/* A filesystem's own structures are pages of its device, or of an inode with no name. */
static void try_metadata(struct paths *paths, struct perf_file *file, const struct mount *mount)
{
	struct record_file *record = &file->record;
	struct pagetrail_file known = { .major = record->major, .minor = record->minor, .inode = record->inode };
	/* The inode that holds a device's pages has the device's number, since Linux 5.11. */
	u32 major = record->inode >> PERF_MINOR_BITS, minor = record->inode & PERF_MINOR_MASK;
	AUTO_FREE char *device = xasprintf("/sys/dev/block/%u:%u", major, minor);
	AUTO_FREE char *label = NULL;
	struct record_file named;

	if (!mount && !record->major && !access(device, F_OK))
		known = (struct pagetrail_file){ .kind = PAGETRAIL_KIND_BLOCK_DEVICE, .major = major, .minor = minor };
	else if (!record->inode || (mount && record->inode < F2FS_ROOT_INODE &&
				    (!strcmp(mount->type, "f2fs") || !strcmp(mount->type, "btrfs"))))
		known.kind = PAGETRAIL_KIND_INTERNAL;
	else
		return;
	label = name_file(&paths->mounts, &known, "", &named);
	named.id = record->id;
	*record = named;
	perf_files_name(&paths->translator->files, file, label);
}

/* stat() gives these a device that is not the one that has the pages. */
static bool hides_device(const char *path)
{
	struct statfs filesystem;

	return !statfs(path, &filesystem) && ((u32)filesystem.f_type == OVERLAYFS_SUPER_MAGIC ||
					      (u32)filesystem.f_type == BTRFS_SUPER_MAGIC);
}

static void try_descriptor(struct paths *paths, u32 pid, const char *link)
{
	struct stat status;

	if (stat(link, &status) || !S_ISREG(status.st_mode))
		return;
	vector_for_each(new, &paths->new) {
		struct perf_file *file = file_at(paths, new->file);

		if (new->pid == pid && needs_path(file) && status.st_ino == file->record.inode &&
		    (status.st_dev == makedev(file->record.major, file->record.minor) || hides_device(link))) {
			AUTO_FREE char *target = read_link(AT_FDCWD, link);

			if (target)
				name(paths, file, target, &status);
			return;
		}
	}
}

static void try_open_files(struct paths *paths, u32 pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/fd", pid);
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (struct dirent *item; (item = readdir(folder));) {
		AUTO_FREE char *link = xasprintf("%s/%s", path, item->d_name);

		try_descriptor(paths, pid, link);
	}
	closedir(folder);
}

/*
 * Only ext4 is known to accept any number, with no generation: f2fs marks itself
 * for a check when it is asked for an inode out of its range.
 */
static bool try_handle(struct paths *paths, struct perf_file *file, const struct mount *mount)
{
	const u32 id[] = { file->record.inode, 0 };
	AUTO_FREE char *link = NULL;
	AUTO_FREE char *target = NULL;
	bool found;
	int fd;

	if (!mounts_is_ours(&paths->mounts, mount) || strncmp(mount->type, "ext", strlen("ext")))
		return false;
	fd = mount_open_handle(mount, FILEID_INO32_GEN, id, sizeof(id));
	if (fd < 0)
		return false;
	link = xasprintf("/proc/self/fd/%d", fd);
	target = read_link(AT_FDCWD, link);
	found = target && try_path(paths, file, target);
	close(fd);
	return found;
}

static const struct mount *mount_of(struct paths *paths, const struct perf_file *file)
{
	return mounts_find(&paths->mounts, file->record.major, file->record.minor, NULL);
}

/* A mapping's path is as the process sees it, which may be in a chroot or a container. */
static void check_mapped(struct paths *paths, struct perf_file *file, u32 pid)
{
	AUTO_FREE char *root = xasprintf("/proc/%u/root", pid);
	AUTO_FREE char *inside = xasprintf("%s%s", root, file->record.path);
	AUTO_FREE char *outside = NULL;
	AUTO_FREE char *prefix = NULL;
	struct stat status;

	if (try_path(paths, file, file->record.path))
		return;
	prefix = read_link(AT_FDCWD, root);
	if (prefix && strlen(prefix) > 1)
		outside = xasprintf("%s%s", prefix, file->record.path);
	if ((outside && try_path(paths, file, outside)) || try_handle(paths, file, mount_of(paths, file)))
		return;
	if (!stat(inside, &status) && status.st_ino == file->record.inode)
		note_size(file, &status);
}

int paths_look(struct paths *paths)
{
	CLEANUP(index_free) struct index asked = {};

	if (paths->new.count)
		mounts_refresh(&paths->mounts);
	vector_for_each(new, &paths->new) {
		struct perf_file *file = file_at(paths, new->file);
		bool added = false;

		if (file->record.path && !file->record.size && !file->unlinked)
			check_mapped(paths, file, new->pid);
		if (needs_path(file))
			try_metadata(paths, file, mount_of(paths, file));
		if (needs_path(file))
			index_add(&asked, &new->pid, sizeof(new->pid), &added);
		if (added)
			try_open_files(paths, new->pid);
		if (needs_path(file))
			try_handle(paths, file, mount_of(paths, file));
		if (!file->record.path)
			*vector_push(&paths->missing) = new->file;
		if (perf_translate_file(paths->translator, new->file))
			return -1;
	}
	paths->new.count = 0;
	return 0;
}

struct search {
	struct paths *paths;
	struct perf_inode inode;	/* the device's numbers stay */
	size_t nr_missing;
	VECTOR(char *) folders;		/* to read, nearest to the root first */
};

static void consider(struct search *search, const char *path, u64 inode, bool may_be_folder)
{
	struct perf_file *file;

	search->inode.number = inode;
	file = perf_files_find_loaded(&search->paths->translator->files, &search->inode);
	if (file && needs_path(file) && try_path(search->paths, file, path))
		search->nr_missing--;
	if (may_be_folder)
		*vector_push(&search->folders) = xstrdup(path);
}

static void read_folder(struct search *search, const char *path)
{
	struct stat status;
	DIR *folder;

	if (fstatat(AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) ||
	    !S_ISDIR(status.st_mode) || status.st_dev != makedev(search->inode.major, search->inode.minor))
		return;
	consider(search, path, status.st_ino, false);
	folder = opendir(path);
	if (!folder)
		return;
	for (struct dirent *item; search->nr_missing && (item = readdir(folder));) {
		AUTO_FREE char *inside = xasprintf("%s/%s", path[1] ? path : "", item->d_name);

		if (strcmp(item->d_name, ".") && strcmp(item->d_name, ".."))
			consider(search, inside, item->d_ino,
				 item->d_type == DT_DIR || item->d_type == DT_UNKNOWN);
	}
	closedir(folder);
}

static void search_device(struct paths *paths, u32 major, u32 minor, u64 deadline_ns)
{
	struct search search = { .paths = paths, .inode = { major, minor, 0 } };

	vector_for_each(id, &paths->missing) {
		const struct perf_file *file = file_at(paths, *id);

		search.nr_missing += needs_path(file) && file->record.major == major && file->record.minor == minor;
	}
	/* Each mount may show another part of it. */
	vector_for_each(mount, &paths->mounts.tables.items[0].mounts)
		if (mount->major == major && mount->minor == minor)
			*vector_push(&search.folders) = xstrdup(mount->point);
	for (size_t i = 0; i < search.folders.count; i++) {
		AUTO_FREE char *folder = search.folders.items[i];

		if (search.nr_missing && monotonic_ns() < deadline_ns)
			read_folder(&search, folder);
	}
	vector_free(&search.folders);
}

int paths_search(struct paths *paths)
{
	u64 deadline_ns = monotonic_ns() + SEARCH_SECONDS * NSEC_PER_SEC, nr_unnamed = 0;
	CLEANUP(index_free) struct index devices = {};

	mounts_refresh(&paths->mounts);
	vector_for_each(id, &paths->missing) {
		const struct perf_file *file = file_at(paths, *id);
		const u32 device[] = { file->record.major, file->record.minor };
		bool added = false;

		if (needs_path(file))
			index_add(&devices, device, sizeof(device), &added);
		if (added) {
			status_show("searching device %u:%u for the paths of the loaded files", device[0], device[1]);
			search_device(paths, device[0], device[1], deadline_ns);
			status_clear();
		}
		nr_unnamed += !file->record.path;
		if (perf_translate_file(paths->translator, *id))
			return -1;
	}
	if (nr_unnamed)
		notice("no path was found for %s of the files, which are shown as dev_inode: they were deleted or unmounted, or the search ended after %d s; the module names every file",
		       format_count(nr_unnamed).text, SEARCH_SECONDS);
	return 0;
}

void paths_deinit(struct paths *paths)
{
	vector_free(&paths->missing);
	vector_free(&paths->new);
	mounts_deinit(&paths->mounts);
}
